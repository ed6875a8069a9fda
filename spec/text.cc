#include "spec/text.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace startrail {
namespace {

using namespace std::string_view_literals;

struct WideEncoding {
  size_t unit_bytes = 1;
  bool big_endian = false;
};

// A spec starts with an ASCII character, whose zero bytes tell the encoding where no mark does.
WideEncoding DetectEncoding(std::string_view bytes) {
  if (bytes.size() >= 4 && bytes[0] != 0 && bytes.substr(2, 2) == "\0\0"sv) return {4, false};
  if (bytes.size() >= 4 && bytes[3] != 0 && bytes.starts_with("\0\0"sv)) return {4, true};
  if (bytes.size() < 2) return {};
  if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) return {2, false};
  if (bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0)) return {2, true};
  return {};
}

std::u32string DecodeWide(std::string_view bytes, WideEncoding encoding) {
  std::u32string characters;
  for (; bytes.size() >= encoding.unit_bytes; bytes.remove_prefix(encoding.unit_bytes)) {
    char32_t unit = 0;
    for (size_t i = 0; i < encoding.unit_bytes; ++i) {
      const size_t index = encoding.big_endian ? i : encoding.unit_bytes - 1 - i;
      unit = unit << 8 | static_cast<unsigned char>(bytes[index]);
    }
    const bool ends_pair = unit >> 10 == 0xDC00 >> 10 && !characters.empty() &&
                           characters.back() >> 10 == 0xD800 >> 10;
    if (ends_pair) {
      characters.back() = 0x10000 + ((characters.back() & 0x3FF) << 10 | (unit & 0x3FF));
    } else {
      characters += unit <= 0x10FFFF ? unit : U'\uFFFD';
    }
  }
  return characters;
}

// A byte that starts no UTF-8 sequence is taken as Latin-1.
std::u32string DecodeNarrow(std::string_view bytes) {
  std::u32string characters;
  while (!bytes.empty()) {
    const auto lead = static_cast<unsigned char>(bytes[0]);
    size_t length = std::countl_one(lead);
    char32_t character = lead;
    if (lead >= 0xC2 && lead <= 0xF4 && length <= bytes.size() &&
        std::ranges::all_of(bytes.substr(1, length - 1), IsUtf8Continuation)) {
      character &= 0x7F >> length;
      for (const char byte : bytes.substr(1, length - 1))
        character = character << 6 | (byte & 0x3F);
    } else {
      length = 1;
    }
    characters += character;
    bytes.remove_prefix(length);
  }
  return characters;
}

void AppendUtf8(char32_t character, std::string& text) {
  if (character < 0x80) {
    text += static_cast<char>(character);
    return;
  }
  int following = 1;
  while (character >> (6 + 5 * following) != 0) ++following;
  text += static_cast<char>(0xFF80 >> following | character >> (6 * following));
  while (following-- > 0) text += static_cast<char>(0x80 | (character >> (6 * following) & 0x3F));
}

bool IsAnyOf(char32_t character, std::u32string_view set) {
  return set.find(character) != set.npos;
}

absl::Status LastError() {
  const int error = errno;
  const std::string cause = std::generic_category().message(error);
  return error == ENOENT ? absl::NotFoundError(cause) : absl::UnavailableError(cause);
}

}  // namespace

absl::StatusOr<std::string> ReadSpecFile(const std::string& path) {
  const auto close = [](FILE* file) { std::fclose(file); };
  const std::unique_ptr<FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"));
  if (file == nullptr) return LastError();
  std::string bytes(kMaxSpecBytes + 1, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (std::ferror(file.get()) != 0) return LastError();
  if (bytes.size() > kMaxSpecBytes) return absl::OutOfRangeError("it is over the limit of 1 MiB");
  return bytes;
}

std::string DecodeText(std::string_view bytes) {
  const WideEncoding encoding = DetectEncoding(bytes);
  std::string text;
  char32_t previous = 0;
  for (const char32_t character :
       encoding.unit_bytes == 1 ? DecodeNarrow(bytes) : DecodeWide(bytes, encoding)) {
    if (character == '\r') {
      text += '\n';
    } else if (IsAnyOf(character, U"\u00A0\u2007\u2009\u202F\u3000")) {
      text += ' ';
    } else if (IsAnyOf(character, U"\u201C\u201D")) {
      text += '"';
    } else if (!IsAnyOf(character, U"\uFEFF\u200B\x1A") &&
               (character != '\n' || previous != '\r')) {
      AppendUtf8(character, text);
    }
    previous = character;
  }
  return text;
}

}  // namespace startrail
