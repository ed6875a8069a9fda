// Reads and writes the big-endian numbers of a class file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace startrail {

inline uint16_t U2At(const char* bytes) {
  return static_cast<uint8_t>(bytes[0]) << 8 | static_cast<uint8_t>(bytes[1]);
}
inline void SetU2At(char* bytes, uint64_t value) {
  bytes[0] = static_cast<char>(value >> 8);
  bytes[1] = static_cast<char>(value);
}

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
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }
  uint8_t U1() {
    const std::string_view bytes = Take(1);
    return bytes.empty() ? 0 : bytes.front();
  }
  uint16_t U2() {
    const std::string_view bytes = Take(2);
    return bytes.empty() ? 0 : U2At(bytes.data());
  }
  uint32_t U4() {
    const std::string_view bytes = Take(4);
    return bytes.empty() ? 0 : uint32_t{U2At(bytes.data())} << 16 | U2At(bytes.data() + 2);
  }
  int32_t S4() { return static_cast<int32_t>(U4()); }

  std::string_view rest() const { return rest_; }
  bool ok() const { return ok_; }
  bool AtCleanEnd() const { return ok_ && rest_.empty(); }

 private:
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
