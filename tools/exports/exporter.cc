// startrail export
#include "tools/exports/exporter.h"

#include "absl/strings/str_cat.h"
#include "tools/command/filter_check.h"
#include "tools/command/output_argument.h"
#include "tools/command/progress.h"
#include "tools/command/trace_argument.h"
#include "tools/reports/command_operation.h"

namespace startrail {
namespace {

constexpr uint64_t kMegabyte = 1'000'000;

class ExportOperation : public CommandOperation {
 public:
  explicit ExportOperation(std::unique_ptr<Exporter> exporter) : exporter_(std::move(exporter)) {}

  void Declare(Arguments& arguments) override {
    output_.Declare(arguments);
    exporter_->Declare(arguments);
    arguments.Add("--max-mb", max_megabytes_, "Refuse to write more than this; 0 for no limit");
  }

  absl::Status Resolve() override {
    absl::Status status = exporter_->Resolve();
    status.Update(output_.Resolve());
    return status;
  }

  std::vector<Need> events() const override { return exporter_->events(); }

  int Open(const std::string& trace) override {
    return output_.Open({trace}, exporter_->traits().binary);
  }

  // Whether only a pass of its own can tell its size beforehand.
  bool needs_rehearsal() const { return exporter_->traits().streams && limit() != UINT64_MAX; }

  absl::Status Rehearse(TraceReader& reader, const RunPart& part) {
    ExportOutput out(nullptr, limit());
    Analysis rehearsal;
    const absl::Status status = exporter_->Prepare(reader.header().schema, rehearsal, out);
    if (status.ok()) Replay(reader, rehearsal, {.part = part}).IgnoreError();
    return out.too_large() ? TooLarge(out) : status;
  }

  int Prepare(const Schema& schema) override {
    out_ = ExportOutput(&output_.file(), limit());
    check_ = &Use<FilterCheck>(exporter_->filter());
    const absl::Status status = exporter_->Prepare(schema, *this, out_);
    return status.ok() ? kExitOk : Fail(status);
  }

  void Finish(const TraceView& trace, const Profile& profile,
              const Coverage& /*coverage*/) override {
    written_ = Write(trace, profile, out_);
    if (out_.ok()) written_.Update(out_.refusal());
  }

  // An export that a mistyped filter emptied must not replace a good one.
  int Close() override {
    if (const int code = check_->Report(kExitOk); code != kExitOk) return code;
    if (const absl::Status status = output_.Close(written_); !status.ok()) return Fail(status);
    for (const std::string& note : out_.notes()) Warn(note);
    return kExitOk;
  }

 private:
  uint64_t limit() const {
    const bool none = max_megabytes_ == 0 || max_megabytes_ > UINT64_MAX / kMegabyte;
    return none ? UINT64_MAX : max_megabytes_ * kMegabyte;
  }

  absl::Status Write(const TraceView& trace, const Profile& profile, ExportOutput& out) {
    ShowProgress("writing");
    if (!exporter_->traits().streams) {
      ExportOutput rehearsal(nullptr, limit());
      absl::Status status = exporter_->Finish(trace, profile, rehearsal);
      if (rehearsal.too_large()) return TooLarge(rehearsal);
      if (!status.ok()) return status;
    }
    const absl::Status status =
        out.ok() ? exporter_->Finish(trace, profile, out) : absl::OkStatus();
    out.Flush();
    return out.too_large() ? TooLarge(out) : status;
  }

  absl::Status TooLarge(const ExportOutput& out) const {
    const Exporter::Traits traits = exporter_->traits();
    std::string window =
        "record less of the run, with a spec such as window { start: 1s; stop: 2s; }";
    if (traits.streams) {
      // Half of what fitted, as other threads may have more to tell about that time.
      const uint64_t from = std::min(out.earliest(), out.latest()) / 1000;
      const uint64_t to = from + std::max<uint64_t>((out.latest() / 1000 - from) / 2, 1);
      window = absl::StrCat("choose a window, such as --from ", from, "us --to ", to, "us");
    }
    return absl::ResourceExhaustedError(absl::StrCat("the export would be larger than ",
                                                     max_megabytes_, " MB: ", window, "; or use ",
                                                     traits.smaller, "; or raise --max-mb"));
  }

  std::unique_ptr<Exporter> exporter_;
  OutputArgument output_;
  uint64_t max_megabytes_ = 500;
  ExportOutput out_{nullptr, 0};
  const FilterCheck* check_ = nullptr;
  absl::Status written_;
};

class ExportCommand : public Command {
 public:
  explicit ExportCommand(std::unique_ptr<Exporter> exporter) : export_(std::move(exporter)) {}

  void Declare(Arguments& arguments) override {
    trace_.Declare(arguments);
    export_.Declare(arguments);
    DeclarePart(arguments, part_);
  }

  int Run() override {
    if (const absl::Status status = export_.Resolve(); !status.ok()) return FailUsage(status);
    if (const int code = export_.Open(trace_.name()); code != kExitOk) return code;
    if (export_.needs_rehearsal() && CanReadTwice(trace_.name())) {
      if (const absl::Status status = Rehearse(); !status.ok()) return FailToOpen(status);
    }
    const absl::StatusOr<std::unique_ptr<TraceReader>> reader = trace_.Open();
    if (!reader.ok()) return FailToOpen(reader.status());
    if (const int code = export_.Prepare((*reader)->header().schema); code != kExitOk) return code;
    const int code = ReplayAndWarn(**reader, export_, {.part = part_});
    return code == kExitFailed || export_.Close() != kExitOk ? kExitFailed : code;
  }

 private:
  absl::Status Rehearse() {
    ReadOptions options = InteractiveReadOptions(trace_.only());
    options.on_progress = [](uint64_t done, uint64_t total) {
      ShowProgress("sizing the export", done, total);
    };
    const absl::StatusOr<std::unique_ptr<TraceReader>> reader =
        TraceReader::Open(trace_.name(), options);
    return reader.ok() ? export_.Rehearse(**reader, part_) : reader.status();
  }

  ExportOperation export_;
  TraceArgument trace_;
  RunPart part_;
};

const RegisterCommandGroup kExportGroup("export", "Write a trace in another tool's format");

}  // namespace

void AddExporter(const std::string& format, const char* summary, CreateExporter create) {
  Commands()["export " + format] = {summary,
                                    [create] { return std::make_unique<ExportCommand>(create()); }};
  CommandOperation::Register("exports." + format, summary, [create](std::ostream& /*out*/) {
    return std::make_unique<ExportOperation>(create());
  });
}

}  // namespace startrail
