// Reads and writes the big-endian numbers of a class file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace startrail {

// Reading past the end gives zeros and clears ok(), so a parser checks once, at its end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view Take(size_t count) {
    if (count > rest_.size()) {
      ok_ = false;
      rest_.remove_prefix(rest_.size());
      return {};
    }
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }
  uint8_t U1() { return Number(1); }
  uint16_t U2() { return Number(2); }
  uint32_t U4() { return Number(4); }
  int32_t S4() { return static_cast<int32_t>(U4()); }

  std::string_view rest() const { return rest_; }
  bool ok() const { return ok_; }
  bool AtCleanEnd() const { return ok_ && rest_.empty(); }

 private:
  uint32_t Number(size_t size) {
    uint32_t value = 0;
    for (const char byte : Take(size)) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  }

  std::string_view rest_;
  bool ok_ = true;
};

inline constexpr uint32_t kMaxU2 = 0xffff;

inline void PutU1(std::string& out, uint64_t value) { out.push_back(static_cast<char>(value)); }
inline void PutU2(std::string& out, uint64_t value) {
  PutU1(out, value >> 8);
  PutU1(out, value);
}
inline void PutU4(std::string& out, uint64_t value) {
  PutU2(out, value >> 16);
  PutU2(out, value);
}

}  // namespace startrail
