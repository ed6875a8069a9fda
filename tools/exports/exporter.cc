// startrail export
#include "tools/exports/exporter.h"

#include "absl/strings/str_cat.h"
#include "tools/command/filter_check.h"
#include "tools/command/output_argument.h"
#include "tools/command/progress.h"
#include "tools/reports/command_operation.h"

namespace startrail {
namespace {

constexpr uint64_t kMegabyte = 1'000'000;

// No exporter hears of it, but through the operations that it uses.
struct Rehearsal : Analysis {
  bool TakesRetired() const override { return true; }
};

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

  // Only a pass of its own can tell beforehand the size of an export that streams.
  int Rehearse(const TraceArgument& trace, const RunPart& part) override {
    const bool may_refuse = exporter_->traits().streams && limit() != UINT64_MAX;
    if (!may_refuse || !CanReadTwice(trace.name())) return kExitOk;
    ReadOptions options = InteractiveReadOptions(trace.only());
    options.on_progress = [](uint64_t done, uint64_t total) {
      ShowProgress("sizing the export", done, total);
    };
    const auto reader = TraceReader::Open(trace.name(), options);
    if (!reader.ok()) return FailToOpen(reader.status());
    ExportOutput out(nullptr, limit());
    Rehearsal rehearsal;
    const absl::Status status = exporter_->Prepare((*reader)->header().schema, rehearsal, out);
    if (status.ok()) Replay(**reader, rehearsal, {.part = part}).IgnoreError();
    if (out.too_large()) return Fail(TooLarge(out));
    return status.ok() ? kExitOk : Fail(status);
  }

  int Prepare(const Schema& schema) override {
    out_ = ExportOutput(&output_.file(), limit());
    check_ = &Use<FilterCheck>(exporter_->filter());
    const absl::Status status = exporter_->Prepare(schema, *this, out_);
    return status.ok() ? kExitOk : Fail(status);
  }

  bool TakesRetired() const override { return exporter_->TakesRetired(); }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override {
    exporter_->OnRetire(trace, code);
  }

  void Finish(const TraceView& trace, const Profile& profile,
              const Coverage& /*coverage*/) override {
    exporter_->Add(trace.program, profile);
    written_ = Write(trace, profile, out_);
    if (out_.ok()) written_.Update(out_.refusal());
  }

  // An export that a mistyped filter emptied must not replace a good one.
  int Close(int code) override {
    if (check_->Report(kExitOk) != kExitOk) return kExitFailed;
    if (const absl::Status status = output_.Close(written_); !status.ok()) return Fail(status);
    for (const std::string& note : out_.notes()) Warn(note);
    return code;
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

const RegisterCommandGroup kExportGroup("export", "Write a trace in another tool's format");

}  // namespace

void AddExporter(const std::string& format, const char* summary, CreateExporter create,
                 bool needs_graph) {
  CommandOperation::Register(
      "export", format, summary,
      [create](std::ostream& /*out*/) { return std::make_unique<ExportOperation>(create()); },
      needs_graph);
}

}  // namespace startrail
