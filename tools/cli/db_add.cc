// startrail db add
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <optional>
#include <set>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "base/file_descriptor.h"
#include "proto/container/trace_input.h"
#include "tools/analyzer/operations/coverage_notes.h"
#include "tools/analyzer/operations/metric_formats.h"
#include "tools/analyzer/replay.h"
#include "tools/command/command.h"
#include "tools/command/filter_check.h"
#include "tools/command/space_arguments.h"
#include "tools/command/trace_argument.h"
#include "tools/db/database.h"
#include "tools/db/results_xml.h"
#include "tools/db/run_choice.h"

namespace startrail {
namespace {

bool IsResultsFile(const std::string& input) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(input, ignored) && !IdentifyFile(input).is_trace;
}

// Any part stands for its whole trace, and *.trail names them all.
std::vector<std::string> OnePartOfEach(const std::vector<std::string>& inputs) {
  std::vector<std::string> kept;
  std::set<std::optional<uint64_t>> split_traces;
  for (const std::string& input : inputs) {
    const FileIdentity identity = IdentifyFile(input);
    if (identity.part == 0 || split_traces.insert(identity.trace_id).second) kept.push_back(input);
  }
  return kept;
}

// A trace may take hours to read, or come only once, so trouble with the database must show first.
absl::Status CheckWritable(const std::string& path) {
  if (access(path.c_str(), F_OK) == 0) {
    return db::Database::Open(path, db::Access::kCreate).status();
  }
  const std::filesystem::path folder = std::filesystem::path(path).parent_path() / ".";
  return access(folder.c_str(), W_OK) == 0 ? absl::OkStatus()
                                           : SystemError("cannot create " + path);
}

class DbAdd : public Command {
  void Declare(Arguments& arguments) override {
    arguments.Add("DATABASE", path_, "The SQLite file, which is made if it is not there");
    arguments.Add("INPUT", inputs_, "Traces, or files of XML results from Startrail or *J");
    arguments.Add("--benchmark", benchmark_, "Its name; by default that of each file");
    arguments.Add("--jvm", jvm_, "The JVM's name; by default what each trace says");
    arguments.Add("--tag", tag_words_, "NAME or NAME=VALUE; may be repeated");
    arguments.Add("--replace", replace_, "Remove the runs with the same benchmark, JVM and tags");
    spaces_.DeclareRule(arguments);
  }

  int Run() override {
    const auto tags = db::ParseTags(tag_words_);
    if (!tags.ok()) return FailUsage(tags.status());
    for (const std::string& input : inputs_) {
      if (benchmark_.empty() && db::DefaultBenchmark(input).empty()) {
        return FailUsage("give --benchmark, as " + input + " has no name to go by");
      }
    }
    if (const absl::Status status = CheckWritable(path_); !status.ok()) return Fail(status);

    std::vector<db::Run> runs;
    for (const std::string& input : OnePartOfEach(inputs_)) {
      const absl::Status status =
          IsResultsFile(input) ? ReadXml(input, runs) : Measure(input, runs);
      if (!status.ok())
        return Fail({status.code(), std::string(status.message()) + "; nothing is added"});
    }
    for (db::Run& run : runs) {
      run.benchmark = benchmark_.empty() ? db::DefaultBenchmark(run.source) : benchmark_;
      if (!jvm_.empty()) run.jvm = jvm_;
      run.tags = *tags;
    }
    return Store(runs);
  }

  absl::Status ReadXml(const std::string& input, std::vector<db::Run>& runs) const {
    absl::StatusOr<std::vector<db::Run>> read = db::ReadResultsXml(input);
    if (!read.ok()) return read.status();
    if (const SpaceRule rule = spaces_.rule();
        !rule.library_prefixes.empty() || !rule.app_prefixes.empty()) {
      Warn((rule.app_prefixes.empty() ? "--library has no effect on " : "--app has no effect on ") +
           input + ", whose spaces are already divided");
    }
    for (db::Run& run : *read) {
      if (!run.complete) Warn(input + " is from a trace that was cut short or damaged");
      run.jvm = "unknown";
      runs.push_back(std::move(run));
    }
    return absl::OkStatus();
  }

  absl::Status Measure(const std::string& input, std::vector<db::Run>& runs) const {
    const auto reader = TraceReader::Open(input, InteractiveReadOptions(/*only_this_part=*/false));
    if (!reader.ok()) return reader.status();
    MetricsOperation operation(spaces_.rule());
    FilterCheck check(spaces_.filter());
    const absl::StatusOr<Coverage> coverage =
        Replay(**reader, std::array<Operation*, 2>{&operation, &check});
    if (!coverage.ok()) return coverage.status();
    check.Report(kExitOk);

    std::vector<std::string> notes = coverage->problems;
    for (const std::string& problem : notes) Warn(problem);
    for (const std::string& note : CoverageNotes(**reader, *coverage)) {
      Warn(absl::StrCat(input, ": ", note));
      notes.push_back(note);
    }
    // Its zeros would pass for results.
    if (check.selected_nothing())
      return absl::NotFoundError("the spec of " + input + " selected nothing");
    std::ostringstream xml;
    WriteMetrics("xml", operation.report(), xml);
    absl::StatusOr<db::Run> run = db::RunOfTrace(xml.str(), input, (*reader)->header().jvm, notes);
    if (!run.ok()) return run.status();
    runs.push_back(*std::move(run));
    return absl::OkStatus();
  }

  int Store(const std::vector<db::Run>& runs) const {
    absl::StatusOr<db::Database> database = db::Database::Open(path_, db::Access::kCreate);
    if (!database.ok()) return Fail(database.status());
    const absl::StatusOr<std::vector<int64_t>> ids = database->Add(runs, replace_);
    if (!ids.ok()) return Fail(ids.status());
    for (const int64_t id : *ids) std::cout << id << '\n';
    return std::ranges::all_of(runs, &db::Run::complete) ? kExitOk : kExitDamaged;
  }

  std::string path_;
  std::vector<std::string> inputs_;
  std::string benchmark_;
  std::string jvm_;
  std::vector<std::string> tag_words_;
  bool replace_ = false;
  SpaceArguments spaces_;
};

const RegisterCommand<DbAdd> kDbAdd("db add", "Add the metrics of traces or XML results, as runs");

}  // namespace
}  // namespace startrail
