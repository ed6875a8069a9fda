#include "tools/graph/stored_graph.h"

#include <deque>
#include <string>
#include <utility>

#include "tools/graph/graph_sites.h"

namespace startrail {
namespace {

// A replay waits for a collection of the logs, and then plays on while more is unpacked.
constexpr size_t kBatchesAhead = 12;
constexpr size_t kSparePerBatch = 48;
constexpr size_t kShortBlockBytes = 1024;
constexpr uint64_t kMostSitesOfMethod = UINT16_MAX;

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
                       "ClassUnload", "ClassRetired"},
          .optional_events = {kNeedGraph},
          .recall = true};
}

void StoredGraph::Start(const TraceView& trace) {
  trace_ = &trace;
  wants_more_ = CheckGraph(trace.header.schema).ok();
}

void StoredGraph::Observe(ThreadId thread, const Record& record) {
  if (!wants_more_) return;
  const std::string& type = record.type->name;
  if (type == "ObjectGraph") {
    first_pass_.AddBlock(
        {GraphItem::kBlock, record.Get("log").number, record.Get("clock").number, thread},
        record.Get("block").number, record.Get("words").bytes);
  } else if (type == "GraphCollected") {
    first_pass_.Add({.kind = GraphItem::kCollected, .time = record.Get("clock").number});
  } else if (type == "ClassUnload" || type == "ClassRetired") {
    first_pass_.Add({.kind = type == "ClassUnload" ? GraphItem::kUnloaded : GraphItem::kRetired,
                     .log = record.Get("class_id").number});
  } else if (type == "GraphSites") {
    AddSites(record);
  } else if (type == "FieldSite") {
    AddFieldSite(record);
  } else if (type == "ClassFields") {
    fields_.Add(record);
  }
}

void StoredGraph::AddSites(const Record& record) {
  const uint64_t first = record.Get("first_site").number;
  const uint64_t count = record.Get("count").number;
  if (first >= kGraphSiteLimit || count == 0 || count > kMostSitesOfMethod) return;
  const uint64_t method = record.Get("method_id").number;
  const ClassId owner = trace_->program.Method(MethodId{method}).class_id;
  first_pass_.Add({.kind = GraphItem::kSites,
                   .numbers = {first, first + count, method, static_cast<uint64_t>(owner)}});
}

void StoredGraph::AddFieldSite(const Record& record) {
  const ClassId owner{record.Get("class_id").number};
  uint32_t offset = record.Get("position").number & ~GraphSites::kWeak;
  if (fields_.Declared(owner, offset, /*is_static=*/true) == nullptr) {
    const GraphField* const field = fields_.Declared(owner, offset, /*is_static=*/false);
    if (field != nullptr && field->is_weak) offset |= GraphSites::kWeak;
  }
  first_pass_.Add({.kind = GraphItem::kFieldSite, .numbers = {record.Get("site").number, offset}});
}

void StoredGraph::Recycle(std::vector<GraphWord> words) {
  if (words.capacity() >= 2 * kShortBlockBytes) spare_words_.push_back(std::move(words));
}

std::vector<GraphItem> StoredGraph::Unpack(std::string_view stored,
                                           std::vector<std::vector<GraphWord>>& spare) {
  std::vector<GraphItem> items;
  while (!stored.empty()) {
    auto [item, history, packed] = PackedItem::TakeFrom(stored);
    if (item.kind == GraphItem::kLogEnded) unpackers_.erase(item.log);
    if (item.kind == GraphItem::kBlock) {
      std::unique_ptr<GraphUnpacker>& unpacker = unpackers_[history];
      if (unpacker == nullptr) unpacker = std::make_unique<GraphUnpacker>();
      item.words = RoomFor(packed, spare);
      unpacker->Unpack(packed, item.words, kMostOperands);
    }
    items.push_back(std::move(item));
  }
  return items;
}

absl::Status StoredGraph::ForEachItem(const std::function<bool(GraphItem)>& take) {
  if (absl::Status status = first_pass_.Finish(); !status.ok()) return status;
  unpackers_.clear();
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
  const absl::Status read = first_pass_.spool().ForEach([&](std::string_view block) {
    Batch& batch = batches.emplace_back(Batch{std::string(block), {}});
    for (; !spare_words_.empty() && batch.spare.size() < kSparePerBatch; spare_words_.pop_back())
      batch.spare.push_back(std::move(spare_words_.back()));
    worker_.Add([this, &batch] { batch.items = Unpack(batch.stored, batch.spare); });
    take_batches(kBatchesAhead);
    return wanted ? absl::OkStatus() : absl::CancelledError();
  });
  take_batches(0);
  spare_words_ = {};
  if (!fields_.status().ok()) return fields_.status();
  return read.ok() || absl::IsCancelled(read) ? first_pass_.damage() : read;
}

void GraphWithoutUses::Start(const TraceView& trace) {
  StoredGraph::Start(trace);
  if (trace.calls == nullptr || !trace.calls->follows_calls()) first_pass().DropUses();
}

}  // namespace startrail
