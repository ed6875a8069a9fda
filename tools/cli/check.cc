// startrail check
#include <iostream>

#include "base/units.h"
#include "tools/analyzer/escape.h"
#include "tools/analyzer/operations/checker.h"
#include "tools/command/trace_argument.h"

namespace startrail {
namespace {

class CheckCommand : public TraceCommand {
  int Read(TraceReader& reader) override {
    Checker checker;
    const absl::StatusOr<Coverage> coverage = Replay(reader, checker);
    if (!coverage.ok()) return Fail(coverage.status());
    const Verdict& verdict = checker.verdict();
    for (const std::string& fault : verdict.faults) Warn(fault);
    for (const std::string& pattern : coverage->unmatched) Warn(pattern);
    std::cout << (verdict.faults.empty() ? "ok" : "failed") << ": checked "
              << WithSeparators(verdict.chunks) << " chunks, " << WithSeparators(verdict.words)
              << " flow words and " << WithSeparators(verdict.entries) << " entries\n";
    for (const std::string& note : verdict.notes) std::cout << "note: " << EscapeText(note) << '\n';
    return verdict.faults.empty() ? kExitOk : kExitDamaged;
  }
};

const RegisterCommand<CheckCommand> kCheckCommand("check",
                                                  "Verify a trace's checksums and invariants");

}  // namespace
}  // namespace startrail
