// Writes and reads plain structures as varints, member by member, with a count before each string
// and vector. `Members::Code(codec, part)` lists the members of each structure once, for both.
//
//   struct Members {
//     static void Code(auto& code, Is<Point> auto& point) { code(point.x, point.y); }
//   };
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/varint.h"

namespace startrail {

// A structure is const while it is written.
template <typename T, typename Part>
concept Is = std::same_as<std::remove_const_t<T>, Part>;

template <typename Members>
class MemberWriter {
 public:
  template <typename... T>
  void operator()(const T&... members) {
    (Put(members), ...);
  }
  void Require(bool /*condition*/) {}

  std::string out;

 private:
  void Put(std::string_view text) {
    AppendVarint(out, text.size());
    out += text;
  }
  void Put(const std::string& text) { Put(std::string_view(text)); }
  template <typename T>
  void Put(const std::vector<T>& items) {
    AppendVarint(out, items.size());
    for (const T& item : items) Put(item);
  }
  template <typename T, size_t kSize>
  void Put(const std::array<T, kSize>& items) {
    for (const T& item : items) Put(item);
  }
  template <typename T>
  void Put(const T& member) {
    if constexpr (std::is_class_v<T>) {
      Members::Code(*this, member);
    } else {
      AppendVarint(out, static_cast<uint64_t>(member));
    }
  }
};

// Safe on any bytes. After a failure it yields zeros, so that callers check once.
template <typename Members>
class MemberReader {
 public:
  // `max_parts` limits the strings and structures in all vectors, which take far more room in
  // memory than in bytes.
  explicit MemberReader(std::string_view bytes, uint64_t max_parts = UINT64_MAX)
      : in_(bytes), parts_left_(max_parts) {}

  template <typename... T>
  void operator()(T&... members) {
    (Get(members), ...);
  }
  uint64_t Number() {
    const std::optional<uint64_t> number = TakeVarint(in_);
    Require(number.has_value());
    return number.value_or(0);
  }
  std::string_view Bytes(uint64_t count) {
    Require(count <= in_.size());
    const std::string_view bytes = in_.substr(0, count);
    in_.remove_prefix(bytes.size());
    return bytes;
  }
  void Require(bool condition) {
    if (condition) return;
    ok_ = false;
    in_ = {};
  }

  bool ok() const { return ok_; }
  bool at_end() const { return in_.empty(); }

 private:
  void Get(std::string& text) { text = Bytes(Number()); }
  template <typename T>
  void Get(std::vector<T>& items) {
    uint64_t left = Number();
    if constexpr (std::is_class_v<T>) {
      Require(left <= parts_left_);
      parts_left_ -= left;
    } else {
      items.reserve(std::min<uint64_t>(left, in_.size()));
    }
    for (; left > 0 && ok_; --left) Get(items.emplace_back());
  }
  template <typename T, size_t kSize>
  void Get(std::array<T, kSize>& items) {
    for (T& item : items) Get(item);
  }
  template <typename T>
  void Get(T& member) {
    if constexpr (std::is_class_v<T>) {
      Members::Code(*this, member);
    } else {
      const uint64_t number = Number();
      member = static_cast<T>(number);
      Require(static_cast<uint64_t>(member) == number);
    }
  }

  std::string_view in_;
  uint64_t parts_left_;
  bool ok_ = true;
};

}  // namespace startrail
