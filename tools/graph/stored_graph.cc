#include "tools/graph/stored_graph.h"

#include <utility>

#include "base/varint.h"

namespace startrail {
namespace {

constexpr size_t kSpoolBlockBytes = size_t{1} << 20;
constexpr uint64_t kMostUncompressed = 8;
constexpr Epoch kEpochsPerRelease = 16;

}  // namespace

absl::Status CheckGraph(const Schema& schema) {
  if (UnmetNeeds(schema, {&kNeedGraph, 1}).empty()) return absl::OkStatus();
  return absl::FailedPreconditionError("the trace has no object graph; record it with spec=graph");
}

Needs StoredGraph::needs() const {
  return {.observed = {"ObjectGraph", "GraphCollected", "GraphSites", "FieldSite", "ClassFields",
                       "ClassUnload"},
          .optional_events = {kNeedGraph}};
}

void StoredGraph::Start(const TraceView& trace) {
  trace_ = &trace;
  wants_more_ = CheckGraph(trace.header.schema).ok();
  if (wants_more_) tables_.Reserve();
}

void StoredGraph::Observe(ThreadId thread, const Record& record) {
  if (!wants_more_) return;
  const std::string& type = record.type->name;
  if (type == "ObjectGraph") {
    if (status_.ok()) TakeBlock(thread, record);
  } else if (type == "GraphCollected") {
    Keep({.kind = GraphItem::kCollected, .time = record.Get("clock").number});
  } else if (type == "ClassUnload") {
    Keep({.kind = GraphItem::kUnloaded, .log = record.Get("class_id").number});
  } else {
    tables_.Apply(record);
  }
}

void StoredGraph::TakeBlock(ThreadId thread, const Record& record) {
  const GraphItem item{GraphItem::kBlock, record.Get("log").number, record.Get("clock").number,
                       thread, record.Get("words").bytes};
  std::unique_ptr<Log>& log = logs_[item.log];
  if (log == nullptr) log = std::make_unique<Log>();
  if (record.Get("block").number != ++log->blocks) {
    status_ = absl::DataLossError("a part of the object graph is missing, and the rest needs it");
  } else if (item.words.empty()) {
    Keep({.kind = GraphItem::kLogEnded, .log = item.log});
    logs_.erase(item.log);
  } else if (log->unpacker.Unpack(item.words, words_)) {
    NoteLastEpochs(item.time);
    Keep(item);
  } else {
    status_ = absl::DataLossError("a block of the object graph makes no sense");
  }
}

// A block is short, so all of it counts as being in the epoch in which it was packed.
void StoredGraph::NoteLastEpochs(uint64_t latest) {
  const Epoch epoch = EpochOf(latest);
  uint64_t* const noted = noted_.data();
  const size_t mask = noted_.size() - 1;
  for (const GraphWord word : words_) {
    const uint32_t id = word.names_object() ? word.value : 0;
    const uint64_t note = uint64_t{epoch} << 32 | id;
    if (noted[id & mask] == note) continue;
    noted[id & mask] = note;
    if (last_epochs_.Get(id) < epoch) last_epochs_.Set(id, epoch);
  }
  if (epoch < released_at_ + kEpochsPerRelease) return;
  released_at_ = epoch;
  ReleaseMemory();
}

void StoredGraph::Keep(const GraphItem& item) {
  for (const uint64_t number : {uint64_t{item.kind}, item.log, item.time,
                                static_cast<uint64_t>(item.thread), item.words.size()})
    AppendVarint(pending_, number);
  pending_ += item.words;
  if (pending_.size() >= kSpoolBlockBytes) Flush();
}

void StoredGraph::Flush() {
  if (pending_.empty()) return;
  compressor_.Add([this, block = std::exchange(pending_, {})] { spool_.Append(block); });
  compressor_.Wait(kMostUncompressed);
}

absl::Status StoredGraph::ForEachItem(const std::function<bool(const GraphItem&)>& take) {
  Flush();
  compressor_.Wait();
  logs_.clear();
  if (!last_epochs_.status().ok()) return last_epochs_.status();
  const absl::Status read = spool_.ForEach([&](std::string_view block) {
    while (!block.empty()) {
      const auto next = [&] { return TakeVarint(block).value_or(0); };
      GraphItem item{static_cast<GraphItem::Kind>(next()), next(), next(), ThreadId{next()}};
      const size_t size = next();
      item.words = block.substr(0, size);
      block.remove_prefix(size);
      if (!take(item)) return absl::CancelledError();
    }
    return absl::OkStatus();
  });
  return read.ok() || absl::IsCancelled(read) ? status_ : read;
}

}  // namespace startrail
