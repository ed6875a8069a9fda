// The rows of `report each`.
#include "absl/strings/strip.h"
#include "tools/each/call_columns.h"
#include "tools/each/call_counter.h"
#include "tools/python/native/jobs.h"

namespace startrail::python {
namespace {

class CancellableCounter : public CallCounter {
 public:
  CancellableCounter(Options options, Outlet& outlet)
      : CallCounter(std::move(options)), outlet_(outlet) {}
  bool AfterChunk(const Chunk& /*chunk*/) override { return !outlet_.cancelled(); }

 private:
  Outlet& outlet_;
};

}  // namespace

absl::StatusOr<Coverage> EachJob(TraceReader& reader, Outlet& outlet, const Filter& filter,
                                 const CallChoice& choice) {
  if (absl::Status status = CheckCallStacks(reader.header().schema); !status.ok()) return status;
  CancellableCounter counter({choice, filter.rule}, outlet);
  absl::StatusOr<Coverage> coverage = ReplayFiltered(reader, filter, {&counter});
  if (!coverage.ok()) return coverage;
  const CallTable& table = counter.table();
  for (const auto* row : table.Ranked()) {
    std::vector<uint64_t>& cells = outlet.batch().cells;
    for (const auto& name : {row->label.class_name, row->label.method, row->label.descriptor})
      cells.push_back(outlet.AddText(name));
    for (const std::optional<uint64_t> figure : FiguresOf(*row, table))
      cells.push_back(figure.value_or(UINT64_MAX));
    outlet.EndRow();
  }
  for (const std::string& note : table.Notes()) coverage->unmatched.push_back(note);
  for (const auto& [pattern, sentence] : table.unmatched)
    coverage->unmatched.push_back("the filter " + std::string(absl::StripPrefix(sentence, "--")));
  return coverage;
}

}  // namespace startrail::python
