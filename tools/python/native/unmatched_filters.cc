// Tells Python which of a view's globs matched nothing.
#include <string>
#include <vector>

#include "absl/strings/strip.h"
#include "tools/analyzer/replay.h"
#include "tools/python/native/jobs.h"
#include "tools/walk/chosen_call.h"

namespace startrail::python {
namespace {

// A note for each glob, so that cluster.py can tell which of them matched in no part.
class UnmatchedFilters : public Operation {
 public:
  explicit UnmatchedFilters(const Filter& filter) : filter_(filter) {}

  bool AfterChunk(const Chunk& /*chunk*/) override { return false; }
  bool TakesRetired() const override { return true; }
  void Finish(const TraceView& trace, const Profile& /*profile*/,
              const Coverage& coverage) override {
    if (!coverage.read_to_end) return;
    const auto check_each = [&](const std::vector<std::string>& globs, auto alone) {
      for (const std::string& glob : globs) Note(alone(glob).Check(trace.program));
    };
    check_each(filter_.classes, [](auto& glob) { return PrintFilter{.classes = {glob}}; });
    check_each(filter_.methods, [](auto& glob) { return PrintFilter{.methods = {glob}}; });
    check_each(filter_.part.threads, [](auto& glob) { return RunPart{.threads = {glob}}; });
    check_each(filter_.part.under, [](auto& glob) { return RunPart{.under = {glob}}; });
    Note(filter_.rule.CheckSpace(trace.program, filter_.space));
    for (const std::string& prefix : filter_.rule.library_prefixes) {
      Note(SpaceRule{{prefix}}.CheckLibrary(trace.program));
    }
  }

  const std::vector<std::string>& notes() const { return notes_; }

 private:
  void Note(const absl::Status& status) {
    if (status.ok()) return;
    notes_.push_back("the filter " + std::string(absl::StripPrefix(status.message(), "--")));
  }

  const Filter& filter_;
  std::vector<std::string> notes_;
};

}  // namespace

absl::StatusOr<Coverage> ReplayFiltered(TraceReader& reader, const Filter& filter,
                                        std::vector<Operation*> operations) {
  UnmatchedFilters unmatched(filter);
  operations.push_back(&unmatched);
  RunPart part = filter.part;
  if (absl::Status status = ChooseCall(reader, part); !status.ok()) return status;
  absl::StatusOr<Coverage> coverage = Replay(reader, operations, {.part = part});
  if (!coverage.ok()) return coverage;
  if (part.call && !coverage->part.ok()) return coverage->part;
  for (const std::string& note : unmatched.notes()) coverage->unmatched.push_back(note);
  return coverage;
}

}  // namespace startrail::python
