#include "agent/filter/flow_rewriter.h"

#include <algorithm>
#include <array>
#include <utility>

namespace startrail {

using enum RecordId;

template <bool kKeepsWords>
class FlowRewriter::Visitor : public FlowVisitor {
 public:
  Visitor(FlowRewriter& out, Thread& thread) : out_(out), filter_(out.filter_), thread_(thread) {}

  void Feed(std::span<const uint32_t> words) {
    if (kKeepsWords) {
      position_ = out_.words_.size();
      out_.words_.insert(out_.words_.end(), words.begin(), words.end());
    }
    for (const uint32_t word : words) {
      ++position_;
      thread_.decoder.Feed(word, *this);
    }
  }

  void Enter(const Path& path) {
    // A sample goes ahead of the instructions that its word stands for.
    if (TakeSample(kMethodEntry))
      Add(kMethodEntry, {path.method, thread_.clock}, kKeepsWords ? 1 : 0);
    AddFrameWord(EntryWord(path));
    thread_.unwinding = false;
    // Any other path that enters stands for the entry itself.
    if (path.instructions == 0) out_.counts_.AddPath(path.entry_token(), 1);
  }

  void Run(Token token, uint32_t skip) {
    if (kKeepsWords) return;
    thread_.unwinding = false;
    skip == 0 ? out_.counts_.AddPath(token, 1) : out_.counts_.AddPartialPath(token, skip);
    const Path& path = out_.tables_[token];
    filter_.TakeAmong(kInstructionStart, path.instructions - skip,
                      [&](uint64_t index) { SampleInstruction(token, skip + index); });
  }

  void CallReceiver(Token /*token*/, ClassId class_id) {
    if (const Path* path = TakeHeld())
      Add(kInstructionStart, {path->method, path->offset, class_id});
  }

  void Outcome(Token /*token*/, bool taken) {
    const Path* path = TakeHeld();
    if (path != nullptr)
      Add(kInstructionStart, {path->method, path->offset, ClassId::kNone, taken});
  }

  void SwitchKey(Token /*token*/, int32_t key) {
    const Path* path = TakeHeld();
    if (path == nullptr) return;
    const SwitchTable& table = out_.code_.SwitchOf(*path);
    Add(kInstructionStart, {path->method, path->offset, ClassId::kNone, false, key, table.low,
                            table.high, table.IndexOf(key), table.keys.size()});
  }

  void EntryReceiver(Token token, ClassId class_id) {
    const Path& path = out_.tables_[token];
    const bool taken = filter_.Take(kMethodEntry2);
    const bool as_operand = kKeepsWords || (out_.keeps_frames_ &&
                                            out_.tables_[path.entry_token()].has_entry_receiver());
    if (as_operand) AddFrameWord(OperandWord(class_id));
    if (taken && (!as_operand || filter_.Samples(kMethodEntry2))) {
      Add(kMethodEntry2, {path.method, ObjectId::kNone, class_id});
    }
  }

  void Allocation(Token token, ClassId class_id, uint32_t length) {
    out_.CountObjects(out_.tables_[token], class_id, length, 1);
    if (kKeepsWords ? TakeSample(kObjectAlloc) : filter_.Take(kObjectAlloc)) {
      out_.AddAllocation(Position(), out_.tables_[token], class_id, length);
    }
  }

  void Throw(Token token, bool caught) {
    AddHeldWithoutOperands();
    if (!std::exchange(thread_.unwinding, !caught)) out_.counts_.AddException(token);
  }

  void Exit(const Frame& frame, bool by_exception) {
    if (TakeSample(kMethodExit)) Add(kMethodExit, {frame.method, by_exception, thread_.clock});
    AddFrameWord(ExitWord(out_.tables_[frame.last], by_exception));
  }

  void Fault(uint32_t word) {
    if (!kKeepsWords) out_.words_.push_back(word);  // for the reader to report
  }

 private:
  size_t Position() const { return kKeepsWords ? position_ : out_.words_.size(); }
  bool TakeSample(RecordId event) { return filter_.Take(event) && filter_.Samples(event); }

  void Add(RecordId event, std::initializer_list<Value> values, size_t words_back = 0) {
    out_.encoder_.Add(out_.entries_, Position() - words_back, event, values);
  }

  void AddFrameWord(uint32_t word) {
    if (!kKeepsWords && out_.keeps_frames_) out_.words_.push_back(word);
  }

  void SampleInstruction(Token token, uint32_t index) {
    AddHeldWithoutOperands();
    const Path& path = out_.tables_[token];
    if (path.describes_last() && index + 1 == path.instructions) {
      thread_.held_sample = token;
    } else {
      Add(kInstructionStart, {path.method, out_.code_.OffsetOn(out_.tables_, token, index)});
    }
  }

  // Null unless a sample waits for its operands.
  const Path* TakeHeld() {
    if (kKeepsWords || thread_.held_sample == 0) return nullptr;
    return &out_.tables_[std::exchange(thread_.held_sample, 0)];
  }

  // The instruction threw.
  void AddHeldWithoutOperands() {
    const Token token = thread_.held_sample;
    if (token == 0) return;
    out_.tables_[token].has_switch_key() ? SwitchKey(token, 0) : Outcome(token, false);
  }

  FlowRewriter& out_;
  EventFilter& filter_;
  Thread& thread_;
  size_t position_ = 0;  // if the words stay: just after the one being decoded
};

struct FlowRewriter::CountingVisitor {
  void Run(Token token, const Path& path, uint64_t runs = 1) {
    out.filter_.Count(kInstructionStart, runs * path.instructions);
    out.filter_.Count(kMethodEntry, path.enters() ? runs : 0);
    if (path.enters() || path.instructions != 0) out.counts_.AddPath(token, runs);
  }

  void Operand(Token /*token*/, const Path& path, ClassId class_id, uint32_t length,
               uint64_t runs = 1) {
    if (path.has_entry_receiver()) out.filter_.Count(kMethodEntry2, runs);
    if (!path.allocates()) return;
    out.filter_.Count(kObjectAlloc, runs);
    out.CountObjects(path, class_id, length, runs);
  }

  void Thrown(Token token) { out.counts_.AddException(token); }

  FlowRewriter& out;
};

bool FlowRewriter::Reduces(const Schema& schema) {
  return std::ranges::any_of(
      std::array{kInstructionStart, kMethodEntry, kMethodEntry2, kMethodExit, kObjectAlloc},
      [&](RecordId event) {
        const RecordType* type = schema.Find(CatalogueEntry(event).name);
        return type != nullptr && (type->counted || type->period > 1);
      });
}

FlowRewriter::FlowRewriter(const Schema& schema, const FlowTables& tables, EventFilter& filter)
    : encoder_(schema),
      tables_(tables),
      filter_(filter),
      keeps_words_(filter.RecordsAll(kInstructionStart) || !Reduces(schema)),
      keeps_frames_(filter.RecordsAll(kMethodEntry) || filter.RecordsAll(kMethodEntry2) ||
                    filter.RecordsAll(kMethodExit)) {}

void FlowRewriter::Learn(const Record& record) {
  const auto id = static_cast<RecordId>(record.type->id);
  if (id == kClassFile && filter_.Samples(kInstructionStart)) code_.AddClassFile(record);
  if (id != kClassLayout) return;
  layouts_[ClassId{record.Get("class_id").number}] = {
      record.Get("base_size").number, record.Get("element_size").number,
      std::max<uint64_t>(record.Get("alignment").number, 1)};
}

void FlowRewriter::Forget(const Retired& retired) {
  if (retired.entity == kClass) layouts_.erase(ClassId{retired.id});
  for (const Retired::Method& method : retired.methods) {
    code_.Forget(method.id);
    counts_.Forget(method.first_token, method.tokens);
  }
}

FlowDecoder::State FlowRewriter::Rewrite(const FlowDecoder::State& state) const {
  if (keeps_words_) return state;
  return keeps_frames_ ? state.ReducedToCalls(tables_) : FlowDecoder::State();
}

void FlowRewriter::Start(ThreadId thread) {
  counts_.SwitchTo(thread);
  words_.clear();
  entries_.Clear();
}

void FlowRewriter::AddWords(std::span<const uint32_t> words, Thread& thread) {
  if (keeps_words_) {
    Visitor<true>(*this, thread).Feed(words);
  } else {
    Visitor<false>(*this, thread).Feed(words);
  }
}

void FlowRewriter::AddRecord(const Record& record) {
  entries_.AddRecord(words_.size(), *record.type, record.values);
}

void FlowRewriter::AddClock(const Thread& thread) {
  if (thread.clock != 0 && (filter_.RecordsAll(kMethodEntry) || filter_.RecordsAll(kMethodExit))) {
    encoder_.Add(entries_, words_.size(), kClock, {thread.clock});
  }
}

void FlowRewriter::CountWords(std::span<const uint32_t> words, Thread& thread) {
  CountingVisitor visitor{*this};
  thread.stackless.Feed(words, tables_, visitor);
}

void FlowRewriter::CountGains(std::span<const CounterGain> gains) {
  CountingVisitor visitor{*this};
  for (const auto [token, allocated, count] : gains) {
    const Path* const path = tables_.Find(token);
    if (path == nullptr) continue;
    visitor.Run(token, *path, count);
    visitor.Operand(token, *path, allocated, 0, count);
  }
}

void FlowRewriter::CountAllocation(const Record& record) {
  if (!counts_.has_objects()) return;
  counts_.AddObjects(MethodId{record.Get("method_id").number}, record.Get("offset").number,
                     ClassId{record.Get("class_id").number}, record.Get("size").number, 1);
}

void FlowRewriter::CountObjects(const Path& path, ClassId class_id, uint32_t length,
                                uint64_t count) {
  if (!counts_.has_objects()) return;
  counts_.AddObjects(path.method, path.offset, class_id, SizeOf(class_id, length), count);
}

uint64_t FlowRewriter::SizeOf(ClassId class_id, uint32_t length) {
  const Layout& layout = layouts_[class_id];
  const uint64_t units =
      (layout.base_size + length * layout.element_size + layout.alignment - 1) / layout.alignment;
  return units * layout.alignment;
}

void FlowRewriter::AddAllocation(size_t position, const Path& path, ClassId class_id,
                                 uint32_t length) {
  encoder_.Add(entries_, position, kObjectAlloc,
               {ObjectId::kNone, class_id, SizeOf(class_id, length), path.allocates_array(),
                path.method, path.offset});
}

}  // namespace startrail
