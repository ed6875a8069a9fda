// Names the frames of a profile. Methods that get the same name share a label, and so are one row
// or one node: those of one class in several loaders, or all of a class or package if so asked.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/sparse_array.h"
#include "proto/flow_decoder.h"
#include "tools/analyses/costs.h"
#include "tools/analyzer/model/program.h"
#include "tools/analyzer/model/space.h"

namespace startrail {

// A hidden class's name without its address and its lambda's number, which vary from run to run.
std::string StableName(const ClassInfo& info);
// a.b.C.name(int, String[])
std::string ReadableMethod(const std::string& class_name, const MethodInfo& method);

enum class LabelKind : uint8_t {
  kMethod,
  kOverloads,  // the methods of a class that share a name
  kClass,
  kPackage,
  kThread,
  kPruned,  // stands for callees that were too light to keep apart
};

// Texts are unescaped.
struct Label {
  LabelKind kind = LabelKind::kMethod;
  std::string name;  // for people
  bool library = false;
  // These three are set as far as the kind tells methods apart.
  std::string class_name = {};
  std::string method = {};
  std::string descriptor = {};
  MethodId first_method = MethodId::kNone;  // that got the label
};

// A key to sort by.
inline auto HeaviestFirst(uint64_t weight, const Label& label) {
  return std::tuple(~weight, std::string_view(label.name), std::string_view(label.descriptor));
}

// What weighs nothing, as a native method does in bytecodes, goes by its calls.
inline auto HeaviestFirst(const Measure& measure, const Costs& costs, const Label& label) {
  const uint64_t weight = measure.Of(costs);
  return std::pair(~weight, HeaviestFirst(weight == 0 ? costs.calls : 0, label));
}

struct LabelRule {
  LabelKind merge = LabelKind::kMethod;  // up to kPackage
  Space space = Space::kWhole;           // methods outside it get no label
  SpaceRule spaces = {};
};

class Labels {
 public:
  using Id = uint32_t;
  static constexpr Id kNone = 0;

  // The labels may be read after the program has ended, but no more can be made.
  Labels(const Program& program, LabelRule rule);

  Id Of(MethodId method);
  Id Of(const Frame& frame) {
    const bool cached = frame.last < by_token_.size() && by_token_[frame.last].known;
    return cached ? by_token_[frame.last].id : Cache(frame);
  }
  Id OfThread(ThreadId thread);
  Id OfClass(ClassId id);
  Id Intern(Label label);
  Id Pruned() { return Intern({LabelKind::kPruned, "[pruned]"}); }

  // For a replay that retires classes. The labels stay.
  void ForgetIds();

  // References stay valid.
  const Label& operator[](Id id) const { return labels_[id]; }
  // One more than the highest id.
  size_t size() const { return labels_.size(); }

 private:
  struct Cached {
    Id id = kNone;
    bool known = false;
  };

  Id Cache(const Frame& frame);
  Label Describe(MethodId id) const;

  const Program* program_;
  LabelRule rule_;
  std::deque<Label> labels_;
  absl::flat_hash_map<std::string, Id> by_key_;
  absl::flat_hash_map<MethodId, Id> by_method_;
  absl::flat_hash_map<ClassId, Id> by_class_;
  SparseArray<Cached> by_token_;
};

// The label that such a method gets, even if it was never loaded.
Label LabelFor(LabelKind merge, const std::string& class_name, const MethodInfo& method);
// Equal for labels that are one.
std::string KeyOf(const Label& label);

}  // namespace startrail
