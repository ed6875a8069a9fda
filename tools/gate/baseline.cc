#include "tools/gate/baseline.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/utf8.h"
#include "spec/diagnostics.h"
#include "tools/analyzer/escape.h"

namespace startrail {
namespace {

constexpr const char* kBaselineTitle = "# Startrail baseline ";
constexpr const char* kBaselineVersion = "1";
constexpr const char* kJvmNote = "# jvm: ";
constexpr const char* kHeadings = "class\tmethod\tdescriptor\tbytecodes\tbytes\tcostliest_methods";
// A method with less of both measures is not listed.
constexpr double kLeastShare = 0.01;

double ToHundredths(double value) { return std::round(value * 100) / 100; }

CallCost CostOver(const std::vector<const CallRow*>& runs, uint64_t Costs::*measure) {
  CallCost sum;
  for (const CallRow* run : runs) {
    const auto total = static_cast<double>(run->total.*measure);
    const auto most = static_cast<double>(measure == &Costs::bytes ? run->most_bytes : run->most());
    const auto calls = static_cast<double>(run->runs);
    sum = {sum.mean + total / calls, std::max(sum.most, most),
           sum.others + (run->runs == 1 ? total : (total - most) / (calls - 1))};
  }
  const auto count = static_cast<double>(runs.size());
  return {ToHundredths(sum.mean / count), sum.most, ToHundredths(sum.others / count)};
}

void AddLargestShares(const std::vector<const CallRow*>& runs, BaselineRow& row) {
  std::map<std::string, BaselineRow::Share> all;
  for (const CallRow* run : runs) {
    const auto calls = static_cast<double>(run->runs * runs.size());
    for (const auto& [name, share] : run->shares) {
      BaselineRow::Share& sum = all[EscapeCell(name)];
      sum.bytecodes += static_cast<double>(share.bytecodes) / calls;
      sum.bytes += row.bytes ? static_cast<double>(share.bytes) / calls : 0;
    }
  }
  std::vector<std::pair<double, std::string>> ranked;
  for (const auto& [name, share] : all) {
    const double weight =
        std::max(share.bytecodes / std::max(row.bytecodes.mean, 1.0),
                 share.bytes / std::max(row.bytes.value_or(CallCost()).mean, 1.0));
    if (weight >= kLeastShare) ranked.emplace_back(-weight, name);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), BaselineRow::kMostShares));
  for (const auto& [weight, name] : ranked)
    row.shares[name] = {ToHundredths(all[name].bytecodes), ToHundredths(all[name].bytes)};
}

std::string NumberText(double value) {
  return absl::StrFormat("%.*f", value == std::floor(value) ? 0 : 2, value);
}

std::string CostText(const CallCost& cost) {
  if (cost.most == cost.mean && cost.others == cost.mean) return NumberText(cost.mean);
  return absl::StrCat(NumberText(cost.mean), " max ", NumberText(cost.most), " others ",
                      NumberText(cost.others));
}

bool ReadNumber(absl::string_view text, double& value) {
  return absl::SimpleAtod(text, &value) && std::isfinite(value) && value >= 0;
}

bool ReadCost(absl::string_view text, CallCost& cost) {
  const std::vector<absl::string_view> words = absl::StrSplit(text, ' ', absl::SkipEmpty());
  if (words.empty() || !ReadNumber(words[0], cost.mean)) return false;
  cost.most = cost.others = cost.mean;
  return words.size() == 1 ||
         (words.size() == 5 && words[1] == "max" && ReadNumber(words[2], cost.most) &&
          words[3] == "others" && ReadNumber(words[4], cost.others));
}

bool ReadShares(absl::string_view text, BaselineRow& row) {
  for (const absl::string_view item : absl::StrSplit(text, "; ", absl::SkipEmpty())) {
    const size_t equals = item.rfind('=');
    const std::pair<absl::string_view, absl::string_view> amounts =
        absl::StrSplit(item.substr(equals + 1), '/');
    BaselineRow::Share& share = row.shares[std::string(item.substr(0, equals))];
    if (equals == item.npos || !ReadNumber(amounts.first, share.bytecodes) ||
        !ReadNumber(amounts.second, share.bytes)) {
      return false;
    }
  }
  return true;
}

// Gives what is wrong with it, or nothing.
std::string ReadRow(const std::string& line, Baseline& baseline) {
  constexpr size_t kCells = 6;
  std::vector<std::string> cells = absl::StrSplit(line, '\t');
  if (cells.size() < kCells - 2 || cells.size() > kCells)
    return absl::StrCat("expected ", kCells, " columns with tabs between them, found ",
                        cells.size());
  cells.resize(kCells);
  for (std::string& cell : cells) {
    // A spreadsheet may quote a cell. Ours never start with a quote.
    if (cell.size() > 1 && cell.front() == '"' && cell.back() == '"')
      cell = cell.substr(1, cell.size() - 2);
  }
  BaselineRow row{
      LabelFor(LabelKind::kMethod, cells[0], {.name = cells[1], .descriptor = cells[2]})};
  if (!ReadCost(cells[3], row.bytecodes)) return "expected bytecodes, found " + Quote(cells[3]);
  if (!cells[4].empty() && !ReadCost(cells[4], row.bytes.emplace()))
    return "expected bytes, found " + Quote(cells[4]);
  if (!ReadShares(cells[5], row))
    return "expected METHOD=BYTECODES/BYTES, found " + Quote(cells[5]);
  const auto [known, added] =
      baseline.rows.try_emplace(absl::StrJoin(std::span(cells).first(3), "\t"), row);
  const bool is_same = known->second.bytecodes == row.bytecodes && known->second.bytes == row.bytes;
  return is_same ? "" : row.label.name + " has a row with other figures already";
}

// Without the space at their ends.
std::vector<std::string> LinesOf(std::string_view bytes) {
  const bool is_wide = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  const std::string text =
      is_wide ? Recode(bytes, "UTF-16", "UTF-8").value_or(Recoded()).text : std::string(bytes);
  std::vector<std::string> lines =
      absl::StrSplit(text, text.find('\n') == std::string::npos ? '\r' : '\n');
  for (std::string& line : lines) {
    // Sorting the file can move the mark.
    line = std::string(absl::StripAsciiWhitespace(absl::StripPrefix(line, "\xef\xbb\xbf")));
  }
  return lines;
}

// Also as a spreadsheet saves them.
bool IsHeadings(const std::string& line) {
  return absl::AsciiStrToLower(absl::StrReplaceAll(line, {{"\"", ""}, {" ", ""}})) == kHeadings;
}

bool IsConflictMarker(const std::string& line) {
  return std::ranges::any_of(std::array{"<<<<<<<", "=======", "|||||||", ">>>>>>>"},
                             [&](const char* marker) { return line.starts_with(marker); });
}

}  // namespace

Baseline Baseline::Of(std::span<const CallTable* const> runs, const std::string& jvm) {
  std::map<std::string, std::vector<const CallRow*>> by_method;
  for (const CallTable* run : runs) {
    for (const auto& [key, row] : run->rows) {
      const Label& label = row.label;
      by_method[absl::StrCat(EscapeCell(label.class_name), "\t", EscapeCell(label.method), "\t",
                             EscapeCell(label.descriptor))]
          .push_back(&row);
    }
  }
  Baseline baseline{EscapeText(jvm), {}};
  const bool has_bytes = std::ranges::all_of(runs, &CallTable::has_objects);
  for (const auto& [key, parts] : by_method) {
    BaselineRow& row = baseline.rows[key] = {parts[0]->label, CostOver(parts, &Costs::bytecodes)};
    if (has_bytes) row.bytes = CostOver(parts, &Costs::bytes);
    AddLargestShares(parts, row);
    row.has_several_calls = std::ranges::all_of(parts, [](auto* part) { return part->runs > 1; });
    row.has_thrown = std::ranges::any_of(parts, [](auto* part) { return part->thrown > 0; });
  }
  return baseline;
}

bool Baseline::IsOne(std::string_view bytes) {
  return std::ranges::any_of(LinesOf(bytes), [](const std::string& line) {
    return IsHeadings(line) || line.starts_with(kBaselineTitle);
  });
}

absl::StatusOr<Baseline> Baseline::Parse(std::string_view bytes, const std::string& name) {
  if (!IsOne(bytes))
    return absl::InvalidArgumentError(name + " is not a baseline, as gate --update writes one");
  Baseline baseline;
  const std::vector<std::string> lines = LinesOf(bytes);
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string& line = lines[i];
    std::string fault;
    if (IsConflictMarker(line)) {
      fault =
          "found the marker of a merge conflict; resolve it, or write the file anew with --update";
    } else if (line.starts_with(kBaselineTitle) &&
               !line.starts_with(absl::StrCat(kBaselineTitle, kBaselineVersion, ":"))) {
      fault = "this baseline is of a later version of Startrail";
    } else if (line.starts_with(kJvmNote)) {
      baseline.jvm = std::string(absl::StripPrefix(line, kJvmNote));
    } else if (!line.empty() && line[0] != '#' && !IsHeadings(line)) {
      fault = ReadRow(line, baseline);
    }
    if (!fault.empty())
      return absl::InvalidArgumentError(absl::StrCat(name, ":", i + 1, ": ", fault));
  }
  return baseline;
}

std::string Baseline::Text() const {
  std::string text =
      absl::StrCat(kBaselineTitle, kBaselineVersion,
                   ": the cost of one call of each method. `startrail gate --update` writes it.\n",
                   kJvmNote, jvm, "\n", kHeadings, "\n");
  for (const auto& [key, row] : rows) {
    const auto write_share = [](std::string* out, const auto& share) {
      absl::StrAppend(out, share.first, "=", NumberText(share.second.bytecodes), "/",
                      NumberText(share.second.bytes));
    };
    absl::StrAppend(&text, key, "\t", CostText(row.bytecodes), "\t",
                    row.bytes ? CostText(*row.bytes) : "", "\t",
                    absl::StrJoin(row.shares, "; ", write_share), "\n");
  }
  return text;
}

}  // namespace startrail
