// startrail tree
#include <iostream>

#include "absl/strings/str_cat.h"
#include "tools/command/indexed_trace.h"
#include "tools/command/space_arguments.h"
#include "tools/reports/profile_arguments.h"
#include "tools/reports/stack_table.h"
#include "tools/reports/table_builder.h"
#include "tools/walk/call_listing.h"

namespace startrail {
namespace {

// A call, or else the callees of it that were left out.
struct TreeRow {
  const ListedCall* call;
  size_t depth;
  bool is_rest = false;
};

void Flatten(const ListedCall& call, size_t depth, std::vector<TreeRow>& rows) {
  rows.push_back({&call, depth});
  for (const ListedCall& callee : call.callees) Flatten(callee, depth + 1, rows);
  if (!call.more.empty()) rows.push_back({&call, depth + 1, true});
}

// Gives as many levels as fit, but always the first.
void Fit(std::vector<TreeRow>& rows, uint64_t limit) {
  for (size_t depth = std::ranges::max(rows, {}, &TreeRow::depth).depth;
       depth > 1 && rows.size() > limit; --depth) {
    std::erase_if(rows, [&](const TreeRow& row) { return row.depth == depth; });
  }
}

std::string DescribeEnding(const Program& program, const ListedCall& call) {
  if (call.unfinished != 0) return "did not end";
  if (call.thrown != 0) return call.runs == 1 ? "threw" : WithSeparators(call.thrown) + " threw";
  return call.runs == 1 && call.result ? "= " + ValuesAsText(program, *call.result) : "";
}

Table TabulateTree(const IndexedRun& run, const std::vector<TreeRow>& rows) {
  const Program& program = run.program();
  TableBuilder<TreeRow> table("Calls in order, with all that they call", rows);
  using enum TableColumn::Audience;
  const auto text = [&](const char* name, TableColumn::Audience audience, auto of_call) {
    table.Text(
        name,
        [&](const TreeRow& row) { return row.is_rest ? "" : std::string(of_call(*row.call)); },
        audience);
  };
  const auto count = [&](const char* name, TableColumn::Audience audience, auto of_call) {
    table.Add({name, TableColumn::kCount, audience}, [&](const TreeRow& row) {
      const uint64_t number = row.is_rest ? 0 : of_call(*row.call);
      return row.is_rest ? TableCell() : CellOf(number);
    });
  };
  const auto site_of = [&](const ListedCall& call) {
    return SourceOf(program, call.caller, call.site);
  };
  table.Add({"depth", TableColumn::kCount, kPrograms},
            [](const TreeRow& row) { return CellOf(uint64_t{row.depth}); });
  text("class", kPrograms, [&](auto& call) { return program.ClassOf(call.method).name; });
  text("method", kPrograms, [&](auto& call) { return program.Method(call.method).name; });
  text("descriptor", kPrograms, [&](auto& call) { return program.Method(call.method).descriptor; });
  count("runs", kEveryone, [](auto& call) { return call.runs; });
  if (IsRecorded(run.schema(), "InstructionStart"))
    count("bytecodes", kEveryone, [](auto& call) { return call.cost.bytecodes; });
  count("calls", kEveryone, [](auto& call) { return call.cost.calls; });
  count("thrown", kPrograms, [](auto& call) { return call.thrown; });
  text("line", kEveryone, [&](auto& call) { return site_of(call).FileAndLine(); });
  table.Text(
      "place", [](const TreeRow& row) { return row.is_rest ? row.call->more : row.call->place; },
      kPrograms);
  const auto values = [&](const ListedCall& call, const std::optional<std::string>& bytes) {
    return call.runs == 1 && bytes ? ValuesAsText(program, *bytes) : "";
  };
  text("values", kPrograms, [&](auto& call) { return values(call, call.arguments); });
  text("result", kPrograms, [&](auto& call) { return values(call, call.result); });
  table.Text(
      "call",
      [&](const TreeRow& row) {
        const ListedCall& call = *row.call;
        std::string line(2 * row.depth, ' ');
        if (row.is_rest) return line + "not listed above: the calls from " + call.more + " on";
        if (call.is_loading) return line + "class loading and linkage";
        line += call.place.empty() ? run.NameOf(call.method) : call.place;
        if (call.runs == 1 && call.arguments) line += " (" + values(call, call.arguments) + ")";
        const std::string ending = DescribeEnding(program, call);
        return ending.empty() ? line : line + " " + ending;
      },
      kPeople);
  return table.Build();
}

class TreeCommand : public Command {
  void Declare(Arguments& arguments) override {
    name_.Declare(arguments);
    arguments.Add("--at", place_, "The call to show, or any place in it; by default, main");
    arguments.Add("--depth", depth_,
                  "The levels of callees; default: 3, or as many of those as fit");
    arguments.Add("--with-library", limits_.with_library, "Show the calls within the library too");
    arguments.Add("--unfolded", unfolded_,
                  "Give each call a row, though it repeats an earlier one");
    arguments.Add("--all", all_, "List a long call to its end, however long that takes");
    DeclareThreads(arguments, threads_);
    spaces_.DeclareRule(arguments);
    table_.Declare(arguments);
  }

  int Run() override {
    constexpr uint64_t kMostLevels = 1000;
    if (depth_ != kUnset && depth_ > kMostLevels) return FailUsage("--depth is at most 1000");
    IndexedTrace trace;
    if (const int code = trace.SetPlace(place_); code != kExitOk) return code;
    if (const int code = trace.Open(name_.name(), name_.only(), threads_); code != kExitOk)
      return code;
    limits_.spaces = spaces_.rule();
    absl::StatusOr<Cursor> cursor = FindOne(trace.run(), trace.place(), limits_.spaces);
    if (!cursor.ok()) return trace.Conclude(cursor.status());
    const size_t depth = cursor->stack().size();
    if (depth == 0) return trace.Conclude(absl::NotFoundError("--at: no call is under way there"));
    cursor->FindEntries(depth);
    if (const auto entry = cursor->stack().back().entry)
      *cursor = Cursor(trace.run(), entry->moment);
    if (depth_ != kUnset) limits_.depth = depth_;
    limits_.folds_repeats = !unfolded_;
    limits_.callees = table_.limit();
    if (all_) limits_.sections = UINT64_MAX;
    const ListedCall root = ListCall(*cursor, depth, limits_);
    std::vector<TreeRow> rows;
    Flatten(root, 0, rows);
    if (depth_ == kUnset) Fit(rows, table_.limit());
    if (trace.run().status().ok()) table_.Write(TabulateTree(trace.run(), rows), std::cout);
    if (table_.is_text()) {
      std::cout
          << "\nFor more: --at with one of these places, --depth N, --with-library, --unfolded"
          << (std::ranges::any_of(rows, &TreeRow::is_rest) ? ", --all -n 0\n" : "\n");
    }
    return trace.Conclude(absl::OkStatus());
  }

  static constexpr uint64_t kUnset = UINT64_MAX;

  TraceArgument name_;
  std::string place_;
  uint64_t depth_ = kUnset;
  bool unfolded_ = false;
  bool all_ = false;
  ListingLimits limits_;
  std::vector<std::string> threads_;
  SpaceArguments spaces_;
  TableArguments table_;
};

const RegisterCommand<TreeCommand> kTree("tree", "Show the calls within one call, in order");

}  // namespace
}  // namespace startrail
