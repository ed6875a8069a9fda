// Views group by name, so the first class or method of each name stands for the later ones. A
// program that keeps loading the same classes then adds no keys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "base/bounded_cache.h"
#include "tools/analyzer/model/program.h"

namespace startrail::viewer {

class Namesakes {
 public:
  static constexpr size_t kMaxReceivers = 1000;  // of one name

  // The program must recall.
  explicit Namesakes(const Program& program) : program_(program) {}

  MethodId First(MethodId id);
  ClassId First(ClassId id);
  // For an entity of any record type.
  uint64_t First(std::string_view entity, uint64_t id);
  uint64_t FirstSite(uint64_t site);
  // Receivers of one name stay apart, up to the limit, as a site that sees two is polymorphic.
  ClassId Receiver(ClassId id);
  // Of what that gave.
  std::string ReceiverName(ClassId id) const;

 private:
  template <typename Id>
  struct Firsts {
    absl::flat_hash_map<uint64_t, Id> by_hash;
    BoundedCache<Id, Id> recent;
  };
  struct Receivers {
    size_t count = 0;
    ClassId last = ClassId::kNone;
  };

  // Empty for one whose name may yet change.
  std::string KeyOf(ClassId id) const;
  std::string KeyOf(MethodId id) const;
  template <typename Id>
  Id Find(Id id, Firsts<Id>& firsts);

  const Program& program_;
  Firsts<MethodId> methods_;
  Firsts<ClassId> classes_;
  absl::flat_hash_map<uint64_t, Receivers> receivers_;  // by a hash of their name
  absl::flat_hash_map<ClassId, size_t> receiver_numbers_;
};

}  // namespace startrail::viewer
