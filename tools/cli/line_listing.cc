#include "tools/cli/line_listing.h"

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/units.h"
#include "tools/analyzer/escape.h"
#include "tools/reports/stack_table.h"
#include "tools/table/table_writer.h"
#include "tools/walk/stepper.h"

namespace startrail {
namespace {

constexpr uint64_t kLinesBefore = 20;
// As text, by default: so many lines are read, and so many rows shown of them once they are folded.
constexpr uint64_t kLinesToFold = 100'000;
constexpr uint64_t kFoldedRows = 50;
constexpr size_t kLongestLoop = 40;

struct RanLine {
  bool IsLike(const RanLine& other) const { return source == other.source && depth == other.depth; }

  const SourcePlace* source;
  size_t depth;
  std::string place;
  std::string values;  // of its call, at that one's first line
  bool is_chosen;
  bool starts_call = false;
  bool leads_to_chosen = false;  // it starts a call that is under way there
};

void MarkCallsOfChosen(std::span<RanLine> lines) {
  size_t deepest = 0;
  for (size_t i = lines.size(); i-- > 0;) {
    RanLine& line = lines[i];
    if (line.is_chosen) deepest = line.depth;
    if (line.depth > deepest) continue;
    line.leads_to_chosen = line.starts_call;
    deepest = line.depth - (line.starts_call ? 1 : 0);
  }
}

// Gives the lines of a loop that starts there, and how often they follow again at once.
std::pair<size_t, size_t> FindRepeats(std::span<const RanLine> lines) {
  std::pair<size_t, size_t> best(1, 0);
  for (size_t period = 1; period <= std::min(kLongestLoop, lines.size() / 2); ++period) {
    size_t same = 0;
    while (period + same < lines.size() && lines[same].IsLike(lines[period + same]) &&
           !lines[period + same].is_chosen && !lines[period + same].leads_to_chosen) {
      ++same;
    }
    if (same / period >= 2 && same / period * period > best.first * best.second)
      best = {period, same / period};
  }
  return best;
}

void WriteFolded(std::span<const RanLine> lines, uint64_t limit, std::string next,
                 SourceLines& sources, std::ostream& out) {
  Table table{ColumnsNamed({"", "place", "line", "source"}), {}, "Lines as they ran"};
  if (sources.empty()) table.columns.pop_back();
  const size_t least = lines.empty() ? 0 : std::ranges::min(lines, {}, &RanLine::depth).depth;
  const auto add = [&](TableRow row) {
    row.resize(table.columns.size());
    table.rows.push_back(std::move(row));
  };
  std::vector<size_t> depths;  // of the frames that have a row, from the outermost
  while (!lines.empty() && table.rows.size() < limit) {
    const auto [period, repeats] = FindRepeats(lines);
    for (const RanLine& line : lines.first(period)) {
      while (!depths.empty() && depths.back() >= line.depth) depths.pop_back();
      if (depths.empty() && line.depth > least) depths.push_back(least);
      depths.push_back(line.depth);
      const SourcePlace& at = *line.source;
      add({line.is_chosen ? ">" : "", line.place,
           absl::StrCat(std::string(2 * (depths.size() - 1), ' '),
                        at.line == 0 ? at.path : at.FileAndLine(),
                        line.values.empty() ? "" : " (" + line.values + ")"),
           CellOfText(sources.Text(at.path, at.line))});
    }
    if (repeats != 0) {
      add({"", "",
           absl::StrCat(period == 1 ? "that line" : absl::StrCat("those ", period, " lines"), ", ",
                        WithSeparators(repeats), " more times")});
    }
    lines = lines.subspan(period * (1 + repeats));
  }
  WriteTable(table, "text", UINT64_MAX, SinkFor(out));
  if (!lines.empty()) next = lines.front().place;
  out << "\nFor more: " << (next.empty() ? "" : "--at " + EscapeText(next) + " with ")
      << "--before N, --after N, --with-library; --format tsv folds no loop\n";
}

}  // namespace

void LineListing::Write(Cursor cursor, SourceLines& sources, std::ostream& out) const {
  IndexedRun& run = cursor.run();
  const Program& program = run.program();
  const bool as_text = format == "text";
  const bool of_call = !before && !after && cursor.Is(SectionEvent::kEnter);
  const size_t floor = of_call ? cursor.stack().size() : 0;
  Stepper stepper(run, spaces, with_library);
  if (of_call && !stepper.Shows(cursor.stack().back().method))
    return LineListing{before, after, limit, format, spaces, true}.Write(cursor, sources, out);

  std::vector<TableColumn> columns = ColumnsNamed(
      {"class", "method", "descriptor", "file", "line", "place", "depth", "values", "source"});
  if (sources.empty()) columns.pop_back();
  std::optional<TableWriter> writer;
  if (!as_text) writer.emplace(format, columns, SinkFor(out));
  std::map<std::pair<MethodId, std::optional<uint16_t>>, SourcePlace> known;
  std::map<std::pair<std::string, uint32_t>, const SourcePlace*> first_of_line;
  std::vector<RanLine> lines;
  uint64_t left =
      as_text ? (of_call && !limit ? kLinesToFold : UINT64_MAX) : limit.value_or(UINT64_MAX);
  const auto describe = [&](Cursor& at, bool is_chosen) {
    const CursorFrame top = at.stack().back();
    const std::optional<uint16_t> offset = at.OffsetOf(at.stack().size() - 1);
    const auto [entry, added] = known.try_emplace({top.method, offset});
    if (added) entry->second = SourceOf(program, top.method, offset);
    const SourcePlace& source = entry->second;
    RanLine line{
        first_of_line.try_emplace({source.method.name, source.line}, &source).first->second,
        at.stack().size(), PlaceOfMoment(at), "", is_chosen};
    line.starts_call = top.entry && at.work().bytecodes - top.entry->before.bytecodes <= 1;
    if (line.starts_call && run.schema().Find(kArgumentsRecord) != nullptr) {
      line.values = ValuesAsText(program, ArgumentsAt(Cursor(run, top.entry->moment)).value_or(""));
    }
    return line;
  };
  const auto add = [&](RanLine line) {
    if (left == 0) return false;
    --left;
    if (as_text) return lines.push_back(std::move(line)), true;
    const SourcePlace& at = *line.source;
    TableRow row = {at.method.class_name,
                    at.method.method,
                    at.method.descriptor,
                    CellOfText(at.path),
                    at.line == 0 ? TableCell() : CellOf(uint64_t{at.line}),
                    CellOfText(line.place),
                    CellOf(uint64_t{line.depth}),
                    CellOfText(line.values),
                    CellOfText(sources.Text(at.path, at.line))};
    row.resize(columns.size());
    return writer->Add(row);
  };

  // A call's row is its first line. Any other place has the row of the line that it is in.
  if (Cursor first = cursor; cursor.Is(SectionEvent::kEnter) && !stepper.IsAtLine(cursor) &&
                             stepper.Shows(cursor.stack().back().method) &&
                             stepper.Forward(first, cursor.stack().size(), cursor.stack().size())) {
    cursor = first;
  }
  RanLine chosen = describe(cursor, !of_call);
  Cursor end = cursor;
  if (const auto entry = stepper.IsAtLine(cursor) ? std::nullopt : stepper.Back(cursor, 1)) {
    Cursor entered(run, *entry);
    if (RanLine start = describe(entered, false); start.IsLike(chosen)) {
      end = entered;
      chosen.starts_call = start.starts_call;
      chosen.values = std::move(start.values);
    }
  }
  const uint64_t earlier = before.value_or(of_call || after ? 0 : kLinesBefore);
  if (const std::optional<Moment> start = stepper.Back(end, earlier)) {
    Cursor at(run, *start);
    while (at.moment() < end.moment() && add(describe(at, false)) && stepper.Forward(at)) {
    }
  }
  add(chosen);
  std::string next;
  for (uint64_t later = of_call ? UINT64_MAX : after.value_or(0);
       later > 0 && next.empty() && stepper.Forward(cursor, Cursor::kAnyDepth, floor); --later) {
    if (RanLine line = describe(cursor, false); !add(line))
      next = line.place + (line.place.empty() ? "end" : "");
  }
  if (writer) return writer->Finish();
  MarkCallsOfChosen(lines);
  WriteFolded(lines, limit.value_or(of_call ? kFoldedRows : UINT64_MAX), next, sources, out);
}

}  // namespace startrail
