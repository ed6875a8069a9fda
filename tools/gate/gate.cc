// startrail gate
#include "tools/gate/gate.h"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/file_descriptor.h"
#include "base/files.h"
#include "base/units.h"
#include "tools/gate/verdict_formats.h"

namespace startrail {
namespace {

// Why the runs cannot be judged, nor a baseline be made of them.
std::vector<std::string> FindFaults(const std::vector<MeasuredRun>& runs, const CallTable& sum,
                                    int code) {
  if (code == kExitDamaged) return {"a trace is cut short or damaged"};
  if (std::ranges::any_of(runs, &MeasuredRun::lacks_events))
    return {"a trace has lost events, or lacks some of its parts"};
  if (!std::ranges::all_of(runs, &MeasuredRun::is_read)) return {"a trace could not be read"};
  if (sum.rows.empty() || code != kExitOk) return {"a choice of calls or of code matched nothing"};
  if (!sum.has_bytecodes) return {"a trace has no instructions; use spec=metrics"};
  if (sum.lacks_tasks) return {"a trace does not show other threads' work; see --own-thread"};
  return {};
}

class GateCommand : public Command {
  void Declare(Arguments& arguments) override {
    arguments.Add("BASELINE", baseline_, "The file with the costs to hold to");
    arguments.Add("TRACE", traces_, "One trace in any of its forms, or those of a build's JVMs");
    arguments.Add("--only", only_, "Read just the named parts of split traces");
    gate_.Declare(arguments);
    arguments.AddChoice("--format", format_, kVerdictFormats, "How to write the verdict");
    spaces_.DeclareRule(arguments);
    DeclarePart(arguments, part_);
  }

  int Run() override {
    if (const int code = gate_.Open(baseline_, format_, traces_); code != kExitOk) return code;
    std::vector<MeasuredRun> runs =
        CallMeter{gate_.choice(), spaces_.rule(), part_, /*with_shares=*/true}.Measure(traces_,
                                                                                       only_);
    DropBystanders(runs, /*unless_damaged=*/true);
    return gate_.Judge(runs);
  }

  std::string baseline_;
  std::vector<std::string> traces_;
  bool only_ = false;
  std::string format_ = "text";
  Gate gate_;
  SpaceArguments spaces_;
  RunPart part_;
};

const RegisterCommand<GateCommand> kGate("gate", "Fail if a test costs more than in a baseline");

}  // namespace

void Gate::Declare(Arguments& arguments) {
  calls_.Declare(arguments);
  arguments.Add("--threshold", threshold_,
                "How much the bytecodes or the bytes of one call may grow, as in 0.5% or 1000");
  arguments.Add("--ignore-bytes", ignores_bytes_, "Judge by bytecodes alone");
  arguments.Add("--update", update_, "Write the baseline, and do not judge");
  report_.Declare(arguments, "Write the verdict to this file, and only as text to stdout",
                  "--report");
  arguments.Add("-n,--limit", limit_, "The most rows of the verdict, or 0 for all");
}

bool Gate::has_options() const {
  return calls_.given() || threshold_ != Gate().threshold_ || update_ || ignores_bytes_ ||
         limit_ != 0 || !report_.empty();
}

int Gate::Open(const std::string& baseline, const std::string& format,
               std::vector<std::string> traces) {
  path_ = baseline;
  format_ = format;
  const absl::StatusOr<Allowance> allowance = Allowance::Parse(threshold_);
  if (!allowance.ok()) return FailUsage(allowance.status());
  allowance_ = *allowance;
  allowance_.limits_bytes = !ignores_bytes_;
  if (path_ == "-") return FailUsage("the baseline is a file, and comes before the traces");
  if (const absl::Status status = ReadBaseline(traces); !status.ok())
    return absl::IsAlreadyExists(status) ? FailUsage(status) : Fail(status);
  traces.push_back(path_);
  if (!report_.empty() && !update_) return report_.Open(traces, /*binary=*/false);
  if (!update_) return kExitOk;
  // Unlike other outputs it holds only names and counts, and is meant for the whole team.
  auto file = OutputFile::Create(path_, OutputFile::Readers::kByUmask);
  if (!file.ok()) return Fail(file.status());
  new_baseline_ = *std::move(file);
  temporary_.emplace(new_baseline_->temporary());
  return kExitOk;
}

absl::Status Gate::ReadBaseline(const std::vector<std::string>& traces) {
  const auto refuse = [&](const std::string& why) {
    return absl::AlreadyExistsError(why + ", so --update leaves it as it is");
  };
  std::error_code error;
  if (update_ && std::filesystem::is_other(path_, error))
    return refuse(path_ + " is no plain file");
  if (update_) {
    const absl::Status status = CheckReplaceable(path_, traces);
    if (!status.ok()) return absl::AlreadyExistsError(status.message());
  }
  const absl::StatusOr<std::string> bytes = ReadFile(path_, kMaxBaselineBytes + 1);
  if (absl::IsNotFound(bytes.status())) {
    return update_ ? absl::OkStatus()
                   : absl::NotFoundError("there is no baseline " + path_ + "; --update writes one");
  }
  if (!bytes.ok()) return Explained(path_, bytes.status());
  if (bytes->size() > kMaxBaselineBytes)
    return absl::OutOfRangeError(path_ + " is over the limit of 256 MiB for a baseline");
  if (update_ && !bytes->empty() && !Baseline::IsOne(*bytes))
    return refuse(path_ + " is not a baseline");
  absl::StatusOr<Baseline> parsed = Baseline::Parse(*bytes, path_);
  if (!parsed.ok()) return update_ ? absl::OkStatus() : parsed.status();
  baseline_ = *std::move(parsed);
  return absl::OkStatus();
}

int Gate::Judge(const std::vector<MeasuredRun>& runs, bool build_failed) {
  CallTable sum;
  const int code = MergeAndWarn(runs, choice(), sum);
  std::vector<const CallTable*> tables;
  for (const MeasuredRun& run : runs) {
    if (run.is_read && run.table.has_bytecodes) tables.push_back(&run.table);
  }
  const Baseline now = Baseline::Of(tables, runs.empty() ? "" : runs.back().jvm);
  GateVerdict verdict = GateVerdict::Of(baseline_, now, allowance_);
  verdict.faults = FindFaults(runs, sum, code);
  if (build_failed) verdict.faults.emplace_back("the command failed");
  if (update_) return std::max(code, Update(now, verdict));
  if (verdict.faults.empty() && verdict.compared() == 0)
    verdict.faults.emplace_back("no row of the baseline matched a call");
  const bool grew = verdict.Count(RowVerdict::Status::kGrew) != 0;
  if (grew && !baseline_.jvm.empty() && baseline_.jvm != now.jvm)
    Warn("the baseline is of " + baseline_.jvm + ", and another JDK's code has other costs");
  if (grew && !sum.repeatable)
    Warn("without the agent option repeatable=yes, the JDK's work differs a little between runs");
  return std::max({code, Report(verdict), grew || !verdict.faults.empty() ? kExitFailed : kExitOk});
}

int Gate::Update(const Baseline& now, const GateVerdict& verdict) {
  if (!verdict.faults.empty())
    return Fail(absl::AbortedError(path_ + " was not written: " + verdict.faults.front()));
  new_baseline_->Write(now.Text());
  if (const absl::Status status = new_baseline_->Commit(); !status.ok()) return Fail(status);
  using enum RowVerdict::Status;
  std::string message = absl::StrCat("wrote ", WithSeparators(now.rows.size()),
                                     now.rows.size() == 1 ? " row to " : " rows to ", path_);
  if (!baseline_.rows.empty()) {
    absl::StrAppend(&message, ": ", verdict.Count(kGrew), " grew, ", verdict.Count(kShrank),
                    " shrank, ", verdict.Count(kNew), " new, ", verdict.Count(kMissing), " gone");
  }
  Warn(message);
  return kExitOk;
}

int Gate::Report(const GateVerdict& verdict) {
  const uint64_t limit = limit_ == 0 ? UINT64_MAX : limit_;
  std::cout << FormatVerdict(verdict, report_.empty() ? format_ : "text", limit) << std::flush;
  if (report_.empty()) return kExitOk;
  report_.file().Write(FormatVerdict(verdict, format_, limit));
  const absl::Status status = report_.Close(absl::OkStatus());
  return status.ok() ? kExitOk : Fail(status);
}

}  // namespace startrail
