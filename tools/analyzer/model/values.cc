#include "tools/analyzer/model/values.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/utf8.h"
#include "classfile/names.h"
#include "tools/analyzer/escape.h"

namespace startrail {
namespace {

// The fewest digits that read back as the same number.
template <typename Real>
std::string RealText(Real value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  std::array<char, 32> digits{};
  const std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

bool IsCut(const JavaValue& value) { return value.number > int64_t{kMaxValueChars}; }

std::string ClassNameOf(const Program& program, const JavaValue& value) {
  std::string name = program.Class(value.class_id).name;
  // An enum constant with a body has a class of its own, as in Op$1.
  const size_t last = name.find_last_not_of("0123456789");
  if (value.kind == JavaValue::kEnum && last != std::string::npos && name[last] == '$')
    name.resize(last);
  return name;
}

std::string TextOf(const Program& program, const JavaValue& value, bool as_key) {
  if (value.kind == JavaValue::kString) {
    const char* const quote = as_key ? "" : "\"";
    return absl::StrCat(quote, ToUtf8(value.text), quote,
                        IsCut(value) ? absl::StrCat("... (", value.number, " characters)") : "");
  }
  if (!value.has_class())
    return value.kind == 'C' && !as_key ? "'" + PrimitiveText(value) + "'" : PrimitiveText(value);
  std::string name = ClassNameOf(program, value);
  if (value.kind == JavaValue::kEnum) return name + "." + ToUtf8(value.text);
  if (const size_t bracket = name.find("[]"); bracket != std::string::npos)
    name.insert(bracket + 1, std::to_string(value.number));
  if (as_key) return name.substr(0, StartOfGeneratedName(name));
  return absl::StrCat(name, "@", static_cast<uint64_t>(value.id));
}

std::string JsonOf(const Program& program, const JavaValue& value) {
  if (value.kind == JavaValue::kString) {
    const std::string text = QuoteJson(ToUtf8(value.text));
    return IsCut(value) ? absl::StrCat("{\"start\":", text, ",\"length\":", value.number, "}")
                        : text;
  }
  if (!value.has_class()) {
    const std::string text = PrimitiveText(value);
    if (value.kind == 'C') return QuoteJson(text);
    return text == "NaN" || text.ends_with("Infinity") ? "{\"float\":\"" + text + "\"}" : text;
  }
  std::string json = "{\"class\":" + QuoteJson(ClassNameOf(program, value));
  if (value.kind == JavaValue::kEnum)
    return json + ",\"name\":" + QuoteJson(ToUtf8(value.text)) + "}";
  absl::StrAppend(&json, ",\"id\":", static_cast<uint64_t>(value.id));
  if (value.kind == JavaValue::kArray) absl::StrAppend(&json, ",\"length\":", value.number);
  return json + "}";
}

template <typename Show>
std::string JoinValues(std::string_view values, const char* separator, Show show) {
  return absl::StrJoin(ReadJavaValues(values), separator,
                       [&](std::string* out, const JavaValue& value) { *out += show(value); });
}

}  // namespace

std::string PrimitiveText(const JavaValue& value) {
  if (value.kind == JavaValue::kNull) return "null";
  if (value.kind == 'Z') return value.number != 0 ? "true" : "false";
  if (value.kind == 'F') return RealText(std::bit_cast<float>(static_cast<int32_t>(value.number)));
  if (value.kind == 'D') return RealText(std::bit_cast<double>(value.number));
  if (value.kind != 'C') return std::to_string(value.number);
  std::string text;
  AppendUtf8(static_cast<char16_t>(value.number), text);
  return text;
}

std::string ValuesAsText(const Program& program, std::string_view values) {
  return JoinValues(values, ", ", [&](auto& value) { return TextOf(program, value, false); });
}

std::string ValuesAsJson(const Program& program, std::string_view values) {
  return JoinValues(values, ",", [&](auto& value) { return JsonOf(program, value); });
}

std::string ValueAsKey(const Program& program, const JavaValue& value) {
  return TextOf(program, value, /*as_key=*/true);
}

std::string ValuesAsKey(const Program& program, std::string_view values) {
  return JoinValues(values, ", ", [&](auto& value) { return TextOf(program, value, true); });
}

}  // namespace startrail
