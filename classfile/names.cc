#include "classfile/names.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "base/utf8.h"

namespace startrail {
namespace {

constexpr std::array<std::pair<char, std::string_view>, 9> kPrimitives = {{{'B', "byte"},
                                                                           {'C', "char"},
                                                                           {'D', "double"},
                                                                           {'F', "float"},
                                                                           {'I', "int"},
                                                                           {'J', "long"},
                                                                           {'S', "short"},
                                                                           {'Z', "boolean"},
                                                                           {'V', "void"}}};

// The length of the field descriptor at the front of `text`, or 0.
size_t FieldDescriptorLength(std::string_view text) {
  const size_t element = text.find_first_not_of('[');
  if (element == std::string_view::npos) return 0;
  if (text[element] == 'L') return text.find(';', element) + 1;
  return std::string_view("BCDFIJSZ").find(text[element]) == std::string_view::npos ? 0
                                                                                    : element + 1;
}

// The low ten bits of the surrogate at the front of `text`, if its second byte starts with `kind`.
std::optional<uint32_t> SurrogateBits(std::string_view text, uint8_t kind) {
  if (text.size() < 3 || text[0] != '\xed' || (text[1] & 0xf0) != kind) return std::nullopt;
  return (text[1] & 0x0f) << 6 | (text[2] & 0x3f);
}

}  // namespace

std::optional<MethodDescriptor> ParseMethodDescriptor(std::string_view descriptor) {
  if (!descriptor.starts_with('(')) return std::nullopt;
  descriptor.remove_prefix(1);
  MethodDescriptor parsed;
  while (!descriptor.starts_with(')')) {
    const size_t length = FieldDescriptorLength(descriptor);
    if (length == 0) return std::nullopt;
    parsed.parameters.push_back(descriptor.substr(0, length));
    parsed.parameter_slots += SlotsOf(parsed.parameters.back());
    descriptor.remove_prefix(length);
  }
  parsed.result = descriptor.substr(1);
  if (parsed.result.empty()) return std::nullopt;
  if (parsed.result != "V" && FieldDescriptorLength(parsed.result) != parsed.result.size()) {
    return std::nullopt;
  }
  return parsed;
}

std::string ToUtf8(std::string_view modified) {
  if (std::ranges::all_of(modified, [](char c) { return (c & 0x80) == 0; })) {
    return std::string(modified);
  }
  std::string out;
  out.reserve(modified.size());
  while (!modified.empty()) {
    const std::optional<uint32_t> high = SurrogateBits(modified, 0xa0);
    const std::optional<uint32_t> low = high ? SurrogateBits(modified.substr(3), 0xb0) : high;
    if (high && low) {
      AppendUtf8(0x10000 + (*high << 10 | *low), out);
      modified.remove_prefix(6);
    } else if (modified.starts_with("\xc0\x80")) {
      out.push_back('\0');
      modified.remove_prefix(2);
    } else {
      out.push_back(modified.front());
      modified.remove_prefix(1);
    }
  }
  return out;
}

std::string JavaName(std::string_view internal_name) {
  std::string name = ToUtf8(internal_name);
  for (char& c : name) {
    if (c == '/' || c == '.') c = c == '/' ? '.' : '/';
  }
  return name;
}

std::string JavaNameOfDescriptor(std::string_view descriptor) {
  size_t dimensions = 0;
  for (; descriptor.starts_with('['); ++dimensions) descriptor.remove_prefix(1);
  std::string name;
  if (descriptor.size() > 2) name = JavaName(descriptor.substr(1, descriptor.size() - 2));
  for (const auto& [letter, keyword] : kPrimitives) {
    if (descriptor.size() == 1 && descriptor.front() == letter) name = keyword;
  }
  for (; dimensions > 0; --dimensions) name += "[]";
  return name;
}

std::string_view EnclosingMethodOf(std::string_view method_name) {
  constexpr std::string_view kLambda = "lambda$";
  const size_t number = method_name.rfind('$');
  if (!method_name.starts_with(kLambda) || number <= kLambda.size()) return method_name;
  return method_name.substr(kLambda.size(), number - kLambda.size());
}

size_t StartOfGeneratedName(std::string_view class_name) {
  size_t start = std::string_view::npos;
  for (const std::string_view mark :
       {"$$Lambda", "$Proxy", "$MockitoMock$", "$ByteBuddy$", "$$EnhancerBy", "$$FastClassBy"}) {
    const size_t at = class_name.find(mark);
    // A nested class may well be named ProxyHandler.
    const size_t next = class_name.find_first_of("0123456789", at);
    if (mark != "$Proxy" || next == at + mark.size()) start = std::min(start, at);
  }
  return start;
}

}  // namespace startrail
