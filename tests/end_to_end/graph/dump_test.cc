// The graph, as it stands at the entry of a method, against the heap dump that is taken there.
#include <gmock/gmock.h>

#include <algorithm>
#include <deque>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/end_to_end/graph/graph_runs.h"
#include "tools/analyzer/replay.h"
#include "tools/graph/graph_replay.h"
#include "tools/heap/heap_input.h"

namespace startrail {
namespace {

// By a field's name, or an index.
using References = std::multimap<std::string, uint64_t>;

struct RebuiltObject {
  ClassId class_id = ClassId::kNone;
  ClassId mirrors = ClassId::kNone;
  int holds = 0;
  bool is_array = false;
  std::map<uint32_t, uint32_t> targets = {};  // by place
  std::string type = {};
  References references = {};
  References statics = {};
};

class Rebuilder : public StoredGraph, public GraphVisitor {
 public:
  explicit Rebuilder(std::string method) : method_(std::move(method)) {}

  Needs needs() const override {
    Needs needs = StoredGraph::needs();
    needs.observed.insert(needs.observed.end(), {"ObjectFree", "HeapDumpStart"});
    return needs;
  }

  void Observe(ThreadId thread, const Record& record) override {
    has_dumped_ |= record.type->name == "HeapDumpStart";
    if (record.type->name == "ObjectFree" && !has_dumped_)
      freed.insert(record.Get("obj_id").number);
    if (record.type->name == "ObjectGraph") logs_[thread].insert(record.Get("log").number);
    StoredGraph::Observe(thread, record);
  }

  void Finish(const TraceView& trace, const Profile& /*profile*/,
              const Coverage& /*coverage*/) override {
    last_methods_ = trace.program.FindMethods(
        [&](const Program& block, MethodId id) { return MatchesMethod({method_}, block, id); });
    EXPECT_EQ(replay_.emplace(*this).Play(*this), absl::OkStatus());
    EXPECT_TRUE(arrived_);
    for (auto& [id, object] : objects) {
      object.type = trace.program.Class(object.class_id).name;
      Name(object);
    }
  }

  void Object(const GraphObject& object) {
    if (arrived_) return;
    objects[object.id].class_id = object.class_id;
    if (object.origin == GraphObject::kExisting) existing.insert(object.id);
    if (object.was_allocated()) allocated.insert(object.id);
  }
  void Mirror(uint32_t id, ClassId class_id) {
    if (arrived_) return;
    objects[id].mirrors = class_id;
    ++objects[id].holds;
  }
  void Hold(uint32_t id, int change) {
    if (!arrived_) objects[id].holds += change;
  }
  void Store(const GraphStore& store) {
    if (arrived_ || store.is_weak) return;
    objects[store.holder].is_array = store.is_element;
    objects[store.holder].targets[store.place] = store.target;
  }
  void Unload(ClassId class_id) {
    if (!unloaded_.insert(class_id).second) return;
    for (auto& [id, object] : objects)
      object.holds -= !arrived_ && object.mirrors == class_id ? 1 : 0;
  }
  void Enter(uint32_t site, uint32_t /*receiver*/) {
    arrived_ |= std::ranges::binary_search(last_methods_, replay_->sites().SiteOf(site).method);
  }
  bool StartEpoch(Epoch /*epoch*/) const { return !arrived_; }

  // Of each object that a root reaches, the one through which it does.
  std::map<uint32_t, uint32_t> HoldersOfReached() {
    std::map<uint32_t, uint32_t> holders;
    std::deque<uint32_t> pending;
    for (const auto& [id, object] : objects) {
      if (object.holds > 0 && holders.emplace(id, 0).second) pending.push_back(id);
    }
    for (; !pending.empty(); pending.pop_front()) {
      for (const auto& [place, target] : objects.at(pending.front()).targets) {
        if (target != 0 && holders.emplace(target, pending.front()).second)
          pending.push_back(target);
      }
    }
    return holders;
  }

  bool HasThreadWithSeveralLogs() const {
    return std::ranges::any_of(logs_, [](const auto& entry) { return entry.second.size() > 1; });
  }

  absl::flat_hash_map<uint32_t, RebuiltObject> objects;
  absl::flat_hash_set<uint32_t> existing;
  absl::flat_hash_set<uint32_t> allocated;
  absl::flat_hash_set<uint64_t> freed;  // before the dump

 private:
  void Name(RebuiltObject& object) {
    for (const auto& [place, target] : object.targets) {
      if (target == 0) continue;
      const GraphField* field = fields().InstanceField(object.class_id, place);
      if (field == nullptr) field = fields().Declared(object.mirrors, place, /*is_static=*/true);
      (field != nullptr && field->is_static ? object.statics : object.references)
          .emplace(object.is_array || field == nullptr ? std::to_string(place) : field->name,
                   target);
    }
  }

  std::string method_;
  std::vector<MethodId> last_methods_;
  std::optional<GraphReplay> replay_;
  std::set<ClassId> unloaded_;
  std::map<ThreadId, std::set<uint64_t>> logs_;
  bool arrived_ = false;
  bool has_dumped_ = false;
};

class DumpReader : public ObjectVisitor {
 public:
  explicit DumpReader(const ClassTable& classes) : classes_(classes) {}

  void OnObject(const HeapObject& object) override {
    type_ = classes_.Find(object.class_id);
    last_ = &objects[static_cast<uint64_t>(object.id)];
    last_->first = type_->name;
  }
  void OnReference(uint32_t slot, ObjectId target) override {
    const InstanceField* const field = classes_.FieldAt(*type_, slot);
    const std::string name = type_->name.ends_with(']') ? std::to_string(slot) : field->name;
    // The collector writes the first two, and the JVM the last.
    if (name != "referent" && name != "discovered" && name != "backtrace")
      last_->second.emplace(name, static_cast<uint64_t>(target));
  }

  std::map<uint64_t, std::pair<std::string, References>> objects;

 private:
  const ClassTable& classes_;
  const HeapClass* type_ = nullptr;
  std::pair<std::string, References>* last_ = nullptr;
};

// The JVM itself fills in these.
bool IsWrittenByJvm(const std::string& type) {
  return type == "java.lang.invoke.MemberName" || type == "java.lang.StackTraceElement";
}

std::set<std::pair<std::string, uint64_t>> Sorted(const References& references) {
  std::set<std::pair<std::string, uint64_t>> sorted(references.begin(), references.end());
  std::erase_if(sorted, [](const auto& reference) { return reference.first == "backtrace"; });
  return sorted;
}

void ExpectGraphEqualsDump(const TracedRun& run, const std::string& method, const std::string& own,
                           size_t least_freed) {
  Rebuilder graph(method);
  ASSERT_TRUE(Replay(**TraceReader::Open(run.trace), graph).ok());
  std::vector<std::string> problems;
  absl::StatusOr<HeapInput> input = HeapInput::Open(run.trace, {{1}}, problems);
  const std::unique_ptr<Dump> dump = *input->Take(*input->Choose(1));
  DumpReader dumped(dump->classes());
  ASSERT_TRUE(dump->Visit(dumped).ok());

  std::map<std::string, int> wrong;
  size_t compared = 0;
  for (const auto& [id, object] : dumped.objects) {
    const auto& [type, references] = object;
    // An instance has no id until it reaches Object's constructor, and holds nothing yet.
    if (type.starts_with(own) && !references.empty() && !graph.objects.contains(id))
      ++wrong["unknown " + type];
    if (!graph.allocated.contains(id) || IsWrittenByJvm(type)) continue;
    compared += references.size();
    if (Sorted(graph.objects[id].references) != Sorted(references))
      ++wrong[type + testing::PrintToString(std::pair(graph.objects[id].references, references))];
  }
  for (const HeapClass& type : dump->outline().classes) {
    const auto id = static_cast<uint64_t>(type.id);
    dumped.objects[id];
    for (const StaticField& field :
         type.name.starts_with(own) ? type.statics : decltype(type.statics)()) {
      if (field.type != BasicType::kObject || field.name[0] == '<' ||
          !graph.allocated.contains(field.value))
        continue;
      if (!Sorted(graph.objects[id].statics).contains({field.name, field.value}))
        ++wrong[type.name + "." + field.name];
    }
  }
  // An object from before the recording is a root by definition, even once the JVM has freed it.
  for (const uint32_t id : graph.existing)
    graph.objects[id].holds += dumped.objects.contains(id) ? 1 : 0;
  const std::map<uint32_t, uint32_t> holders = graph.HoldersOfReached();
  for (const auto& [id, holder] : holders) {
    if (!graph.freed.contains(id)) continue;
    std::string path = "freed, but reached:";
    for (uint32_t at = id; at != 0; at = holders.at(at)) path += " " + graph.objects[at].type;
    ++wrong[path];
  }
  EXPECT_GE(graph.freed.size(), least_freed);
  EXPECT_EQ(absl::StrJoin(wrong, "\n", absl::PairFormatter(" x ")), "");
  EXPECT_GT(compared, 10'000);
  // The workloads, which free objects, are long enough for that.
  EXPECT_TRUE(least_freed == 0 || graph.HasThreadWithSeveralLogs());
}

void ExpectWorkloadEqualsDump(const std::string& workload, const std::string& method,
                              const std::string& own) {
  WriteScratchFile("dump.sj", "use graph; use lifetimes; heapdump { method " + method + "; }");
  const TracedRun run =
      TraceJava("Workload " + workload + " 1 1", "spec=dump.sj", {"-XX:+UseSerialGC", "-Xmn1m"});
  ExpectGraphEqualsDump(run, method, own, /*least_freed=*/10'000);
}

TEST(GraphAndDump, RacingWrites) {
  WriteScratchFile("dump.sj", "use graph; heapdump { method RacingWrites.done; }");
  ExpectGraphEqualsDump(TraceGraph("RacingWrites", "spec=dump.sj"), "RacingWrites.done",
                        "RacingWrites", /*least_freed=*/0);
}

TEST(GraphAndDump, Javac) {
  ExpectWorkloadEqualsDump("javac", "com.sun.tools.javac.main.JavaCompiler.close",
                           "com.sun.tools.");
}
TEST(GraphAndDump, H2) {
  ExpectWorkloadEqualsDump("h2", "org.h2.jdbc.JdbcConnection.close", "org.h2.");
}
TEST(GraphAndDump, Rhino) {
  ExpectWorkloadEqualsDump("rhino", "org.mozilla.javascript.Context.exit", "org.mozilla.");
}
TEST(GraphAndDump, Xalan) {
  ExpectWorkloadEqualsDump("xalan", "org.apache.xalan.transformer.TransformerImpl.reset",
                           "org.apache.");
}

}  // namespace
}  // namespace startrail
