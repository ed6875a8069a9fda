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
#include "tools/analyses/context_tree.h"
#include "tools/analyzer/model/space.h"
#include "tools/viewer/index/event_table.h"
#include "tools/viewer/index/namesakes.h"

namespace startrail::viewer {

// The measures of the tables that the flow implies. A miss is an event whose target differs from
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

  EventTable* table = nullptr;
  std::optional<size_t> time_field;
  std::deque<Column> columns;
  std::vector<size_t> amount_fields;  // of the table's measures after the first
};

class Catalog {
 public:
  static constexpr size_t kMaxThreads = 1000;
  static constexpr size_t kMaxLabels = 1000;
  static constexpr size_t kMaxFields = 16;  // as dimensions, and as amounts
  static constexpr size_t kMaxRecordTypes = 256;
  static constexpr size_t kMaxContexts = 1'800'000;
  // Keys of contexts(). Once the tree is full, new contexts become children of the second.
  static constexpr Key kRootContext = 0;
  static constexpr Key kOverflowContext = 1;

  // All three must outlive the catalog.
  Catalog(const Schema& schema, const Program& program, const SpaceRule& spaces);
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;

  // Those that the trace has events for.
  const std::vector<EventTable*>& tables() const { return offered_; }
  EventTable* Find(std::string_view name) const;
  // Whether any event belongs to the application.
  bool HasApplicationCode();
  SeriesId series() const { return series_; }

  EventTable& instructions() { return instructions_; }  // method, 0
  EventTable& calls() { return calls_; }                // site, method
  EventTable& receivers() { return receivers_; }        // site, class
  EventTable& objects() { return objects_; }            // site, class
  EventTable& contexts() { return contexts_; }          // method
  // Its nodes are the keys of contexts().
  const ContextTree& context_tree() const { return context_tree_; }

  // A recursive call gets the context of the method's outer call, so recursion adds no depth.
  Key Context(Key parent, MethodId method);
  // The key in instructions() of the context's method.
  Key MethodKeyOf(Key context) {
    if (context >= method_keys_.size()) FindMethodKeys();
    return method_keys_[context];
  }
  ThreadIndex IndexOf(ThreadId thread);
  // Null for a type that views do not show.
  RecordPlan* PlanOf(const RecordType& type);
  Key KeyOf(RecordPlan& plan, const Record& record);

  const Groups& GroupsOf(EventTable& table, const Dimension& dimension);
  const Groups& Threads();

 private:
  void DeclareFlow(const Schema& schema);
  void DeclareRecords(const RecordType& type);
  void DeclareField(const RecordType& type, size_t index, RecordPlan& plan);
  // These add the method or class under `prefix`, and what it belongs to.
  void AddMethod(EventTable& table, size_t column, const std::string& prefix, bool is_site);
  void AddClass(EventTable& table, size_t column, const std::string& name);
  void AddSite(EventTable& table, size_t column);
  void MergeNamesakes();
  void FindMethodKeys();

  const Program& program_;
  const SpaceRule& spaces_;
  EventTable instructions_{"InstructionStart", 2};
  EventTable calls_{"MethodEntry", 2};
  EventTable receivers_{"VirtualCall", 2};
  EventTable objects_{"ObjectAlloc", 2};
  EventTable contexts_{"CallingContext", 1};
  std::deque<EventTable> recorded_;
  std::vector<EventTable*> offered_;
  std::map<uint32_t, RecordPlan> plans_;  // by record type
  SeriesId series_ = kFlowSeries;
  ContextTree context_tree_;
  std::vector<Key> method_keys_;  // by context
  absl::flat_hash_map<ThreadId, ThreadIndex> thread_indexes_;
  std::vector<ThreadId> thread_ids_;
  Groups threads_;
  Namesakes namesakes_{program_};
  std::vector<uint64_t> tuple_;
};

}  // namespace startrail::viewer
