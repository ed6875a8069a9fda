// What a heap dump holds: an outline that fits in memory, and a stream of objects that need not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "proto/records/ids.h"

namespace startrail {

// The type of a field or array element, numbered as in class files and HPROF.
enum class BasicType : uint8_t {
  kObject = 2,
  kBoolean = 4,
  kChar,
  kFloat,
  kDouble,
  kByte,
  kShort,
  kInt,
  kLong,
};

constexpr bool IsBasicType(uint64_t code) { return code == 2 || (code >= 4 && code <= 11); }

constexpr size_t SizeOf(BasicType type, size_t reference_size) {
  // Booleans, chars, floats and doubles take 1, 2, 4 and 8 bytes, as do the four types after them.
  return type == BasicType::kObject ? reference_size : size_t{1} << (static_cast<int>(type) & 3);
}

struct InstanceField {
  std::string name;
  BasicType type = BasicType::kObject;
  uint32_t position = 0;  // unique among the fields of a class and its superclasses
};

// What else a class refers to, such as its constants, is listed under a name in angle brackets.
struct StaticField {
  std::string name;
  BasicType type = BasicType::kObject;
  uint64_t value = 0;  // an object id, or the bits of a primitive
};

struct HeapClass {
  ObjectId id = ObjectId::kNone;  // of its java.lang.Class object
  std::string name;               // a.b.C$D, or a.b.C[]
  ObjectId super = ObjectId::kNone;
  ObjectId loader = ObjectId::kNone;
  uint64_t size = 0;        // of the Class object, statics included
  uint32_t first_slot = 0;  // in its instances, a field's slot is this plus the field's position
  std::vector<InstanceField> fields = {};  // without inherited ones
  std::vector<StaticField> statics = {};
};

struct HeapFrame {
  static constexpr int32_t kUnknownLine = -1;
  static constexpr int32_t kNativeLine = -3;

  ObjectId class_id = ObjectId::kNone;
  std::string method;
  std::string descriptor;
  std::string source_file;
  int32_t line = kUnknownLine;
};

struct HeapThread {
  ObjectId object = ObjectId::kNone;
  std::string name;
  std::vector<HeapFrame> frames = {};  // innermost first
};

enum class RootKind : uint8_t {
  kOther,
  kJniGlobal,
  kJniLocal,
  kStackLocal,
  kSystemClass,
  kMonitor,
  kThread,
};

struct HeapRoot {
  ObjectId object = ObjectId::kNone;
  RootKind kind = RootKind::kOther;
  uint32_t thread = 0;  // counts from 1 in HeapOutline::threads; 0 for none
  uint32_t frame = 0;   // counts from 1 in that thread's frames; 0 for none
};

struct HeapOutline {
  std::vector<HeapClass> classes;
  std::vector<HeapThread> threads;
  std::vector<HeapRoot> roots;
};

// An instance or an array. The Class objects of the outline are not repeated as such.
struct HeapObject {
  ObjectId id = ObjectId::kNone;
  ObjectId class_id = ObjectId::kNone;
  uint64_t size = 0;
  uint32_t length = 0;  // of an array
};

// Gets each object, followed by its contents. A slot is a field's slot or an array index, and
// indexes only rise. Nulls and fields that are zero may be left out.
class ObjectVisitor {
 public:
  virtual ~ObjectVisitor() = default;

  virtual void OnObject(const HeapObject& object) = 0;
  virtual void OnReference(uint32_t slot, ObjectId target) = 0;
  // A dump may leave out the latest object's values and elements unless this holds.
  virtual bool NeedsValues() const { return false; }
  virtual void OnValue(uint32_t /*slot*/, uint64_t /*bits*/) {}
  // The next whole elements of a primitive array, little-endian.
  virtual void OnElements(std::string_view /*bytes*/) {}
};

}  // namespace startrail
