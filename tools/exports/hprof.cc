// startrail export hprof
#include <memory>
#include <string>

#include "tools/cli/command.h"
#include "tools/cli/heap_argument.h"
#include "tools/cli/output_argument.h"
#include "tools/heap/hprof_writer.h"

namespace startrail {
namespace {

// Not an Exporter, as it replays nothing, and is as large as the heap was.
class HprofExport : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Add("TRACE", trace_, "The trace to read");
    output_.Declare(arguments);
    arguments.Add("--dump", dump_, "The number of the heap dump; default: the last");
    source_.Declare(arguments);
  }

  int Run() override {
    const int code = output_.Open({trace_}, /*binary=*/true);
    if (code != kExitOk) return code;
    return source_.Finish(output_.Close(ExportHprof(output_.file())));
  }

 private:
  absl::Status ExportHprof(OutputFile& file) {
    absl::StatusOr<HeapInput> input = source_.Open(trace_, {{dump_}});
    if (!input.ok()) return input.status();
    if (input->is_hprof()) return absl::InvalidArgumentError(trace_ + " is HPROF already");
    const absl::StatusOr<DumpInfo> info = input->Choose(dump_);
    if (!info.ok()) return info.status();
    if (!info->complete) {
      return absl::DataLossError("heap dump " + std::to_string(info->number) +
                                 " is incomplete and cannot be exported; `startrail heap` counts "
                                 "what there is of it");
    }
    const absl::StatusOr<std::unique_ptr<Dump>> dump = input->Take(*info);
    if (!dump.ok()) return dump.status();
    const uint64_t unix_millis = (input->start_unix_nanos() + info->time) / 1'000'000;
    const absl::StatusOr<uint64_t> shortened = WriteHprof(**dump, unix_millis, file);
    if (shortened.value_or(0) > 0) {
      Warn("arrays shortened to the 4 GB that HPROF allows: " + std::to_string(*shortened));
    }
    if (!info->has_values) Warn("the dump was taken without values, so all primitives are zero");
    return shortened.status();
  }

  HeapArgument source_;
  std::string trace_;
  OutputArgument output_;
  uint64_t dump_ = TraceDumps::kLast;
};

const RegisterCommand<HprofExport> kHprof("export hprof", "A heap dump, for VisualVM or MAT");

}  // namespace
}  // namespace startrail
