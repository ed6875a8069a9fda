// The words in which a thread tells what it does to objects. docs/design/graph.md has the rules.
//
// A word has a key and a value. The key is a site and a kind. An event is one word, and perhaps
// operands that follow it.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace startrail {

// As in parts/graph.java. The value is an object's id, unless a comment says otherwise.
enum class GraphKind : uint8_t {
  kClock,    // the low half of the time of what follows
  kNew,      // a class; the object gets its id in kBorn
  kNumber,   // an operand
  kNumber2,  // a second one
  kTarget,   // an operand that is an object
  kUse,
  kRead,  // a field, which the site's FieldSite names; a static one is in its Class object
  kWrite,
  kStore,         // + target
  kReadElement,   // + index
  kWriteElement,  // + index
  kStoreElement,  // + index, target
  kAccessAt,      // + the offset of a primitive, or of a reference that is read
  kStoreAt,       // + offset, target
  kHoldsElement,  // + index, target: it was seen there, and no write was
  kHoldsAt,       // + offset, target
  kReadRange,     // + index, count
  kWriteRange,    // + index, count
  kEnter,         // the receiver, or 0
  kExit,          // the exception, or 0
  kCatch,
  kBorn,      // + class
  kAllocate,  // + class, length
  kFound,     // + class, length: the JVM made it
  kExisting,  // + class, length: it was there before the recording began
  kMirrors,   // + class: it is the Class object of that one
  kHold,      // the JVM keeps it alive, until as many kRelease have come
  kRelease,
};

inline constexpr int kGraphKindBits = 5;
// A method has a site for each byte of its code. The first few sites are in no method.
inline constexpr uint32_t kFirstCodeSite = 16;
inline constexpr uint32_t kGraphSiteLimit = 1U << (31 - kGraphKindBits);
inline constexpr uint32_t kMaxGraphId = (1U << 31) - 1;

struct GraphWord {
  uint32_t value;
  uint32_t key;

  constexpr GraphKind kind() const { return static_cast<GraphKind>(key % (1U << kGraphKindBits)); }
  uint32_t site() const { return key >> kGraphKindBits; }
  constexpr bool names_object() const { return kind() >= GraphKind::kTarget; }
  bool operator==(const GraphWord&) const = default;
};

constexpr uint32_t GraphKey(uint32_t site, GraphKind kind) {
  return site << kGraphKindBits | static_cast<uint32_t>(kind);
}

constexpr uint32_t KindBits(std::initializer_list<GraphKind> kinds) {
  uint32_t bits = 0;
  for (const GraphKind kind : kinds) bits |= 1U << static_cast<int>(kind);
  return bits;
}

constexpr bool IsIn(GraphKind kind, uint32_t bits) {
  return (bits >> static_cast<int>(kind) & 1) != 0;
}

// The uses that change nothing in the graph.
inline constexpr uint32_t kAccessKinds = [] {
  using enum GraphKind;
  return KindBits(
      {kUse, kRead, kWrite, kReadElement, kWriteElement, kAccessAt, kReadRange, kWriteRange});
}();

// Each of these has a time of its own, and moves the clock that all threads share on by one.
constexpr bool Ticks(GraphKind kind) {
  using enum GraphKind;
  constexpr uint32_t kTicking = KindBits(
      {kNew, kStore, kStoreElement, kStoreAt, kHoldsElement, kHoldsAt, kAllocate, kHold, kRelease});
  return IsIn(kind, kTicking);
}

}  // namespace startrail
