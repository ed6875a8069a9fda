#include "tools/reports/diff_first.h"

#include <future>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "tools/analyzer/escape.h"
#include "tools/command/indexed_trace.h"
#include "tools/reports/stack_table.h"
#include "tools/reports/table_builder.h"
#include "tools/table/table_writer.h"
#include "tools/walk/first_difference.h"

namespace startrail {
namespace {

// One run's part in a difference.
struct RunsWay {
  const Difference* difference;
  std::string trace;
  SourcePlace source;
  std::string place;
  std::string way;
  std::string way_place;
  Stacks stacks;
};

SourcePlace SourceAt(const Cursor& cursor) {
  if (cursor.stack().empty()) return {};
  return SourceOf(cursor.run().program(), cursor.stack().back().method,
                  cursor.OffsetOf(cursor.stack().size() - 1));
}

std::string DescribeSource(const SourcePlace& at) {
  return at.line == 0 ? at.method.name : at.FileAndLine() + " in " + at.method.name;
}

std::string DescribeStep(const Cursor& next, const SourcePlace& from) {
  const Program& program = next.run().program();
  if (next.Is(SectionEvent::kRecord)) {
    return (next.RecordIf(kResultRecord) ? "returns " : "is called with ") +
           ValuesAsText(program, next.record().Get("values").bytes);
  }
  const SourcePlace to = SourceAt(next);
  if (next.Is(SectionEvent::kExit))
    return (next.event().first != 0 ? "throws out of " : "returns from ") + to.method.name;
  if (to.offset == 0 && to.method.name != from.method.name) return "enters " + DescribeSource(to);
  const bool is_same_line = to.line == from.line && to.method.name == from.method.name;
  return "goes on at " + DescribeSource(to) + (is_same_line ? absl::StrCat(" @", to.offset) : "");
}

RunsWay DescribeSide(IndexedRun& run, const Difference& difference, const Difference::Side& side) {
  RunsWay way{&difference, "", {}, "", side.at ? "ends" : "has no such thread", "", {}};
  if (const std::optional<Moment> moment = side.at ? side.at : side.next) {
    Cursor cursor(run, *moment);
    way.source = SourceAt(cursor);
    way.place = PlaceOfMoment(cursor);
    way.stacks[cursor.thread()] = FramesOf(cursor);
  }
  if (side.next) {
    Cursor next(run, *side.next);
    way.way = DescribeStep(next, side.at ? way.source : SourcePlace());
    way.way_place = PlaceOfMoment(next);
  }
  return way;
}

Table TabulateWays(std::vector<RunsWay> ways) {
  TableBuilder<RunsWay> table("", std::move(ways));
  table.Text("difference", [](auto& way) { return way.difference->is_value ? "value" : "way"; });
  table.Text("trace", &RunsWay::trace);
  table.Text("thread", [](const RunsWay& way) { return way.difference->thread; });
  table.Name(LabelKind::kMethod, [](const RunsWay& way) { return way.source.method; });
  table.FileAndLine(&RunsWay::source);
  table.Text("place", &RunsWay::place);
  table.Text("way", &RunsWay::way);
  table.Text("way_place", &RunsWay::way_place);
  return table.Build();
}

void WriteWays(std::span<const RunsWay> ways, const std::array<IndexedRun*, 2>& runs,
               SourceLines& sources, const TableArguments& output) {
  const size_t side = ways[0].stacks.empty() ? 1 : 0;
  const RunsWay& shown = ways[side];
  std::cout << EscapeText(absl::StrCat(
                   shown.difference->is_value ? "A value first differs" : "The runs first part",
                   " on thread ", shown.difference->thread, ", at ", DescribeSource(shown.source)))
            << '\n';
  if (const std::string text = sources.Text(shown.source.path, shown.source.line); !text.empty())
    std::cout << "    " << EscapeText(text) << '\n';
  Table table{ColumnsNamed({"trace", "place", "way"}), {}, "Each run's way"};
  for (const RunsWay& way : ways) table.rows.push_back({way.trace, CellOfText(way.place), way.way});
  std::cout << '\n';
  WriteTable(table, "text", UINT64_MAX, SinkFor(std::cout));
  std::cout << '\n';
  Table frames = TableOfStacks(shown.stacks, runs[side]->program(), sources);
  frames.title += ", in " + shown.trace;
  output.Write(frames, std::cout);
}

}  // namespace

int FirstDiff::Run(const TableArguments& output) const {
  SourceLines sources;
  if (const absl::Status status = sources.Open(source_path); !status.ok()) return Fail(status);
  std::array<IndexedTrace, 2> traces;
  std::vector<std::string> warnings;
  std::future<int> beside = std::async(std::launch::async, [&] {
    const HeldWarnings held;
    const int code = traces[1].Open(names[1], only, threads, /*shows_progress=*/false);
    warnings = held.messages;
    return code;
  });
  const int first_code = traces[0].Open(names[0], only, threads);
  const int code = std::max(first_code, beside.get());
  for (const std::string& warning : warnings) Warn(warning);
  if (code != kExitOk) return code;

  const std::array runs = {&traces[0].run(), &traces[1].run()};
  const absl::StatusOr<std::vector<Difference>> found = FindFirstDifferences(runs, spaces);
  if (!found.ok()) return traces[0].Conclude(found.status());
  std::vector<RunsWay> ways;
  for (const Difference& difference : *found) {
    for (size_t side = 0; side < 2; ++side) {
      ways.push_back(DescribeSide(*runs[side], difference, difference.sides[side]));
      ways.back().trace = names[side];
    }
  }
  if (!output.is_text()) {
    output.Write(TabulateWays(ways), std::cout);
  } else if (ways.empty()) {
    std::cout << "On every thread, the application's code went the same way in both runs.\n";
  }
  for (size_t i = 0; output.is_text() && i < ways.size(); i += 2) {
    if (i != 0) std::cout << '\n';
    WriteWays(std::span(ways).subspan(i, 2), runs, sources, output);
  }
  return std::max({traces[0].Conclude(absl::OkStatus()), traces[1].Conclude(absl::OkStatus()),
                   found->empty() ? kExitOk : kExitFailed});
}

}  // namespace startrail
