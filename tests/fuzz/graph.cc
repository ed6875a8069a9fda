// Any graph is analysed or refused. A changed block would not unpack, so the input is a script for
// a trace. Its numbers come in threes, a step and two operands, and all other text is ignored.
#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/checksum.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/tools/analyzer/trace_builder.h"
#include "tools/graph/cache_misses.h"
#include "tools/graph/gc_events.h"
#include "tools/graph/site_deaths.h"

namespace startrail {
namespace {

// A lower step adds a word of that kind to the open block, with a site and a value.
enum Step : uint8_t {
  kBlock = 1 << kGraphKindBits,  // a log, and the time at which it was packed
  kCollected,                    // a time
  kClass,                        // the first site of its method, and their count
  kArrayClass,
  kFields,     // a class and its superclass
  kFieldSite,  // a site, and an offset in the last class
  kUnload,     // a class
  kRetire,     // a class
  kSteps,
};

class Script {
 public:
  Script(std::string_view text, TraceBuilder& trace) : trace_(trace) {
    std::vector<uint64_t> numbers;
    for (const auto part :
         absl::StrSplit(absl::string_view(text.data(), text.size()), absl::ByAnyChar(" \n"))) {
      if (uint64_t number = 0; absl::SimpleAtoi(part, &number)) numbers.push_back(number);
    }
    for (size_t i = 0; i + 2 < numbers.size(); i += 3)
      Take(numbers[i] % kSteps, numbers[i + 1], numbers[i + 2]);
  }

 private:
  void Take(uint64_t step, uint64_t first, uint64_t second) {
    if (step < kBlock) return AddWord(static_cast<GraphKind>(step), first, second);
    if (step == kBlock) return EndBlock(first, second);
    if (step == kCollected) return Note(RecordId::kGraphCollected, {first});
    if (step == kUnload) return Note(RecordId::kClassUnload, {0, first});
    if (step == kRetire) return Note(RecordId::kClassRetired, {first});
    if (step == kFieldSite)
      return Note(RecordId::kFieldSite, {last_.first_method, first, last_.class_id, second});
    if (step == kFields) {
      const std::vector<uint64_t> positions = {12 << 2, 16 << 2 | 2, 112 << 2 | 1};
      return Note(RecordId::kClassFields,
                  {first, second, "plain/LA;.weak/LA;.shared/LA;.", PackList(positions)});
    }
    const std::string name = absl::StrCat("C", last_.class_id, step == kArrayClass ? "[]" : "");
    last_ = trace_.AddClass({name, {{"<init>", kAccPublic, {Opcode::kReturn}}}});
    if (step == kClass) Note(RecordId::kGraphSites, {last_.first_method, first, second});
  }

  void AddWord(GraphKind kind, uint32_t site, uint32_t value) {
    using enum GraphKind;
    // A long array rightly takes memory and time, so indexes and counts stay small.
    const auto takes_index = [](GraphWord word) {
      return IsIn(word.kind(), KindBits({kStoreElement, kHoldsElement, kReadRange, kWriteRange}));
    };
    if (std::ranges::any_of(std::span(words_).last(std::min<size_t>(words_.size(), 2)),
                            takes_index))
      value %= 1 << 16;
    words_.push_back({value, GraphKey(site, kind)});
  }

  // One without words ends its log.
  void EndBlock(uint64_t number, uint64_t time) {
    Log& log = logs_[number];
    const std::string packed = words_.empty() ? "" : log.packer.Pack(words_);
    trace_.Emit(number % 2 == 0 ? TraceBuilder::kWorker : TraceBuilder::kMain,
                RecordId::kObjectGraph, {number, ++log.blocks, time, packed});
    words_.clear();
  }

  void Note(RecordId id, std::initializer_list<Value> values) {
    trace_.Emit(ThreadId::kNone, id, values);
  }

  struct Log {
    GraphPacker packer;
    uint64_t blocks = 0;
  };

  TraceBuilder& trace_;
  SketchIds last_ = {};
  std::vector<GraphWord> words_;
  std::map<uint64_t, Log> logs_;
};

template <typename Graph>
class Analysis : public Graph {
 public:
  explicit Analysis(std::function<void(Graph&)> analyse) : analyse_(std::move(analyse)) {}
  void Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
              const Coverage& /*coverage*/) override {
    analyse_(*this);
  }

 private:
  std::function<void(Graph&)> analyse_;
};

template <typename Graph>
void Analyse(TraceBuilder& trace, std::function<void(Graph&)> analyse) {
  Analysis<Graph> analysis(std::move(analyse));
  trace.Replay(analysis, {.jobs = 1, .retired_bytes = 0}).IgnoreError();
}

// One use for each input, as all together are too slow to get far.
void Use(std::string_view text) {
  static const TraceHeader header = TraceBuilder::HeaderFor("use graph;");
  TraceBuilder trace(header);
  const Script script(text, trace);
  const uint64_t use = ChecksumOf(text) % 6;
  if (use < 2) {
    Analyse<GraphWithoutUses>(trace, [&](auto& graph) { FindDeaths(graph, use == 1); });
  } else if (use < 4) {
    const CacheModel model = {{{1024, 2, 64}}, use == 3, [](MethodId) { return true; }};
    Analyse<StoredGraph>(trace, [&](auto& graph) { SimulateCaches(graph, model); });
  } else {
    Analyse<StoredGraph>(trace, [&](auto& graph) {
      GcEvents(graph).ForEach(use == 5, [](const GcEvent&) { return true; }).IgnoreError();
    });
  }
}

}  // namespace
}  // namespace startrail

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  startrail::Use(startrail::AsText(data, size));
  return 0;
}
