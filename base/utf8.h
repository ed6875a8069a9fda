// UTF-8, in which a lone surrogate of a Java string takes three bytes, and other encodings.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace startrail {

inline bool IsUtf8Continuation(char byte) { return (byte & 0xc0) == 0x80; }

struct Utf8Character {
  char32_t code;
  size_t size;
};

// Nothing if the text, which must not be empty, starts with bytes that are no character.
std::optional<Utf8Character> FirstCharacter(std::string_view text);
void AppendUtf8(char32_t code, std::string& out);
size_t CountCharacters(std::string_view text);
// The longest start that has at most so many bytes, and splits no character.
std::string_view CutToBytes(std::string_view text, size_t bytes);

struct Recoded {
  std::string text;
  bool complete = false;  // otherwise the text ends at the first character that did not convert
};

// Takes iconv's names of encodings. Gives nothing if one of them is not known.
std::optional<Recoded> Recode(std::string_view bytes, const std::string& from,
                              const std::string& to);

}  // namespace startrail
