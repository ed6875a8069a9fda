// Writes answers as JSON text. They can hold millions of numbers, so no tree is built.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "absl/strings/str_cat.h"
#include "tools/analyzer/escape.h"

namespace startrail::viewer {

// Text that is JSON already.
struct RawJson {
  std::string text;
};

class JsonObject;

template <typename T>
void AppendJson(std::string& out, const T& value) {
  if constexpr (std::is_same_v<T, RawJson>) {
    out += value.text;
  } else if constexpr (std::is_same_v<T, JsonObject>) {
    out += value.Text();
  } else if constexpr (std::is_same_v<T, bool>) {
    out += value ? "true" : "false";
  } else if constexpr (std::is_integral_v<T>) {
    absl::StrAppend(&out, value);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    out += QuoteJson(value);
  } else {
    out += '[';
    for (const auto& element : value) {
      AppendJson(out, element);
      out += ',';
    }
    if (out.back() == ',') out.pop_back();
    out += ']';
  }
}

template <typename T>
std::string JsonText(const T& value) {
  std::string text;
  AppendJson(text, value);
  return text;
}

class JsonObject {
 public:
  // The value is a whole number, a bool, text, JSON, or a container of those.
  template <typename T>
  JsonObject& Add(std::string_view key, const T& value) {
    if (!members_.empty()) members_ += ',';
    members_ += QuoteJson(key) + ':';
    AppendJson(members_, value);
    return *this;
  }
  std::string Text() const { return '{' + members_ + '}'; }

 private:
  std::string members_;
};

}  // namespace startrail::viewer
