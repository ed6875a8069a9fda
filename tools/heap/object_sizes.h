// Works out the sizes of objects, which HPROF does not store, from how their JVM laid them out.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/heap/class_table.h"

namespace startrail {

// What a dump gives away besides its classes. HotSpot's ids are addresses, and under most
// collectors it writes objects in their order in memory.
struct SizeEvidence {
  // From an instance to the object that follows it in the file.
  struct Gap {
    uint64_t address;
    uint64_t bytes;
  };

  // Takes the objects in the file's order. An array has no `type`.
  void NoteObject(ObjectId id, ObjectId type);

  absl::flat_hash_map<ObjectId, Gap> least_gaps = {};     // by class
  absl::flat_hash_map<ObjectId, uint32_t> declared = {};  // by class; the true size only on Android
  uint64_t objects = 0;
  uint64_t address_bits = 0;  // those that are set in any id
  uint64_t last_address = 0;
  ObjectId last_type = ObjectId::kNone;
};

class ObjectSizes {
 public:
  // In bytes. The defaults are those of a 64-bit HotSpot with a heap under 32 GB.
  struct Layout {
    uint64_t reference = 4;
    uint64_t header = 12;
    uint64_t array_header = 16;
    uint64_t alignment = 8;
  };

  ObjectSizes() = default;
  ObjectSizes(const ClassTable& classes, const SizeEvidence& evidence, size_t id_size,
              bool is_android);

  // These two take an index into the classes.
  uint64_t OfInstance(size_t type) const { return instances_[type]; }
  uint64_t OfClassObject(size_t type) const { return class_objects_[type]; }
  // Of an instance whose class the dump lacks.
  uint64_t OfFields(uint64_t bytes) const;
  uint64_t OfArray(BasicType element, uint64_t length) const;

 private:
  Layout layout_;
  std::vector<uint64_t> instances_;
  std::vector<uint64_t> class_objects_;
};

}  // namespace startrail
