#include "tools/cli/metrics_arguments.h"

#include <algorithm>
#include <iostream>
#include <map>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "spec/diagnostics.h"
#include "tools/analyzer/operations/metric_formats.h"
#include "tools/command/trace_argument.h"
#include "tools/reports/command_operation.h"

namespace startrail {
namespace {

constexpr uint64_t kMaxJobs = 1024;

std::vector<const Metric*> MetricsOf(const std::vector<MetricChoice>& choices) {
  std::vector<const Metric*> metrics;
  metrics.reserve(choices.size());
  for (const MetricChoice& choice : choices) metrics.push_back(choice.metric);
  return metrics;
}

// Prints a line for each value; or, with a trigger, a row of them for each interval.
class BareValues : public MetricsOperation {
 public:
  BareValues(const std::vector<std::string>& names, const std::vector<MetricChoice>& choices,
             Assembly& assembly)
      : MetricsOperation(MetricsOf(choices), {kSpaces.begin(), kSpaces.end()}, assembly),
        names_(names),
        choices_(choices),
        space_(assembly.pipeline().space.value_or(Space::kWhole)),
        out_(assembly.out()) {}

  bool AfterChunk(const Chunk& /*chunk*/) override { return !failed_ && out_.good(); }

  void OnInterval(const TraceView& trace, const Profile& profile,
                  const Interval& interval) override {
    if (failed_) return;
    const std::vector<std::string> values = Values(Compute(trace, profile, /*whole_run=*/false));
    if (failed_) return;
    if (!std::exchange(has_rows_, true)) {
      out_ << "interval\tstart\tend";
      for (const std::string& name : names_) out_ << '\t' << name;
      out_ << '\n';
    }
    out_ << interval.number << '\t' << interval.start << '\t' << interval.end;
    for (const std::string& value : values) out_ << '\t' << value;
    out_ << std::endl;
  }

  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override {
    if (has_rows_ || failed_) return;
    MetricsOperation::Finish(trace, profile, coverage);
    for (const std::string& value : Values(report())) out_ << value << '\n';
  }

  bool failed() const { return failed_; }

 private:
  // None if one is unavailable.
  std::vector<std::string> Values(const MetricReport& report) {
    std::vector<std::string> values;
    for (size_t i = 0; i < choices_.size(); ++i) {
      const MetricResult& result = report.results[i];
      const auto value = result.values.find(choices_[i].space.value_or(space_));
      if (value == result.values.end()) {
        Warn(names_[i] + " is unavailable: " + result.unavailable);
        failed_ = true;
        return {};
      }
      values.push_back(ToJson(value->second));
    }
    return values;
  }

  const std::vector<std::string>& names_;
  const std::vector<MetricChoice>& choices_;
  const Space space_;
  std::ostream& out_;
  bool has_rows_ = false;
  bool failed_ = false;
};

// The reports and exports that are on.
std::map<std::string, CommandOperation*> CommandsOf(Assembly& assembly) {
  std::map<std::string, CommandOperation*> commands;
  for (const OperationType& type : assembly.pipeline().operations()) {
    if (!type.on || !type.create) continue;
    if (auto* command = dynamic_cast<CommandOperation*>(&assembly.Get(type.name))) {
      commands[type.name] = command;
    }
  }
  return commands;
}

}  // namespace

void MetricsArguments::Declare(Arguments& arguments,
                               const std::vector<std::string>& other_formats) {
  std::vector<std::string> formats = MetricWriter::Formats();
  for (const std::string& format : other_formats) {
    if (std::ranges::count(formats, format) == 0) formats.push_back(format);
  }
  arguments.AddChoice("--format", format_, formats, "How to write the result; default: text");
  arguments.Add("--metric", names_,
                "Print just the value of this metric, such as size.run.value or "
                "size.appRun.value; may be repeated");
  spaces_.Declare(arguments);
  DeclarePart(arguments, part_);
  DeclarePipeline(arguments, switches_);
  arguments.Add("-j,--jobs", jobs_,
                "The most threads that replay at once; the default is one a core");
}

bool MetricsArguments::given(bool but_for_format) const {
  return (!format_.empty() && !but_for_format) || !names_.empty() || spaces_.given() ||
         !switches_.every.empty() || !switches_.run_time.empty() || !switches_.on.empty() ||
         !switches_.off.empty() || !switches_.settings.empty();
}

absl::Status MetricsArguments::Resolve() {
  for (const std::string& name : names_) {
    choices_.push_back(FindMetric(name));
    if (const Metric* metric = choices_.back().metric) {
      switches_.on.push_back("metrics." + metric->name);
      continue;
    }
    std::vector<std::string_view> known;
    for (const auto& [known_name, metric] : Metrics()) known.push_back(known_name);
    return absl::NotFoundError("unknown metric " + Quote(name) + SuggestName(name, known));
  }
  if (!names_.empty()) {
    switches_.off.push_back("metrics");
    switches_.off.push_back("printers.metrics");
  }
  if (jobs_ > kMaxJobs)
    return absl::InvalidArgumentError(absl::StrCat("--jobs is at most ", kMaxJobs));
  pipeline_.rule = spaces_.rule();
  pipeline_.space = spaces_.given();
  pipeline_.jobs = ReplayOptions{jobs_}.Jobs();
  if (absl::Status status = pipeline_.Set("printers.metrics.format=" + format()); !status.ok()) {
    return status;
  }
  if (absl::Status status = switches_.Apply(pipeline_); !status.ok()) return status;
  for (const MetricChoice& choice : choices_) {
    if (!pipeline_.Find("metrics." + choice.metric->name)->on) {
      return absl::InvalidArgumentError(choice.metric->name +
                                        " is both asked for and switched off");
    }
  }
  Assembly assembly(pipeline_, std::cout);
  for (const auto& [name, command] : CommandsOf(assembly)) {
    if (command->usage().ok()) continue;
    return absl::InvalidArgumentError(absl::StrCat(name, ": ", command->usage().message()));
  }
  const bool prints = std::ranges::any_of(pipeline_.operations(), [](const OperationType& type) {
    return type.on && type.metric == nullptr && !type.name.starts_with("transformers.") &&
           !type.name.starts_with("triggers.");
  });
  if (prints || !names_.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError("no printer is on; see startrail operations");
}

int MetricsArguments::Report(TraceReader& reader, std::ostream& out, bool* selected_nothing,
                             Operation* beside) const {
  Assembly assembly(pipeline_, out);
  std::vector<Operation*> operations = assembly.Enabled();
  operations.push_back(beside);
  std::optional<BareValues> values;
  if (!names_.empty()) operations.push_back(&values.emplace(names_, choices_, assembly));
  const std::map<std::string, CommandOperation*> commands = CommandsOf(assembly);
  for (const auto& [name, command] : commands) {
    int code = command->Open(/*trace=*/"");
    if (code == kExitOk) code = command->Prepare(reader.header().schema);
    if (code != kExitOk) return code;
  }
  int code = ReplayAndWarn(reader, operations, {pipeline_.jobs, part_}, spaces_.filter(),
                           selected_nothing);
  if (code == kExitFailed) return code;
  for (const auto& [name, command] : commands) {
    if (command->Close(kExitOk) != kExitOk) code = kExitFailed;
  }
  return code == kExitOk && values && values->failed() ? kExitFailed : code;
}

}  // namespace startrail
