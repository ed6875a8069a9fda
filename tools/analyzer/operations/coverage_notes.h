// Words what a result leaves out although the trace is sound.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/operation.h"
#include "tools/analyzer/replay.h"

namespace startrail {

// One unescaped line for unread parts, a window, sampling, each loss and untraced code.
inline std::vector<std::string> CoverageNotes(const TraceReader& reader, const Coverage& coverage) {
  std::vector<std::string> notes = coverage.unmatched;
  const ReadSummary& summary = reader.summary();
  if (summary.partial) {
    notes.push_back(absl::StrCat("this covers only parts ", summary.first_part, " to ",
                                 summary.last_part, " of the run"));
  }
  if (!coverage.window.empty()) {
    notes.push_back("this covers only the spec's window, " + DescribeWindow(coverage));
  }
  std::vector<std::string> sampled;
  for (const RecordType& type : reader.header().schema.types) {
    if (type.period > 1) sampled.push_back(absl::StrCat("one ", type.name, " in ", type.period));
  }
  if (!sampled.empty()) {
    notes.push_back("the trace is sampled: it has " + absl::StrJoin(sampled, ", "));
  }
  for (const auto& [reason, count] : coverage.lost) {
    notes.push_back(absl::StrCat("some events were lost (", reason, "); see startrail info"));
  }
  if (coverage.untraced_in_application != 0) {
    notes.emplace_back("some application code went untraced; see startrail info");
  }
  return notes;
}

}  // namespace startrail
