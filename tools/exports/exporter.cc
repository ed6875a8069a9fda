// startrail export
#include "tools/exports/exporter.h"

#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "proto/sockets.h"
#include "tools/cli/progress.h"
#include "tools/cli/trace_argument.h"
#include "tools/exports/output_argument.h"

namespace startrail {
namespace {

constexpr uint64_t kMegabyte = 1'000'000;

class ExportCommand : public Command {
 public:
  explicit ExportCommand(std::unique_ptr<Exporter> exporter) : exporter_(std::move(exporter)) {}

  void Declare(Arguments& arguments) override {
    trace_.Declare(arguments);
    output_.Declare(arguments);
    exporter_->Declare(arguments);
    arguments.Add("--max-mb", max_megabytes_, "Refuse to write more than this; 0 for no limit");
  }

  int Run() override {
    if (const absl::Status status = exporter_->Resolve(); !status.ok()) {
      return FailUsage(std::string(status.message()));
    }
    const int code =
        output_.Open(trace_.name(), exporter_->traits().binary, OutputFile::Readers::kByUmask);
    if (code != kExitOk) return code;
    if (exporter_->traits().streams && limit() != UINT64_MAX && CanReadTwice()) {
      if (const absl::Status status = Rehearse(); !status.ok()) return FailToOpen(status);
    }
    const absl::StatusOr<std::unique_ptr<TraceReader>> reader = trace_.Open();
    return reader.ok() ? Export(**reader) : FailToOpen(reader.status());
  }

 private:
  uint64_t limit() const {
    const bool none = max_megabytes_ == 0 || max_megabytes_ > UINT64_MAX / kMegabyte;
    return none ? UINT64_MAX : max_megabytes_ * kMegabyte;
  }

  // A name that no file has may stand for the parts of a split trace.
  bool CanReadTwice() const {
    std::error_code error;
    const std::string& name = trace_.name();
    return name != "-" && !IsSocketAddress(name) && !std::filesystem::is_other(name, error);
  }

  absl::Status Rehearse() {
    ReadOptions options = InteractiveReadOptions(trace_.only());
    options.on_progress = [](uint64_t done, uint64_t total) {
      ShowProgress("sizing the export", done, total);
    };
    const absl::StatusOr<std::unique_ptr<TraceReader>> reader =
        TraceReader::Open(trace_.name(), options);
    if (!reader.ok()) return reader.status();
    ExportOutput out(nullptr, limit());
    Analysis analysis;
    const absl::Status status = exporter_->Prepare((*reader)->header().schema, analysis, out);
    if (status.ok()) analysis.Rehearse(**reader);
    return out.too_large() ? TooLarge(out) : status;
  }

  int Export(TraceReader& reader) {
    ExportOutput out(&output_.file(), limit());
    Analysis analysis;
    absl::Status status = exporter_->Prepare(reader.header().schema, analysis, out);
    if (!status.ok()) return Fail(status);
    const int code = analysis.Run(reader, [&](const TraceView& trace, const Profile& profile) {
      status = Finish(trace, profile, out);
    });
    if (code == kExitFailed) return code;
    if (status = output_.Close(status); !status.ok()) return Fail(status);
    for (const std::string& note : out.notes()) Warn(note);
    return code;
  }

  absl::Status Finish(const TraceView& trace, const Profile& profile, ExportOutput& out) {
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
  TraceArgument trace_;
  OutputArgument output_;
  uint64_t max_megabytes_ = 500;
};

const RegisterCommandGroup kExportGroup("export", "Write a trace in another tool's format");

}  // namespace

std::unique_ptr<Command> NewExportCommand(std::unique_ptr<Exporter> exporter) {
  return std::make_unique<ExportCommand>(std::move(exporter));
}

}  // namespace startrail
