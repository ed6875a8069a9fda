// The printers. Those that are on write one after another, but for the records, which come first.
#include <memory>
#include <utility>

#include "tools/analyzer/operations/counts.h"
#include "tools/analyzer/operations/info.h"
#include "tools/analyzer/operations/metric_formats.h"
#include "tools/analyzer/operations/printer.h"
#include "tools/analyzer/pipeline/pipeline_choices.h"

namespace startrail {
namespace {

class MetricsPrinter : public MetricsOperation {
 public:
  MetricsPrinter(Assembly& assembly, const std::vector<OperationOption>& options)
      : MetricsOperation(EnabledMetrics(assembly.pipeline()), SpacesOf(assembly.pipeline().space),
                         assembly),
        out_(assembly.out()),
        writer_(MetricWriter::Create(FindOption(options, "format").value, out_)) {}

  bool AfterChunk(const Chunk& /*chunk*/) override { return out_.good(); }
  void OnInterval(const TraceView& trace, const Profile& profile,
                  const Interval& interval) override {
    writer_->WriteInterval(Compute(trace, profile, /*whole_run=*/false), interval);
    out_.flush();
  }
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override {
    MetricsOperation::Finish(trace, profile, coverage);
    writer_->Finish(report());
  }

 private:
  std::ostream& out_;
  std::unique_ptr<MetricWriter> writer_;
};

const RegisterOperation kMetricsPrinter({
    .name = "printers.metrics",
    .summary = "the metrics that are on, for each interval and for the whole run",
    .create =
        [](Assembly& assembly, const std::vector<OperationOption>& options) {
          return std::make_unique<MetricsPrinter>(assembly, options);
        },
    .options = {{"format", OperationOption::kChoice, "text", "how to write them",
                 MetricWriter::Formats()}},
    .on = true,
});

const RegisterOperation kCounts({
    .name = "printers.counts",
    .summary = "exact counts, as from startrail counts",
    .create =
        [](Assembly& assembly, const std::vector<OperationOption>& options) {
          const auto by = CountsOperation::ByNamed(FindOption(options, "by").value);
          const Pipeline& pipeline = assembly.pipeline();
          return std::make_unique<CountsOperation>(by, pipeline.space.value_or(Space::kWhole),
                                                   pipeline.rule, assembly.out());
        },
    .options = {{"by",
                 OperationOption::kChoice,
                 "instruction",
                 "what to count",
                 {"instruction", "method", "allocation"}}},
});

const RegisterOperation kInfo({
    .name = "printers.info",
    .summary = "a description of the trace, as from startrail info",
    .create =
        [](Assembly& assembly, const std::vector<OperationOption>&) {
          return std::make_unique<InfoOperation>(/*in_full=*/false, assembly.out());
        },
});

const RegisterOperation kRecords({
    .name = "printers.records",
    .summary = "the records, as from startrail print",
    .create =
        [](Assembly& assembly, const std::vector<OperationOption>& options) {
          PrintFilter filter;
          const OperationOption& event = FindOption(options, "event");
          if (!event.value.empty()) filter.events = {event.value};
          const OperationOption& limit = FindOption(options, "limit");
          if (!limit.value.empty()) filter.limit = static_cast<uint64_t>(limit.number());
          filter.space = assembly.pipeline().space.value_or(Space::kWhole);
          filter.rule = assembly.pipeline().rule;
          const RecordFormat format{.json = FindOption(options, "format").value == "jsonl"};
          return std::make_unique<Printer>(std::move(filter), format, assembly.out());
        },
    .options =
        {{"format", OperationOption::kChoice, "text", "how to write each line", {"text", "jsonl"}},
         {"event", OperationOption::kText, "", "only these record types, as a glob"},
         {"limit", OperationOption::kCount, "", "stop after this many records"}},
});

}  // namespace
}  // namespace startrail
