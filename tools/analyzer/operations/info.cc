#include "tools/analyzer/operations/info.h"

#include <algorithm>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "base/units.h"
#include "tools/analyzer/escape.h"
#include "tools/analyzer/pipeline/space_profile.h"
#include "tools/analyzer/replay.h"

namespace startrail {
namespace {

constexpr uint64_t kNanosPerSecond = 1'000'000'000;
// How many omissions of one reason a summary lists. It lists more of the application's.
constexpr size_t kLibraryExamples = 3;
constexpr size_t kApplicationExamples = 20;

std::string State(const ReadSummary& summary, const Coverage& coverage) {
  if (summary.integrity == Integrity::kCut) return "cut short";
  if (!coverage.complete()) return "damaged";
  return summary.partial ? "some parts of a split trace" : "complete";
}

std::string Bytes(uint64_t bytes) { return WithSeparators(bytes) + " bytes"; }

}  // namespace

bool InfoOperation::AfterChunk(const Chunk& chunk) {
  ++chunks_;
  words_ += chunk.words.size();
  last_time_ = std::max(last_time_, chunk.time);
  if (chunk.thread != ThreadId::kNone) threads_.insert(chunk.thread);
  ForEachRecord(&chunk, [&](const Record& record) {
    ++records_[record.type];
    if (record.type->kind == RecordKind::kEvent) return;
    const std::string& name = record.type->name;
    const auto text = [&](const char* field) { return std::string(record.Get(field).bytes); };
    if (name == "FlagChanged") flags_[text("name")] = text("value");
    if (name != "Untraced" && name != "Lost") return;
    (name == "Lost" ? lost_ : untraced_)[text("reason")].push_back(OmissionOf(record));
    if (name == "Untraced") untraced_methods_.insert(MethodId{record.Get("method_id").number});
  });
  return true;
}

InfoOperation::Omission InfoOperation::OmissionOf(const Record& record) const {
  const ClassId class_id{record.Get("class_id").number};
  const MethodId method{record.Get("method_id").number};
  const std::string detail(record.Get("detail").bytes);
  std::string line = method != MethodId::kNone    ? program_->FullName(method)
                     : class_id != ClassId::kNone ? program_->Class(class_id).name
                                                  : "";
  if (!detail.empty()) line += (line.empty() ? "" : ": ") + detail;
  if (const uint64_t count = record.Get("count").number; count != 0)
    line += " (count " + WithSeparators(count) + ")";
  return {program_->Class(class_id).library, std::move(line)};
}

void InfoOperation::Add(const TraceView& trace, const Profile& profile) {
  for (const auto& [id, method] : profile.methods) {
    instructions_ += method.instructions;
    entries_ += method.entries;
  }
  for (const AllocationProfile& allocation : profile.allocations) objects_ += allocation.objects;
  missed_entries_.Add(trace, profile, untraced_methods_);
}

void InfoOperation::OnRetire(const TraceView& trace, const RetiredCode& code) {
  Add(trace, code.profile);
  std::erase_if(untraced_methods_, [&](MethodId id) { return code.methods.contains(id); });
}

void InfoOperation::Finish(const TraceView& trace, const Profile& profile,
                           const Coverage& coverage) {
  Add(trace, profile);
  WriteHeader(trace.header);
  WriteSizes(trace, coverage);
  WriteTotals(trace, profile);
  out_ << "\nJVM flags changed" << (flags_.empty() ? ": none\n" : "\n");
  for (const auto& [name, value] : flags_) Row("  " + name, value);
  for (const MissedEntries& missed : missed_entries_.Missed())
    lost_["no-entry"].emplace_back(missed.library, missed.callee + ": " + missed.Describe());
  WriteOmissions("untraced", untraced_);
  WriteOmissions("lost", lost_);
  if (!in_full_) return;
  out_ << "\nspec\n";
  std::istringstream spec(trace.header.expanded_spec);
  for (std::string line; std::getline(spec, line);) out_ << "  " << EscapeText(line) << '\n';
}

void InfoOperation::Row(const std::string& label, const std::string& value) {
  out_ << absl::StrFormat("%-26s %s\n", EscapeText(label), EscapeText(value));
}

void InfoOperation::WriteHeader(const TraceHeader& header) {
  Row("format version", absl::StrCat(header.version));
  Row("producer", header.producer);
  Row("JVM", header.jvm);
  Row("command line", absl::StrJoin(header.command_line, " "));
  Row("process", absl::StrCat(header.process_id));
  Row("engine", header.engine);
  const absl::Time start =
      absl::FromUnixSeconds(static_cast<int64_t>(header.start_unix_nanos / kNanosPerSecond));
  Row("started", absl::FormatTime("%Y-%m-%d %H:%M:%S UTC", start, absl::UTCTimeZone()));
}

void InfoOperation::WriteSizes(const TraceView& trace, const Coverage& coverage) {
  const ReadSummary& summary = trace.summary;
  const uint64_t nanos = summary.footer ? summary.footer->time : last_time_;
  Row("duration", absl::StrFormat("%.3f s", Divide(nanos, kNanosPerSecond).value_or(0)));
  Row("state", State(summary, coverage));
  if (!coverage.window.empty()) Row("window", DescribeWindow(coverage));
  if (summary.first_part != 0) {
    Row("parts", absl::StrCat(summary.first_part, " to ", summary.last_part));
  }
  out_ << '\n';
  Row("compression", std::string(CompressionName(summary.compression)));
  Row("stored size", Bytes(summary.stored_bytes));
  Row("uncompressed size", Bytes(summary.raw_bytes));
  if (const Ratio bits = Divide(summary.stored_bytes, instructions_, 8)) {
    Row("bits per bytecode", absl::StrFormat("%.4f", *bits));
  }
  Row("chunks", WithSeparators(chunks_));
  Row("flow words", WithSeparators(words_));
  Row("threads", WithSeparators(threads_.size()));
  if (!summary.footer) return;
  Row("peak buffer memory", Bytes(summary.footer->peak_buffer_bytes));
  if (summary.footer->dropped_words != 0 || summary.footer->dropped_records != 0) {
    Row("dropped flow words", WithSeparators(summary.footer->dropped_words));
    Row("dropped records", WithSeparators(summary.footer->dropped_records));
  }
}

void InfoOperation::WriteTotals(const TraceView& trace, const Profile& profile) {
  const std::map<std::string, uint64_t> in_flow = {
      {"InstructionStart", instructions_}, {"MethodEntry", entries_}, {"MethodEntry2", entries_},
      {"MethodExit", profile.exits},       {"ObjectAlloc", objects_},
  };
  const std::optional<TraceFooter>& footer = trace.summary.footer;
  for (const bool events : {true, false}) {
    out_ << (events ? "\nevents\n" : "\nother records\n");
    for (const RecordType& type : trace.header.schema.types) {
      if ((type.kind == RecordKind::kEvent) != events) continue;
      std::string total =
          WithSeparators(in_flow.contains(type.name) ? in_flow.at(type.name) : records_[&type]);
      if (type.period > 1) {
        total = absl::StrCat(WithSeparators(records_[&type]), " (one in ", type.period, ")");
        if (footer && footer->counted.contains(type.name)) {
          total += " of " + WithSeparators(footer->counted.at(type.name));
        }
      }
      if (type.counted && !footer) total = "unknown (counted; the total is at the trace's end)";
      if (type.counted && footer) {
        const auto counted = footer->counted.find(type.name);
        total =
            WithSeparators(counted == footer->counted.end() ? 0 : counted->second) + " (counted)";
      }
      Row("  " + type.name, total);
    }
  }
}

void InfoOperation::WriteOmissions(const std::string& title, OmissionsByReason& omissions) {
  out_ << '\n' << title << (omissions.empty() ? ": nothing\n" : "\n");
  for (auto& [reason, lines] : omissions) {
    Row("  " + reason, WithSeparators(lines.size()));
    std::erase_if(lines, [](const Omission& omission) { return omission.second.empty(); });
    std::ranges::sort(lines);  // the application's come first
    size_t shown = 0;
    for (const auto& [library, line] : lines) {
      if (!in_full_ && shown >= (library ? kLibraryExamples : kApplicationExamples)) break;
      out_ << "    " << EscapeText(line) << '\n';
      ++shown;
    }
    if (shown < lines.size()) {
      out_ << "    and " << WithSeparators(lines.size() - shown) << " more, which --all lists\n";
    }
  }
}

}  // namespace startrail
