// One pass over all that is reachable, with the program stopped.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "agent/core/object_ids.h"
#include "agent/heap/survey.h"
#include "proto/heap/heap_codec.h"

namespace startrail {

// Ids from here up are made of an address, and hold within one dump. They are exact as doubles.
inline constexpr uint64_t kFirstAddressId = uint64_t{1} << 52;

struct WalkedClass {
  struct Reference {
    jvmtiHeapReferenceKind kind;
    jint index;  // in the constant pool
    ObjectId target;
  };

  uint64_t size = 0;
  bool has_instances = false;
  absl::flat_hash_map<uint32_t, uint64_t> statics;  // by slot
  std::vector<Reference> references;
};

struct WalkedThread {
  struct Local {
    ObjectId object;
    RootKind kind;
    jint depth;  // -1 outside any frame
  };

  ObjectId object = ObjectId::kNone;
  std::map<jint, jvmtiFrameInfo> frames;  // by depth; only those that hold references
  std::vector<Local> locals;
};

struct WalkResult {
  absl::flat_hash_map<ObjectId, WalkedClass> classes;  // every Class object that was reached
  std::map<jlong, WalkedThread> threads;               // by Thread.getId()
  std::vector<HeapRoot> roots;                         // those that are on no stack
  uint64_t objects = 0;                                // these two leave out Class objects
  uint64_t bytes = 0;
};

struct WalkOptions {
  bool with_values;
  bool by_address;  // otherwise every object that lacks an id is given one
  const bool& abandoned;
};

// Gives `out` every object but the Class objects.
absl::StatusOr<WalkResult> WalkHeap(ObjectIds& ids, const Survey& survey,
                                    const WalkOptions& options, ObjectEncoder& out);

}  // namespace startrail
