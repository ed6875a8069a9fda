#include "tools/graph/stored_graph.h"

#include <deque>
#include <utility>

#include "base/varint.h"

namespace startrail {
namespace {

constexpr size_t kSpoolBlockBytes = size_t{1} << 18;
constexpr size_t kBatchesBehind = 3;
// A replay waits for a collection of the logs, and then plays on while more is unpacked.
constexpr size_t kBatchesAhead = 12;
constexpr size_t kSparePerBatch = 48;
constexpr size_t kShortBlockBytes = 1024;
constexpr Epoch kEpochsPerRelease = 16;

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
  std::vector<GraphWord> words = RoomFor(packed, spare_words_);
  if (record.Get("block").number != ++log.blocks) {
    status_ = absl::DataLossError("a part of the object graph is missing, and the rest needs it");
  } else if (packed.empty()) {
    Keep({.kind = GraphItem::kLogEnded, .log = item.log});
    logs_.erase(item.log);
  } else if (log.unpacker.Unpack(packed, words)) {
    unpacked_.push_back({std::move(words), EpochOf(item.time)});
    Keep(item, packed);
  } else {
    status_ = absl::DataLossError("a block of the object graph makes no sense");
  }
}

// A block is short, so all of it counts as being in the epoch in which it was packed.
void StoredGraph::NoteLastEpochs(const Unpacked& block) {
  const Epoch epoch = block.epoch;
  uint64_t* const noted = noted_.data();
  const size_t mask = noted_.size() - 1;
  for (const GraphWord word : block.words) {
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

void StoredGraph::Keep(const GraphItem& item, std::string_view packed) {
  for (const uint64_t number : {uint64_t{item.kind}, item.log, item.time,
                                static_cast<uint64_t>(item.thread), packed.size()})
    AppendVarint(pending_, number);
  pending_ += packed;
  if (pending_.size() >= kSpoolBlockBytes) Flush();
}

void StoredGraph::Flush() {
  if (pending_.empty()) return;
  being_noted_.push_back(std::exchange(unpacked_, {}));
  worker_.Add([this, stored = std::exchange(pending_, {}), &blocks = being_noted_.back()] {
    for (const Unpacked& block : blocks) NoteLastEpochs(block);
    spool_.Append(stored);
  });
  worker_.Wait(kBatchesBehind);
  for (; being_noted_.size() > kBatchesBehind; being_noted_.pop_front()) {
    for (Unpacked& block : being_noted_.front()) Recycle(std::move(block.words));
  }
}

void StoredGraph::Recycle(std::vector<GraphWord> words) {
  if (words.capacity() >= 2 * kShortBlockBytes) spare_words_.push_back(std::move(words));
}

std::vector<GraphItem> StoredGraph::Unpack(std::string_view stored,
                                           std::vector<std::vector<GraphWord>>& spare) {
  std::vector<GraphItem> items;
  while (!stored.empty()) {
    const auto next = [&] { return TakeVarint(stored).value_or(0); };
    GraphItem& item = items.emplace_back(
        GraphItem{static_cast<GraphItem::Kind>(next()), next(), next(), ThreadId{next()}});
    const size_t size = next();
    if (item.kind == GraphItem::kLogEnded) logs_.erase(item.log);
    if (item.kind != GraphItem::kBlock) continue;
    item.words = RoomFor(stored.substr(0, size), spare);
    LogOf(item.log).unpacker.Unpack(stored.substr(0, size), item.words, kMostOperands);
    stored.remove_prefix(size);
  }
  return items;
}

absl::Status StoredGraph::ForEachItem(const std::function<bool(GraphItem)>& take) {
  Flush();
  worker_.Wait();
  logs_.clear();
  being_noted_.clear();
  if (!last_epochs_.status().ok()) return last_epochs_.status();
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
    for (; !spare_words_.empty() && batch.spare.size() < kSparePerBatch; spare_words_.pop_back())
      batch.spare.push_back(std::move(spare_words_.back()));
    worker_.Add([this, &batch] { batch.items = Unpack(batch.stored, batch.spare); });
    take_batches(kBatchesAhead);
    return wanted ? absl::OkStatus() : absl::CancelledError();
  });
  take_batches(0);
  spare_words_ = {};
  return read.ok() || absl::IsCancelled(read) ? status_ : read;
}

}  // namespace startrail
