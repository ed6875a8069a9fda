#include "tools/graph/stored_graph.h"

#include <algorithm>
#include <deque>
#include <span>
#include <utility>

#include "base/varint.h"
#include "tools/graph/use_filter.h"

namespace startrail {
namespace {

constexpr size_t kSpoolBlockBytes = size_t{1} << 18;
constexpr size_t kBatchesBehind = 3;
// A replay waits for a collection of the logs, and then plays on while more is unpacked.
constexpr size_t kBatchesAhead = 12;
constexpr size_t kSparePerBatch = 48;
constexpr size_t kShortBlockBytes = 1024;

// A block of a thread that does little would waste the room of a full one.
std::vector<GraphWord> RoomFor(std::string_view packed,
                               std::vector<std::vector<GraphWord>>& spare) {
  if (spare.empty() || packed.size() < kShortBlockBytes) return {};
  std::vector<GraphWord> room = std::move(spare.back());
  spare.pop_back();
  return room;
}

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

StoredGraph::Log& StoredGraph::LogOf(uint64_t number) {
  std::unique_ptr<Log>& log = logs_[number];
  if (log == nullptr) log = std::make_unique<Log>();
  return *log;
}

void StoredGraph::TakeBlock(ThreadId thread, const Record& record) {
  const GraphItem item{GraphItem::kBlock, record.Get("log").number, record.Get("clock").number,
                       thread};
  const std::string_view packed = record.Get("words").bytes;
  Log& log = LogOf(item.log);
  if (record.Get("block").number != ++log.blocks) {
    status_ = absl::DataLossError("a part of the object graph is missing, and the rest needs it");
  } else if (packed.empty()) {
    Keep({.kind = GraphItem::kLogEnded, .log = item.log});
    mentions_.EndLog(item.log);
    logs_.erase(item.log);
  } else if (log.unpacker.Unpack(packed, words_)) {
    mentions_.TakeBlock(item.log, item.time, words_);
    Keep(item, packed);
  } else {
    status_ = absl::DataLossError("a block of the object graph makes no sense");
  }
}

void StoredGraph::Keep(const GraphItem& item, std::string_view packed) {
  for (const uint64_t number : {uint64_t{item.kind}, item.log, item.time,
                                static_cast<uint64_t>(item.thread), packed.size()})
    AppendVarint(pending_, number);
  pending_ += packed;
  if (pending_.size() >= kSpoolBlockBytes) Flush();
}

void StoredGraph::Flush() {
  if (pending_.empty()) return;
  worker_.Add([this, stored = std::exchange(pending_, {})] { spool_.Append(stored); });
  worker_.Wait(kBatchesBehind);
}

void StoredGraph::Recycle(std::vector<GraphWord> words) {
  if (words.capacity() >= 2 * kShortBlockBytes) spare_words_.push_back(std::move(words));
}

std::vector<GraphItem> StoredGraph::Unpack(std::string_view stored, bool with_uses,
                                           std::vector<std::vector<GraphWord>>& spare) {
  std::vector<GraphItem> items;
  while (!stored.empty()) {
    const auto next = [&] { return TakeVarint(stored).value_or(0); };
    GraphItem& item = items.emplace_back(
        GraphItem{static_cast<GraphItem::Kind>(next()), next(), next(), ThreadId{next()}});
    const size_t size = next();
    if (item.kind == GraphItem::kLogEnded) logs_.erase(item.log);
    if (item.kind != GraphItem::kBlock) continue;
    GraphUnpacker& unpacker = LogOf(item.log).unpacker;
    if (with_uses) {
      item.words = RoomFor(stored.substr(0, size), spare);
      unpacker.Unpack(stored.substr(0, size), item.words, kMostOperands);
    } else {
      unpacker.Unpack(stored.substr(0, size), words_);
      const size_t left = RemoveUses(words_);
      item.words.resize(left + kMostOperands);
      std::ranges::copy(std::span(words_).first(left), item.words.begin());
    }
    stored.remove_prefix(size);
  }
  return items;
}

absl::Status StoredGraph::ForEachItem(bool with_uses, const std::function<bool(GraphItem)>& take) {
  Flush();
  worker_.Wait();
  logs_.clear();
  if (!mentions_.status().ok()) return mentions_.status();
  struct Batch {
    std::string stored;
    std::vector<std::vector<GraphWord>> spare;
    std::vector<GraphItem> items = {};
  };
  std::deque<Batch> batches;
  bool wanted = true;
  const auto take_batches = [&](size_t left) {
    for (; batches.size() > left; batches.pop_front()) {
      worker_.Wait(batches.size() - 1);
      for (GraphItem& item : batches.front().items) wanted = wanted && take(std::move(item));
      for (std::vector<GraphWord>& words : batches.front().spare) Recycle(std::move(words));
    }
  };
  const absl::Status read = spool_.ForEach([&](std::string_view block) {
    Batch& batch = batches.emplace_back(Batch{std::string(block), {}});
    if (!with_uses) spare_words_.clear();
    for (; !spare_words_.empty() && batch.spare.size() < kSparePerBatch; spare_words_.pop_back())
      batch.spare.push_back(std::move(spare_words_.back()));
    worker_.Add(
        [this, with_uses, &batch] { batch.items = Unpack(batch.stored, with_uses, batch.spare); });
    take_batches(kBatchesAhead);
    return wanted ? absl::OkStatus() : absl::CancelledError();
  });
  take_batches(0);
  spare_words_ = {};
  return read.ok() || absl::IsCancelled(read) ? status_ : read;
}

}  // namespace startrail
