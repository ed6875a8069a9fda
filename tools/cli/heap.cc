// startrail heap: what is in a heap dump, and what keeps it there.
#include <algorithm>
#include <iostream>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "tools/command/blame_arguments.h"
#include "tools/command/command.h"
#include "tools/command/heap_argument.h"
#include "tools/command/space_arguments.h"
#include "tools/heap/object_fields.h"
#include "tools/heap/report.h"
#include "tools/heap/suspect_table.h"
#include "tools/heap/suspects.h"
#include "tools/sources/source_lines.h"
#include "tools/table/table_writer.h"

namespace startrail {
namespace {

class Heap : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Add("TRACE", name_, "A trace with heap dumps, or an HPROF file");
    arguments.Add("[LATER]", later_name_, "Another of either: show the growth up to its dump");
    arguments.AddChoice("--by", by_, {"class", "site", "object"},
                        "A row for each class, allocation site, or top of the dominator tree");
    arguments.AddChoice("--sort", sort_, {"bytes", "count", "retained"},
                        "Default: bytes by class, retained by site");
    arguments.Add("--under", under_, "Show the objects that only this id keeps alive");
    arguments.Add(
        "--path", path_,
        "Show the shortest path from a root to this id, or the one that holds most of this "
        "class");
    arguments.Add("--suspects", suspects_,
                  "Name what holds most of the heap, what it holds, and how it has grown");
    arguments.Add("--show", show_, "Show the fields or elements of the object with this id");
    arguments.Add("--growth", growth_, "Show the growth since the first dump");
    arguments.Add("--since", since_text_, "Show the growth since this dump");
    arguments.Add("--dump", dump_text_, "The dump to use: its number, first, middle or last");
    arguments.Add("--list", list_, "List the dumps");
    arguments.Add("--limit", limit_,
                  "The most rows to print; default: all, 50 objects or elements, or 3 suspects");
    arguments.AddChoice("--format", format_, {"tsv", "jsonl"}, "How to print rows");
    blame_.Declare(arguments);
    spaces_.DeclareRule(arguments);
    source_.Declare(arguments);
  }

  int Run() override {
    growth_ |= !since_text_.empty() || !later_name_.empty();
    if (since_text_.empty()) since_text_ = later_name_.empty() ? "first" : "last";
    for (const auto& [text, choice] :
         {std::tie(dump_text_, dump_), std::tie(since_text_, since_)}) {
      const absl::StatusOr<uint64_t> parsed = DumpList::ParseChoice(text);
      if (!parsed.ok()) return FailUsage(parsed.status());
      choice = *parsed;
    }
    const bool objects = by_ == "object" || !under_.empty();
    const bool histogram = (growth_ && !suspects_) || by_ == "site" || !sort_.empty();
    const std::initializer_list<bool> views = {list_,          !path_.empty(), suspects_,
                                               !show_.empty(), objects,        histogram};
    if (std::count(views.begin(), views.end(), true) > 1) {
      return FailUsage(
          "choose one of --list, --path, --suspects, --show, objects (--by object, --under), and a "
          "histogram (--by class or site, --sort, growth)");
    }
    if (has_lines() && by_ != "site" && !suspects_)
      return FailUsage("--blame and --source-path go with --by site or --suspects");
    if (const absl::Status status = sources_.Open(blame_.source_path); !status.ok())
      return Fail(status);
    if (sort_.empty()) sort_ = by_ == "site" ? "retained" : "bytes";
    if (limit_ == 0 && suspects_) limit_ = SuspectOptions::kDefaultMost;
    if (limit_ == 0) limit_ = objects || !show_.empty() ? kDefaultObjects : kAll;

    absl::StatusOr<Table> table = Answer(objects);
    if (table.ok() && has_lines()) EndWithLines(*table);
    const uint64_t rows = suspects_ || !show_.empty() ? kAll : limit_;
    if (table.ok()) WriteTable(*table, format_, rows, SinkFor(std::cout));
    return source_.Finish(table.status());
  }

 private:
  static constexpr uint64_t kDefaultObjects = 50;
  static constexpr uint64_t kAll = std::numeric_limits<uint64_t>::max();

  struct Loaded {
    std::unique_ptr<Dump> dump;
    HeapGraph graph;
  };

  bool has_lines() const { return blame_.blames_app() || !blame_.source_path.empty(); }

  HeapInput::Request RequestFor(std::set<uint64_t> dumps) const {
    return {.dumps = std::move(dumps),
            .sites = by_ == "site" || suspects_,
            .site_lines = has_lines() || suspects_,
            .sites_are_optional = suspects_ && !has_lines(),
            .blame = blame_.blames_app() ? std::optional(spaces_.rule()) : std::nullopt};
  }

  // Moves a site's file and line behind the usual columns, and adds the line's text.
  void EndWithLines(Table& table) {
    const auto file =
        std::ranges::find(table.columns, "file", &TableColumn::name) - table.columns.begin();
    const auto move_to_end = [&](auto& cells) {
      std::rotate(cells.begin() + file, cells.begin() + file + 2, cells.end());
    };
    move_to_end(table.columns);
    if (!sources_.empty()) table.columns.push_back({"source"});
    for (TableRow& row : table.rows) {
      move_to_end(row);
      if (sources_.empty()) continue;
      const auto* line = std::get_if<uint64_t>(&row.back());
      row.emplace_back(
          line == nullptr ? "" : sources_.Text(std::get<std::string>(row.end()[-2]), *line));
    }
  }

  static absl::StatusOr<Loaded> Load(HeapInput& input, uint64_t wanted) {
    const absl::StatusOr<DumpInfo> info = input.Choose(wanted);
    if (!info.ok()) return info.status();
    absl::StatusOr<std::unique_ptr<Dump>> dump = input.Take(*info);
    if (!dump.ok()) return dump.status();
    absl::StatusOr<HeapGraph> graph = HeapGraph::Build(**dump);
    if (!graph.ok()) return graph.status();
    return Loaded{*std::move(dump), *std::move(graph)};
  }

  static absl::StatusOr<Histogram> Count(HeapInput& input, uint64_t wanted) {
    const absl::StatusOr<Loaded> loaded = Load(input, wanted);
    if (!loaded.ok()) return loaded.status();
    if (input.sites() != nullptr) return HistogramBySite(loaded->graph, *input.sites());
    return HistogramByClass(loaded->graph);
  }

  absl::StatusOr<Table> Answer(bool objects) {
    if (list_) return List();
    if (suspects_) return FindSuspects();
    if (!show_.empty()) return Show();
    return growth_ ? Growth() : Examine(objects);
  }

  absl::StatusOr<Table> Show() {
    const absl::StatusOr<ObjectId> id = ParseObjectId(show_);
    if (!id.ok()) return id.status();
    absl::StatusOr<HeapInput> input = source_.Open(name_, RequestFor({dump_}));
    if (!input.ok()) return input.status();
    const absl::StatusOr<DumpInfo> info = input->Choose(dump_);
    if (!info.ok()) return info.status();
    const absl::StatusOr<std::unique_ptr<Dump>> dump = input->Take(*info);
    if (!dump.ok()) return dump.status();
    if (!info->has_values) Warn("the dump was taken with heapvalues=no, so it has only references");
    return FieldTable(**dump, *id, info->has_values, limit_);
  }

  // With the growth since an earlier dump wherever there is one.
  absl::StatusOr<Table> FindSuspects() {
    std::optional<RetainedByPath> earlier;
    absl::StatusOr<HeapInput> input =
        OpenAfterEarlier(growth_, [&](HeapInput& holder) -> absl::Status {
          const absl::StatusOr<Loaded> loaded = Load(holder, since_);
          if (!loaded.ok()) return loaded.status();
          absl::StatusOr<RetainedByPath> sizes =
              RetainedByPath::Measure(*loaded->dump, loaded->graph);
          if (!sizes.ok()) return sizes.status();
          earlier = *std::move(sizes);
          return absl::OkStatus();
        });
    if (!input.ok()) return input.status();
    const absl::StatusOr<Loaded> loaded = Load(*input, dump_);
    if (!loaded.ok()) return loaded.status();
    absl::StatusOr<Table> table =
        SuspectTable(*loaded->dump, loaded->graph, Retention(loaded->graph),
                     {input->sites(), earlier ? &*earlier : nullptr, limit_});
    if (table.ok() && table->rows.empty()) {
      Warn(absl::StrCat("nothing holds ", Suspects::kLeastPercent, "% of the heap"));
    } else if (table.ok() && input->sites() == nullptr) {
      Warn("for the lines that allocated these, trace with spec=lifetimes and heapdump=");
    }
    return table;
  }

  absl::StatusOr<Table> List() {
    const absl::StatusOr<HeapInput> input = source_.Open(name_, {});
    if (!input.ok()) return input.status();
    const absl::Status chosen = input->Choose(dump_).status();
    if (!chosen.ok() && dump_ != DumpList::kLast) return chosen;
    const absl::StatusOr<std::vector<DumpInfo>> dumps = input->List();
    if (!dumps.ok()) return dumps.status();
    return DumpTable(*dumps);
  }

  absl::StatusOr<Table> Examine(bool objects) {
    absl::StatusOr<HeapInput> input = source_.Open(name_, RequestFor({dump_}));
    if (!input.ok()) return input.status();
    if (!objects && path_.empty()) {
      const absl::StatusOr<Histogram> histogram = Count(*input, dump_);
      if (!histogram.ok()) return histogram.status();
      if (input->is_hprof() && histogram->unreachable > 0) {
        Warn("no root leads to " + std::to_string(histogram->unreachable) +
             " of the objects; each is counted, and retains only itself");
      }
      return HistogramTable(*histogram, sort_);
    }
    const absl::StatusOr<Loaded> loaded = Load(*input, dump_);
    if (!loaded.ok()) return loaded.status();
    if (!objects) return PathTable(*loaded->dump, loaded->graph, path_);
    const absl::StatusOr<Node> under =
        under_.empty() ? kRootNode : FindObject(loaded->graph, under_);
    if (!under.ok()) return under.status();
    return ObjectTable(loaded->graph, Retention(loaded->graph), *under, limit_);
  }

  // Has `measure` look at the earlier dump, and then gives the input that has the later one.
  absl::StatusOr<HeapInput> OpenAfterEarlier(bool needs_earlier,
                                             absl::FunctionRef<absl::Status(HeapInput&)> measure) {
    const bool one_input = later_name_.empty();
    HeapInput::Request request = RequestFor({since_, one_input ? dump_ : since_});
    request.sites &= one_input || !suspects_;
    absl::StatusOr<HeapInput> input = source_.Open(name_, request);
    if (!input.ok()) return input.status();
    const absl::StatusOr<DumpInfo> first = input->Choose(since_);
    if (!first.ok()) return first.status();
    if (const absl::StatusOr<DumpInfo> second = input->Choose(dump_);
        one_input && second.ok() && second->number == first->number) {
      if (!needs_earlier) return input;
      return absl::InvalidArgumentError("growth needs two dumps, and would compare dump " +
                                        std::to_string(first->number) +
                                        " with itself: take more, as with heapdump=start+exit, or "
                                        "name a later trace or HPROF file");
    }
    if (absl::Status status = measure(*input); !status.ok()) return status;
    if (one_input) return input;
    return source_.Open(later_name_, RequestFor({dump_}));
  }

  absl::StatusOr<Table> Growth() {
    absl::StatusOr<Histogram> before;
    absl::StatusOr<HeapInput> input =
        OpenAfterEarlier(/*needs_earlier=*/true, [&](HeapInput& holder) {
          before = Count(holder, since_);
          return before.status();
        });
    if (!input.ok()) return input.status();
    const absl::StatusOr<Histogram> after = Count(*input, dump_);
    if (!after.ok()) return after.status();
    return GrowthTable(*before, *after, sort_);
  }

  HeapArgument source_;
  BlameArguments blame_;
  SpaceArguments spaces_;
  SourceLines sources_;
  std::string name_;
  std::string later_name_;
  std::string by_ = "class";
  std::string sort_;
  std::string under_;
  std::string path_;
  std::string show_;
  std::string format_ = "tsv";
  std::string since_text_;
  std::string dump_text_ = "last";
  uint64_t since_ = 0;  // these two are choices of a DumpList
  uint64_t dump_ = 0;
  uint64_t limit_ = 0;
  bool growth_ = false;
  bool list_ = false;
  bool suspects_ = false;
};

const RegisterCommand<Heap> kHeap("heap", "Show what is in a heap dump, and what keeps it alive");

}  // namespace
}  // namespace startrail
