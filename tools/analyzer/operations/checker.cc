#include "tools/analyzer/operations/checker.h"

#include "absl/strings/str_cat.h"
#include "proto/records/entry_codec.h"

namespace startrail {

class Checker::ThreadChecker : public FlowChecker {
 public:
  ThreadChecker(Checker& owner, ThreadId thread, const FlowDecoder& decoder)
      : FlowChecker(*owner.rules_, thread, decoder),
        owner_(owner),
        id_(thread),
        stack_(decoder.stack()) {}

  void OnRecord(const Record& record) override {
    owner_.CheckReferences(record);
    lost_ |= record.type->kind == RecordKind::kNote && record.type->name == "Lost";
    if (record.type->name == "Untraced") {
      owner_.rules_->untraced.insert(MethodId{record.Get("method_id").number});
    }
    if (record.type->name == "Window")
      owner_.rules_->window_is_closed = record.Get("state").bytes == "closed";
    ended_ |= record.type->name == "ThreadEnd";
  }

  void Close() override {
    owner_.faults_.Merge(faults());
    (lost_ ? owner_.explained_breaks_ : owner_.breaks_).Merge(breaks());
    owner_.global_loss_ |= lost_ && id_ == ThreadId::kNone;
    owner_.frames_without_entry_ += frames_without_entry();
    if (stack_.empty() || !owner_.rules_->has_stacks) return;
    ++owner_.open_threads_;
    const Path& top = owner_.program_->tables()[stack_.back().last];
    const ThreadInfo& thread = owner_.program_->Thread(id_);
    if (ended_ && !lost_ && !thread.is_virtual && !top.calls_unguarded()) {
      owner_.ended_with_frames_.push_back(thread.name + " in " +
                                          owner_.program_->FullName(top.method));
    }
  }

 private:
  Checker& owner_;
  ThreadId id_;
  const std::vector<Frame>& stack_;
  bool lost_ = false;
  bool ended_ = false;
};

void Checker::Start(const TraceView& trace) {
  program_ = &trace.program;
  rules_ = std::make_unique<FlowRules>(trace);
}

std::unique_ptr<Shard> Checker::OpenShard(ThreadId thread, const FlowDecoder& decoder) {
  if (thread != ThreadId::kNone && !program_->Thread(thread).known) {
    faults_.Add("a chunk belongs to a Thread that was not described before",
                [&] { return absl::StrCat("id ", static_cast<uint64_t>(thread)); });
  }
  return std::make_unique<ThreadChecker>(*this, thread, decoder);
}

bool Checker::AfterChunk(const Chunk& chunk) {
  ++verdict_.chunks;
  verdict_.words += chunk.words.size();
  verdict_.entries += chunk.entries.size();
  return true;
}

void Checker::OnRetire(const TraceView& trace, const RetiredCode& code) {
  entries_.Add(trace, code.profile, rules_->untraced);
  std::erase_if(rules_->untraced, [&](MethodId id) { return code.methods.contains(id); });
  rules_->shapes = {};
}

void Checker::CheckReferences(const Record& record) {
  const RecordType& type = *record.type;
  for (size_t i = 0; i < type.fields.size(); ++i) {
    const Field& field = type.fields[i];
    if (field.role != FieldRole::kReference) continue;
    const auto check = [&](uint64_t id) {
      if (id == 0 || program_->Knows(field.entity, id)) return;
      faults_.Add(type.name + "." + field.name + " names a " + field.entity +
                      " that was not described before",
                  [&] { return absl::StrCat("id ", id); });
    };
    check(record.values[i].number);
    if (field.type != FieldType::kList) continue;
    for (const uint64_t id : UnpackList(record.values[i].bytes)) check(id);
  }
}

void Checker::CheckFooter(const TraceFooter& footer) {
  const auto compare = [&](const std::string& what, uint64_t stated, uint64_t read) {
    if (stated == read) return;
    faults_.Add("the footer's total of " + what + " is wrong",
                [&] { return absl::StrCat("it says ", stated, ", and the trace has ", read); });
  };
  compare("chunks", footer.chunks, verdict_.chunks);
  compare("words", footer.words, verdict_.words);
  compare("entries", footer.entries, verdict_.entries);
}

void Checker::Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) {
  const ReadSummary& summary = trace.summary;
  if (summary.footer && summary.integrity == Integrity::kWhole && !summary.partial) {
    CheckFooter(*summary.footer);
  }
  // The JVM announces the end of the one thread that calls System.exit while it still has frames.
  for (size_t i = 0; ended_with_frames_.size() > 1 && i < ended_with_frames_.size(); ++i) {
    breaks_.Add("threads end with entries that have no exit",
                [&] { return ended_with_frames_[i]; });
  }
  (global_loss_ ? explained_breaks_ : faults_).Merge(breaks_);
  // The edge of a window or a part can fall between a call and its entry.
  const bool whole = coverage.lost.empty() && coverage.window.empty() && !summary.partial;
  entries_.Add(trace, profile, rules_->untraced);
  for (const MissedEntries& missed : entries_.Missed()) {
    (whole && !missed.replaced_by_jfr ? faults_ : explained_breaks_)
        .Add("calls of " + missed.callee + " have no entry", [&] { return missed.Describe(); });
  }

  verdict_.faults = coverage.problems;
  for (std::string& line : faults_.Lines()) verdict_.faults.push_back(std::move(line));
  std::vector<std::string>& notes = verdict_.notes;
  if (summary.partial) notes.emplace_back("only some parts were read, so totals were not compared");
  for (const auto& [reason, count] : coverage.lost) {
    notes.push_back(absl::StrCat("Lost notes for the reason '", reason, "': ", count));
  }
  for (const std::string& line : explained_breaks_.Lines()) {
    notes.push_back("where something was lost, " + line);
  }
  if (open_threads_ != 0) {
    notes.push_back(absl::StrCat("threads with open frames at the end: ", open_threads_));
  }
  if (rules_->frames_without_steps != 0) {
    notes.push_back(
        absl::StrCat("frames whose instructions SingleStep hid: ", rules_->frames_without_steps));
  }
  if (frames_without_entry_ != 0) {
    notes.push_back(
        absl::StrCat("frames entered before the recording began: ", frames_without_entry_));
  }
}

}  // namespace startrail
