#include "tools/reports/profile_arguments.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/units.h"
#include "spec/diagnostics.h"
#include "tools/table/table_writer.h"

namespace startrail {

void MeasureArgument::Declare(Arguments& arguments) {
  std::vector<std::string> names;
  names.reserve(choices_.size());
  for (const Measure& measure : choices_) names.emplace_back(measure.name);
  arguments.AddChoice("--by", name_, names, "What to weigh by; default: the first in the trace");
}

std::vector<Need> MeasureArgument::events() const {
  const auto named = std::ranges::find(choices_, name_, &Measure::name);
  return EventsOf(named == choices_.end() ? kByCalls : *named);
}

absl::Status MeasureArgument::Choose(const Schema& schema, Question question) {
  available_.clear();
  for (const Measure& measure : choices_) {
    absl::Status status = CheckMeasure(schema, measure, question);
    if (measure.name == name_ && !status.ok()) return status;
    if (!status.ok()) continue;
    available_.insert(measure.name == name_ ? available_.begin() : available_.end(), measure);
  }
  if (available_.empty()) return CheckCallStacks(schema);
  chosen_ = available_.front();
  return absl::OkStatus();
}

void TableArguments::Declare(Arguments& arguments) {
  arguments.AddChoice("--format", format_, {"text", "tsv", "csv", "jsonl"},
                      "How to write the rows");
  arguments.Add("-n,--limit", limit_, "The most rows, or 0 for all; default: 25 as text, else all");
}

uint64_t TableArguments::limit() const {
  constexpr uint64_t kScreenful = 25;
  if (limit_ == kUnset && is_text()) return kScreenful;
  return limit_ == 0 ? UINT64_MAX : limit_;
}

void TableArguments::Write(const Table& table, std::ostream& out) const {
  WriteTable(table, format_, limit(), SinkFor(out));
}

absl::Status ParsePercentage(const char* option, const std::string& text, double& share) {
  absl::string_view number = absl::StripAsciiWhitespace(text);
  // A bare 0.5 could mean a half, or half a percent.
  const bool has_unit = absl::ConsumeSuffix(&number, "%");
  double percent = -1;
  if (absl::SimpleAtod(number, &percent) && percent >= 0 && percent <= 100 &&
      (has_unit || percent == 0)) {
    share = percent / 100;
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat(option, " takes a percentage up to 100%, such as 0.5%, not ", Quote(text)));
}

absl::Status ParseNanos(const char* option, const std::string& text, uint64_t& nanos) {
  if (text.empty()) return absl::OkStatus();
  const std::optional<uint64_t> parsed = ParseDuration(text, BareTime::kRefused);
  if (!parsed) {
    return absl::InvalidArgumentError(
        absl::StrCat(option, " takes a time such as 20us, 500ms, 1.5s or 2min, not ", Quote(text)));
  }
  nanos = *parsed;
  return absl::OkStatus();
}

absl::Status CheckWorkIn(Space space, bool found) {
  if (found || space == Space::kWhole) return absl::OkStatus();
  return absl::NotFoundError("--space " + SpaceName(space) +
                             " matches no work in the trace; see the spec's scope and window");
}

}  // namespace startrail
