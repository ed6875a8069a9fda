#include "base/utf8.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace startrail {

std::optional<Utf8Character> FirstCharacter(std::string_view text) {
  static constexpr std::array<char32_t, 5> kLeastCode = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return Utf8Character{lead, 1};
  if (lead < 0xc0 || lead >= 0xf8) return std::nullopt;
  const size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (size > text.size()) return std::nullopt;
  char32_t code = lead & (0x7fU >> size);
  for (const char next : text.substr(1, size - 1)) {
    if (!IsUtf8Continuation(next)) return std::nullopt;
    code = code << 6 | (next & 0x3f);
  }
  if (code < kLeastCode[size] || code > 0x10ffff) return std::nullopt;
  return Utf8Character{code, size};
}

void AppendUtf8(char32_t code, std::string& out) {
  if (code < 0x80) return out.push_back(static_cast<char>(code));
  int following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out.push_back(static_cast<char>(0xff80 >> following | code >> (6 * following)));
  while (following-- > 0) out.push_back(static_cast<char>(0x80 | (code >> (6 * following) & 0x3f)));
}

size_t CountCharacters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, IsUtf8Continuation);
}

std::string_view CutToBytes(std::string_view text, size_t bytes) {
  while (bytes > 0 && bytes < text.size() && IsUtf8Continuation(text[bytes])) --bytes;
  return text.substr(0, bytes);
}

std::optional<Recoded> Recode(std::string_view bytes, const std::string& from,
                              const std::string& to) {
  iconv_t converter = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string text(4 * bytes.size() + 4, '\0');
  char* in = const_cast<char*>(bytes.data());  // iconv only reads it
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  return Recoded{text.substr(0, text.size() - out_left), in_left == 0};
}

}  // namespace startrail
