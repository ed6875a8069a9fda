#include "tools/gate/verdict.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/units.h"
#include "spec/diagnostics.h"

namespace startrail {
namespace {

using RowStatus = RowVerdict::Status;
using Figures = std::pair<double, double>;  // before and after

constexpr size_t kMostCauses = 5;
// Of the largest cause.
constexpr double kLeastCause = 0.05;

// Nothing if the cost has not grown past the allowance. A mean alone can grow because a shorter run
// has fewer calls to spread the first one's cost over.
std::optional<Figures> FindGrowth(const CallCost& before, const CallCost& after,
                                  bool has_several_calls, const Allowance& allowance) {
  const bool others_grew = has_several_calls && allowance.IsExceeded(before.others, after.others);
  if (allowance.IsExceeded(before.mean, after.mean) &&
      (others_grew || allowance.IsExceeded(before.most, after.most))) {
    return Figures(before.mean, after.mean);
  }
  return others_grew ? std::optional(Figures(before.others, after.others)) : std::nullopt;
}

std::vector<RowVerdict::Cause> FindCauses(const BaselineRow& before, const BaselineRow& after,
                                          double BaselineRow::Share::*measure) {
  // A method that a full list lacks may have had as much as the least on it.
  double unlisted = before.shares.size() < BaselineRow::kMostShares ? 0 : INFINITY;
  for (const auto& [name, share] : before.shares) unlisted = std::min(unlisted, share.*measure);
  std::vector<RowVerdict::Cause> causes;
  for (const auto& [name, share] : after.shares) {
    const auto known = before.shares.find(name);
    const double growth =
        share.*measure - (known == before.shares.end() ? unlisted : known->second.*measure);
    if (growth > 0) causes.push_back({name, growth});
  }
  std::ranges::stable_sort(causes, std::greater(), &RowVerdict::Cause::growth);
  size_t kept = std::min(causes.size(), kMostCauses);
  while (kept > 1 && causes[kept - 1].growth < kLeastCause * causes[0].growth) --kept;
  causes.resize(kept);
  return causes;
}

RowVerdict JudgeRow(const BaselineRow& before, const BaselineRow& after,
                    const Allowance& allowance) {
  RowVerdict row{.label = after.label,
                 .before = before.bytecodes.mean,
                 .after = after.bytecodes.mean,
                 .has_thrown = after.has_thrown};
  std::optional<Figures> growth =
      FindGrowth(before.bytecodes, after.bytecodes, after.has_several_calls, allowance);
  auto measure = &BaselineRow::Share::bytecodes;
  if (!growth &&
      FindGrowth(after.bytecodes, before.bytecodes, after.has_several_calls, allowance)) {
    // It may well have bought that with memory, as a set does in place of a list.
    row.status = RowStatus::kShrank;
    return row;
  }
  if (!growth && allowance.limits_bytes && before.bytes && after.bytes) {
    growth = FindGrowth(*before.bytes, *after.bytes, after.has_several_calls, allowance);
    measure = &BaselineRow::Share::bytes;
    if (growth) row.unit = "bytes";
  }
  if (!growth) return row;
  row.status = RowStatus::kGrew;
  std::tie(row.before, row.after) = *growth;
  row.causes = FindCauses(before, after, measure);
  return row;
}

}  // namespace

absl::StatusOr<Allowance> Allowance::Parse(const std::string& text) {
  absl::string_view number = absl::StripAsciiWhitespace(text);
  Allowance allowance{std::string(number)};
  allowance.is_percentage = absl::ConsumeSuffix(&number, "%");
  // A bare 0.5 could mean a half, or half a percent.
  const std::optional<uint64_t> whole = ParseWholeNumber(std::string(number));
  allowance.amount = static_cast<double>(whole.value_or(0));
  if (allowance.is_percentage ? absl::SimpleAtod(number, &allowance.amount) &&
                                    std::isfinite(allowance.amount) && allowance.amount >= 0
                              : whole.has_value()) {
    return allowance;
  }
  return absl::InvalidArgumentError(
      "--threshold takes a percentage such as 0.5%, or a whole number of bytecodes, not " +
      Quote(text));
}

bool Allowance::IsExceeded(double before, double after) const {
  // Without a division, growth from zero exceeds every percentage.
  return is_percentage ? (after - before) * 100 > amount * before : after - before > amount;
}

GateVerdict GateVerdict::Of(const Baseline& before, const Baseline& after,
                            const Allowance& allowance) {
  GateVerdict verdict{allowance.text, {}};
  for (const auto& [key, row] : after.rows) {
    const auto known = before.rows.find(key);
    verdict.rows.push_back(known != before.rows.end() ? JudgeRow(known->second, row, allowance)
                                                      : RowVerdict{.label = row.label,
                                                                   .status = RowStatus::kNew,
                                                                   .after = row.bytecodes.mean});
  }
  for (const auto& [key, row] : before.rows) {
    if (after.rows.contains(key)) continue;
    verdict.rows.push_back(
        {.label = row.label, .status = RowStatus::kMissing, .before = row.bytecodes.mean});
  }
  std::ranges::stable_sort(verdict.rows, {}, [](const RowVerdict& row) {
    const bool moved = row.status == RowStatus::kGrew || row.status == RowStatus::kShrank;
    return std::pair(row.status,
                     moved ? -std::abs(std::log((*row.after + 1) / (*row.before + 1))) : 0);
  });
  return verdict;
}

size_t GateVerdict::Count(RowVerdict::Status status) const {
  return std::ranges::count(rows, status, &RowVerdict::status);
}

size_t GateVerdict::compared() const {
  return rows.size() - Count(RowStatus::kNew) - Count(RowStatus::kMissing);
}

}  // namespace startrail
