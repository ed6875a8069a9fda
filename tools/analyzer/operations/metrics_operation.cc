#include "tools/analyzer/operations/metrics_operation.h"

#include "absl/strings/str_join.h"

namespace startrail {

void MetricsOperation::Finish(const TraceView& trace, const Profile& profile,
                              const Coverage& coverage) {
  const Schema& schema = trace.header.schema;
  const ReadSummary& summary = trace.summary;
  const bool with_totals = summary.footer && !summary.partial;
  report_ = {absl::StrJoin(trace.header.command_line, " "), coverage.complete(), spaces_, {}};
  for (const Metric* metric : metrics_) report_.results.push_back({metric, {}, ""});

  for (const Space space : spaces_) {
    SpaceProfile share(trace.program, profile, rule_, space);
    if (space == Space::kWhole && with_totals) share.UseTotals(schema, summary.footer->counted);
    for (MetricResult& result : report_.results) {
      const std::string unmet =
          UnmetNeeds(schema, result.metric->needs,
                     {.by_space = space != Space::kWhole, .with_totals = with_totals});
      if (unmet.empty()) {
        result.values[space] = result.metric->compute(share);
      } else {
        result.unavailable = result.values.empty() ? unmet : "in app and lib, " + unmet;
      }
    }
  }
}

}  // namespace startrail
