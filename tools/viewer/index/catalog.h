// What a trace's schema lets views show, and the keys that its events have had so far.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "proto/container/trace.h"
#include "tools/analyzer/model/program.h"
#include "tools/viewer/index/subject.h"

namespace startrail::viewer {

// The measures of the subjects that the flow implies. A miss is an event whose target differs from
// that of the event before it at the same site.
enum FlowSeries : SeriesId {
  kInstructionCount,
  kOnStack,  // by the keys of the instructions
  kCallCount,
  kCallMisses,
  kReceiverCount,
  kReceiverMisses,
  kObjectCount,
  kObjectBytes,
  kObjectMisses,
  kContextBytecodes,
  kContextCalls,
  kContextBytes,
  kFlowSeries,
};

// How the records of one type become keys and amounts.
struct RecordPlan {
  struct Column {
    size_t field = 0;
    std::optional<size_t> offset_field;  // makes the method in `field` a site
    // A field that is no reference has only so many groups, and these are their names.
    bool is_label = false;
    absl::flat_hash_map<std::string, uint64_t> labels;
    std::vector<std::string> label_names;
  };

  Subject* subject = nullptr;
  std::optional<size_t> time_field;
  std::deque<Column> columns;
  std::vector<size_t> amount_fields;  // of the subject's measures after the first
};

class Catalog {
 public:
  static constexpr size_t kMaxLanes = 1000;
  static constexpr size_t kMaxLabels = 1000;
  static constexpr size_t kMaxFields = 16;  // as dimensions, and as amounts
  static constexpr size_t kMaxRecordTypes = 256;
  static constexpr size_t kMaxContexts = 1'800'000;
  // Keys of contexts(). Calls that the full tree has no room for hang from the second.
  static constexpr Key kRootContext = 0;
  static constexpr Key kOverflowContext = 1;

  // Both must outlive the catalog.
  Catalog(const Schema& schema, const Program& program);
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;

  // Those that the trace has events for.
  const std::vector<Subject*>& subjects() const { return offered_; }
  Subject* Find(std::string_view name) const;
  // Whether any event belongs to the application.
  bool HasApplicationCode();
  SeriesId series() const { return series_; }

  Subject& instructions() { return instructions_; }  // method, 0
  Subject& calls() { return calls_; }                // site, method
  Subject& receivers() { return receivers_; }        // site, class
  Subject& objects() { return objects_; }            // site, class
  Subject& contexts() { return contexts_; }          // parent, method

  // A method that is among the parent's ancestors gives that ancestor, so recursion adds no depth.
  Key Context(Key parent, MethodId method);
  // The key in instructions() of the context's method.
  Key MethodKeyOf(Key context) {
    if (context >= method_keys_.size()) FindMethodKeys();
    return method_keys_[context];
  }
  Lane LaneOf(ThreadId thread);
  // Null for a type that views do not show.
  RecordPlan* PlanOf(const RecordType& type);
  Key KeyOf(RecordPlan& plan, const Record& record);

  const Groups& GroupsOf(Subject& subject, const Dimension& dimension);
  const Groups& Threads();

 private:
  void DeclareFlow(const Schema& schema);
  void DeclareRecords(const RecordType& type);
  void DeclareField(const RecordType& type, size_t index, RecordPlan& plan);
  // These add the method or class under `prefix`, and what it belongs to.
  void AddMethod(Subject& subject, size_t column, const std::string& prefix, bool is_site);
  void AddClass(Subject& subject, size_t column, const std::string& name);
  void AddSite(Subject& subject, size_t column);
  std::string ReceiverName(ClassId id);
  void FindMethodKeys();

  const Program& program_;
  Subject instructions_{"InstructionStart", 2};
  Subject calls_{"MethodEntry", 2};
  Subject receivers_{"VirtualCall", 2};
  Subject objects_{"ObjectAlloc", 2};
  Subject contexts_{"CallingContext", 2};
  std::deque<Subject> recorded_;
  std::vector<Subject*> offered_;
  std::map<uint32_t, RecordPlan> plans_;  // by record type
  SeriesId series_ = kFlowSeries;
  absl::flat_hash_map<std::pair<Key, MethodId>, Key> children_;
  std::vector<Key> method_keys_;  // by context
  absl::flat_hash_map<ThreadId, Lane> lanes_;
  std::vector<ThreadId> lane_threads_;
  Groups threads_;
  absl::flat_hash_map<std::string, absl::flat_hash_map<ClassId, size_t>> receiver_numbers_;
  std::vector<uint64_t> tuple_;
};

}  // namespace startrail::viewer
