// Numbers the sites of the object graph, and finds the fields that they name. The probes read what
// it finds from two tables.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "agent/core/session.h"
#include "agent/hotspot/vm/field_offsets.h"
#include "base/sparse_array.h"
#include "classfile/method_body.h"

namespace startrail {

class FieldTables {
 public:
  explicit FieldTables(Session& session);

  // Gives the first of the method's sites, or 0 if none are left.
  uint32_t ReserveSites(MethodId method, const MethodBody& body);

  // These two are native methods of the probes, and are described there.
  jobject Resolve(Jni jni, jclass type, jint site);
  jlong Describe(Jni jni, jclass type);
  // The class, of those that `owner` inherits from, that has this static field.
  jclass Declaring(Jni jni, jclass owner, jfieldID field);

  const FieldOffsets& offsets() const { return offsets_; }
  const void* sites() const { return sites_.data(); }
  const void* references() const { return references_.data(); }

 private:
  // As in parts/graph.java.
  static constexpr uint32_t kWeak = 1U << 31;
  static constexpr size_t kClassesInTable = size_t{1} << 27;

  struct Field {
    jfieldID id;
    std::string name;
    std::string descriptor;
    uint32_t offset;
    bool is_static;
    bool is_weak;  // the collector does not follow it
  };
  struct Fields {
    ClassId id;
    std::string signature;
    std::vector<Field> declared;
    std::vector<uint32_t> references;  // inherited ones too; the last is 0
  };
  // An owner, a name and a descriptor, and whether the field is static.
  using FieldName = std::tuple<std::string, std::string, std::string, bool>;
  struct SiteEntry {
    uint32_t offset;
    uint32_t holder;
  };

  using Names = absl::node_hash_map<FieldName, uint32_t>;  // with the number of their sites
  struct FieldUse {
    MethodId method;
    Names::value_type* name;
  };

  // Drops all about an unloaded class, and notes its sites in there.
  void Forget(Retired& retired);
  // It lasts as long as the class. The first call for a class writes its table.
  const Fields& FieldsOf(Jni jni, jclass type);
  // Searches as the JVM does: the class, its interfaces, and then its superclass.
  template <typename Matches>
  std::pair<jclass, const Field*> Find(Jni jni, jclass type, bool is_static, Matches matches);

  Session& session_;
  FieldOffsets offsets_;
  SparseArray<SiteEntry> sites_;
  SparseArray<const uint32_t*> references_;

  std::mutex mutex_;
  absl::flat_hash_map<MethodId, std::pair<uint32_t, uint32_t>> methods_;  // first site, and count
  Names names_;
  absl::btree_map<uint32_t, FieldUse> uses_;  // by site
  absl::flat_hash_map<ClassId, std::unique_ptr<Fields>> classes_;
};

}  // namespace startrail
