// startrail diff
#include <algorithm>
#include <array>
#include <iostream>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "spec/diagnostics.h"
#include "tools/analyses/call_graph.h"
#include "tools/analyses/own_costs.h"
#include "tools/analyzer/model/pattern_matches.h"
#include "tools/command/blame_arguments.h"
#include "tools/command/space_arguments.h"
#include "tools/command/trace_argument.h"
#include "tools/reports/analysis.h"
#include "tools/reports/blind_spots.h"
#include "tools/reports/comparison.h"
#include "tools/reports/diff_first.h"
#include "tools/reports/profile_arguments.h"
#include "tools/reports/table_builder.h"
#include "tools/reports/threshold.h"
#include "tools/table/table_writer.h"

namespace startrail {
namespace {

std::string NameWithBin(const Change& change) {
  return change.bin.empty() ? change.name : change.name + "[" + change.bin + "]";
}

PatternMatches PrefixPatterns(const char* option, std::vector<std::string> prefixes) {
  for (std::string& prefix : prefixes) prefix += '*';
  return {option, "class of either trace", prefixes, GlobMode::kExact};
}

template <typename Row>
void AddChange(TableBuilder<Row>& table, const std::function<Change(const Row&)>& change) {
  table.Add({"before", TableColumn::kReal}, [&](const Row& row) { return change(row).before; });
  table.Add({"after", TableColumn::kReal}, [&](const Row& row) { return change(row).after; });
  table.Add({"change", TableColumn::kChange},
            [&](const Row& row) { return change(row).Difference(); });
  table.Add({"relative", TableColumn::kGrowth},
            [&](const Row& row) { return CellOf(change(row).Relative()); });
}

struct RunAnalysis : Analysis {
  RunAnalysis(const Schema& schema, LabelRule labels, bool only,
              std::array<PatternMatches*, 2> patterns)
      : rule(std::move(labels)), only(only), patterns(patterns) {
    for (const Measure& measure : kMethodMeasures) {
      if (CheckMeasure(schema, measure, {.of_profile = true}).ok()) run.measures.push_back(measure);
    }
    UseProfile();
    if (rule.space != Space::kWhole && HasCallStacks(schema)) graph = &Use<CallGraph>(rule);
  }

  void Start(const TraceView& trace) override { labels.emplace(trace.program, rule); }
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& /*trace*/, const RetiredCode& code) override {
    costs = OwnCosts(code.profile, *labels, std::move(costs));
    labels->ForgetIds();
  }

  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override {
    run.metrics = NumbersOf(metrics.report());
    for (PatternMatches* prefixes : patterns)
      trace.program.AnyClass([&](auto& info) { return prefixes->AllMatchWith({info.name}); });
    blind_spots = FindBlindSpots(trace, coverage, run.metrics, only);
    costs = OwnCosts(profile, *labels, std::move(costs));
    for (Labels::Id id = 1; id < costs.size(); ++id) run.own.emplace_back((*labels)[id], costs[id]);
    if (graph == nullptr) return;
    run.charged.emplace();
    for (Labels::Id id = 1; id < graph->nodes().size(); ++id) {
      run.charged->emplace_back(graph->labels()[id], graph->nodes()[id].self);
    }
  }

  const LabelRule rule;
  const bool only;
  const std::array<PatternMatches*, 2> patterns;
  const MetricsOperation& metrics = Use<MetricsOperation>(rule.spaces);
  const CallGraph* graph = nullptr;
  RunSummary run;
  BlindSpots blind_spots;
  std::optional<Labels> labels;
  std::vector<Costs> costs;  // by label
};

class DiffCommand : public Command {
  void Declare(Arguments& arguments) override {
    arguments.Add("BEFORE", names_[0], "The trace of the earlier run");
    arguments.Add("AFTER", names_[1], "The trace of the later run");
    arguments.Add("--threshold", threshold_texts_,
                  "Exit with 1 if bytecodes, calls, objects or bytes grow by more, as in 2% or "
                  "1000; or if one metric does, as in size.run.value=0; may be repeated");
    arguments.Add("--only", only_, "Read just the named parts of split traces");
    arguments.Add(
        "--first", first_,
        "Show where the application's code first went another way, and exit with 1 if it did");
    DeclareSourcePath(arguments, source_path_);
    merge_.Declare(arguments);
    spaces_.Declare(arguments);
    DeclarePart(arguments, part_);
    output_.Declare(arguments);
  }

  int Run() override {
    if (names_[0] == "-" && names_[1] == "-") return FailUsage("only one trace can be stdin");
    if (first_ && (!threshold_texts_.empty() || part_.follows_calls()))
      return FailUsage("--first compares whole threads, with no --threshold, --under or --at");
    if (first_)
      return FirstDiff{names_, only_, part_.threads, spaces_.rule(), source_path_}.Run(output_);
    if (!source_path_.empty()) return FailUsage("--source-path goes with --first");
    std::vector<Threshold> thresholds;
    for (const std::string& text : threshold_texts_) {
      absl::StatusOr<Threshold> threshold = Threshold::Parse(text, space());
      if (!threshold.ok()) return FailUsage(threshold.status());
      thresholds.push_back(*std::move(threshold));
    }
    // So that a mistyped name shows before the first trace has been read.
    if (CanReadTwice(names_[1])) {
      if (const absl::Status status = Open(1).status(); !status.ok()) return FailToOpen(status);
    }
    int code = kExitOk;
    std::array<RunSummary, 2> runs;
    std::array<std::string, 2> specs;
    // One version of a program may lack a library that the other has.
    PatternMatches libraries = PrefixPatterns("--library", spaces_.rule().library_prefixes);
    PatternMatches apps = PrefixPatterns("--app", spaces_.rule().app_prefixes);
    for (size_t i = 0; i < runs.size(); ++i) {
      const absl::StatusOr<std::unique_ptr<TraceReader>> reader = Open(i);
      if (!reader.ok()) return FailToOpen(reader.status());
      specs[i] = (*reader)->header().expanded_spec;
      RunAnalysis analysis((*reader)->header().schema, {merge_.kind(), space(), spaces_.rule()},
                           only_, {&libraries, &apps});
      code = std::max(code, ReplayAndWarn(**reader, {&analysis}, {.part = part_}));
      runs[i] = std::move(analysis.run);
      blind_spots_[i] = std::move(analysis.blind_spots);
    }
    if (specs[0] != specs[1]) Warn("the traces have different specs; this compares what both have");
    const Comparison comparison(runs[0], runs[1], space());
    if (space() != Space::kWhole && !comparison.charged() && !comparison.measures().empty()) {
      Warn("a trace has no calls, so methods are not charged for what they had done outside " +
           SpaceName(space()) + "; add to the spec: use calls;");
    }
    output_.is_text() ? WriteText(comparison) : output_.Write(AllChanges(comparison), std::cout);
    std::cout.flush();
    if (const absl::Status status = libraries.Check(); !status.ok()) {
      Warn(std::string(status.message()));
      if (!thresholds.empty()) code = std::max(code, kExitFailed);
    }
    if (const absl::Status status = apps.Check(); !status.ok()) code = std::max(code, Fail(status));
    const auto is_empty = [&](const BlindSpots& run) { return run.empty_spaces.contains(space()); };
    if (const absl::Status status =
            CheckWorkIn(space(), !std::ranges::all_of(blind_spots_, is_empty));
        !status.ok()) {
      code = std::max(code, Fail(status));
    }
    for (const Threshold& threshold : thresholds)
      code = std::max(code, Judge(threshold, comparison));
    return code;
  }

  Space space() const { return spaces_.space(); }

  absl::StatusOr<std::unique_ptr<TraceReader>> Open(size_t run) const {
    return TraceReader::Open(names_[run], InteractiveReadOptions(only_));
  }

  std::vector<Change> Changed(const Comparison& comparison, bool with_methods) const {
    std::vector<Change> changes = comparison.numbers();
    std::erase_if(changes, [&](const Change& change) {
      return change.space != space() || change.before == change.after ||
             (change.method != nullptr && !with_methods);
    });
    return changes;
  }

  Table AllChanges(const Comparison& comparison) const {
    TableBuilder<Change> table("", Changed(comparison, /*with_methods=*/true));
    table.Text("name", NameWithBin);
    AddChange<Change>(table, std::identity());
    table.Name(merge_.kind(), [](const Change& row) { return row.method ? *row.method : Label(); });
    return table.Build();
  }

  void WriteText(const Comparison& comparison) const {
    TableBuilder<Change> metrics("Metrics that changed in " + SpaceName(space()),
                                 Changed(comparison, /*with_methods=*/false));
    AddChange<Change>(metrics, std::identity());
    metrics.Text("metric", NameWithBin);
    WriteTable(metrics.Build(), "text", UINT64_MAX, SinkFor(std::cout));
    const std::span<const Measure> measures = comparison.measures();
    if (measures.empty()) return;

    std::string title = "Code that changed, by its own " + ColumnOf(measures[0]);
    if (comparison.charged()) {
      title += space() == Space::kApp ? " and the library's" : " and the application's";
    }
    TableBuilder<MethodChange> methods(title, comparison.methods());
    AddChange<MethodChange>(
        methods, [&](const MethodChange& row) { return comparison.ChangeOf(row, measures[0]); });
    for (const Measure& measure : measures.subspan(1)) {
      methods.Add({ColumnOf(measure), TableColumn::kChange}, [&](const MethodChange& row) {
        return comparison.ChangeOf(row, measure).Difference();
      });
    }
    methods.Name(merge_.kind(), &MethodChange::label);
    std::cout << '\n';
    output_.Write(methods.Build(), std::cout);
  }

  // Names each reason why passing the threshold would prove nothing.
  bool CanSee(const Threshold& threshold) const {
    bool sees = true;
    for (size_t i = 0; i < names_.size(); ++i) {
      for (const std::string& reason :
           blind_spots_[i].For(threshold.space(), blind_spots_[1 - i])) {
        Warn(absl::StrCat("the threshold ", Quote(threshold.text()), " fails, as ", names_[i], " ",
                          reason));
        sees = false;
      }
    }
    return sees;
  }

  int Judge(const Threshold& threshold, const Comparison& comparison) const {
    constexpr size_t kMaxNamed = 10;
    const bool sees = CanSee(threshold);
    const absl::StatusOr<std::vector<const Change*>> breaches = threshold.Breaches(comparison);
    if (!breaches.ok()) return Fail(breaches.status());
    for (const Change* change : std::span(*breaches).first(std::min(breaches->size(), kMaxNamed))) {
      const MethodChange* cause = comparison.Cause(*change);
      Warn(absl::StrFormat(
          "%s%s in %s went from %.15g to %.15g, past the threshold %s%s", NameWithBin(*change),
          change->method ? " of " + change->method->name : "", SpaceName(change->space),
          *NumberIn(change->before), *NumberIn(change->after), threshold.text(),
          cause ? "; the largest change is in " + cause->label.name : ""));
    }
    if (breaches->size() > kMaxNamed)
      Warn(absl::StrCat("and ", breaches->size() - kMaxNamed, " more"));
    return sees && breaches->empty() ? kExitOk : kExitFailed;
  }

  std::array<std::string, 2> names_;
  std::vector<std::string> threshold_texts_;
  std::array<BlindSpots, 2> blind_spots_;
  bool only_ = false;
  bool first_ = false;
  std::vector<std::string> source_path_;
  MergeArgument merge_;
  SpaceArguments spaces_;
  RunPart part_;
  TableArguments output_;
};

const RegisterCommand<DiffCommand> kDiff("diff", "Show what changed between two runs");

}  // namespace
}  // namespace startrail
