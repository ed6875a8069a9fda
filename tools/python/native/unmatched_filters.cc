// Tells Python which of a view's globs matched nothing.
#include <string>
#include <vector>

#include "absl/strings/strip.h"
#include "tools/analyzer/replay.h"
#include "tools/python/native/jobs.h"

namespace startrail::python {
namespace {

// A note for each glob, so that cluster.py can tell which of them matched in no part.
class UnmatchedFilters : public Operation {
 public:
  explicit UnmatchedFilters(const Filter& filter) : filter_(filter) {}

  bool AfterChunk(const Chunk& /*chunk*/) override { return false; }
  void Finish(const TraceView& trace, const Profile& /*profile*/,
              const Coverage& coverage) override {
    if (!coverage.read_to_end) return;
    for (const auto list : {&Filter::classes, &Filter::methods}) {
      for (const std::string& glob : filter_.*list) {
        Filter one;
        one.*list = {glob};
        Note(one.Check(trace.program));
      }
    }
    for (const auto list : {&RunPart::threads, &RunPart::under}) {
      for (const std::string& glob : filter_.part.*list) {
        RunPart one;
        one.*list = {glob};
        Note(one.Check(trace.program));
      }
    }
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
  absl::StatusOr<Coverage> coverage = Replay(reader, operations, {.part = filter.part});
  if (!coverage.ok()) return coverage;
  for (const std::string& note : unmatched.notes()) coverage->unmatched.push_back(note);
  return coverage;
}

}  // namespace startrail::python
