// A small heap that tests describe object by object, and that goes through the dump's encoding.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "proto/heap/heap_codec.h"
#include "tools/heap/dump.h"

namespace startrail {

class SampleDump final : public Dump {
 public:
  // Classes. A Pair has the fields left and right; a Weak has referent, and its own `strong`.
  static constexpr uint64_t kClass = 1;
  static constexpr uint64_t kPair = 2;
  static constexpr uint64_t kReference = 3;
  static constexpr uint64_t kWeak = 4;
  static constexpr uint64_t kPairArray = 5;
  static constexpr uint64_t kIntArray = 6;

  struct Object {
    uint64_t id;
    uint64_t type;
    uint64_t size;
    std::vector<uint64_t> targets = {};  // by slot; 0 for null
  };

  // The classes are roots, and the others are locals of Pair.run on the thread "worker".
  SampleDump(
      const std::vector<Object>& objects, const std::vector<uint64_t>& roots,
      const std::function<void(HeapOutline&)>& change = [](HeapOutline&) {}) {
    const BasicType reference = BasicType::kObject;
    HeapOutline outline;
    outline.classes = {{ObjectId{kClass}, "java.lang.Class"},
                       {ObjectId{kPair}, "Pair"},
                       {ObjectId{kReference}, "java.lang.ref.Reference"},
                       {ObjectId{kWeak}, "Weak", ObjectId{kReference}},
                       {ObjectId{kPairArray}, "Pair[]"},
                       {ObjectId{kIntArray}, "int[]"}};
    outline.classes[kPair - 1].fields = {{"left", reference, 0}, {"right", reference, 1}};
    outline.classes[kReference - 1].fields = {{"referent", reference, 0}};
    outline.classes[kWeak - 1].fields = {{"strong", reference, 1}};
    outline.threads = {
        {ObjectId{roots[0]}, "worker", {{ObjectId{kPair}, "run", "()V", "P.java", 7}}}};
    for (const HeapClass& type : outline.classes) {
      outline.roots.push_back({type.id, RootKind::kSystemClass});
    }
    for (const uint64_t root : roots) {
      outline.roots.push_back({ObjectId{root}, RootKind::kStackLocal, 1, 1});
    }
    change(outline);
    status = SetOutline(*DecodeOutline(EncodeOutline(outline)));

    ObjectEncoder encoder([&](std::string_view piece) { pieces.emplace_back(piece); });
    for (const Object& object : objects) {
      const auto slots = static_cast<uint32_t>(object.targets.size());
      encoder.OnObject({ObjectId{object.id}, ObjectId{object.type}, object.size,
                        object.type >= kPairArray ? slots : 0});
      for (uint32_t slot = 0; slot < slots; ++slot) {
        if (object.targets[slot] != 0) encoder.OnReference(slot, ObjectId{object.targets[slot]});
      }
    }
    encoder.Flush();
  }

  absl::Status Visit(ObjectVisitor& visitor) override {
    for (const std::string& piece : pieces) status.Update(DecodeObjects(piece, visitor));
    return status;
  }

  std::vector<std::string> pieces;
  absl::Status status;
};

}  // namespace startrail
