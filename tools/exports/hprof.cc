// startrail export hprof
#include <memory>
#include <string>
#include <utility>

#include "tools/command/command.h"
#include "tools/command/heap_argument.h"
#include "tools/command/output_argument.h"
#include "tools/heap/addressed_dump.h"
#include "tools/heap/hprof_writer.h"

namespace startrail {
namespace {

// Not an Exporter, as it replays nothing, and is as large as the heap was.
class HprofExport : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Add("TRACE", trace_, "The trace to read");
    output_.Declare(arguments);
    arguments.Add("--dump", dump_, "The heap dump: its number, first, middle or last");
    source_.Declare(arguments);
  }

  int Run() override {
    const absl::StatusOr<uint64_t> wanted = DumpList::ParseChoice(dump_);
    if (!wanted.ok()) return FailUsage(wanted.status());
    const int code = output_.Open({trace_}, /*binary=*/true);
    if (code != kExitOk) return code;
    return source_.Finish(output_.Close(ExportHprof(*wanted, output_.file())));
  }

 private:
  absl::Status ExportHprof(uint64_t wanted, OutputFile& file) {
    if (IsHprofFile(trace_)) return absl::InvalidArgumentError(trace_ + " is HPROF already");
    absl::StatusOr<HeapInput> input = source_.Open(trace_, {{wanted}});
    if (!input.ok()) return input.status();
    const absl::StatusOr<DumpInfo> info = input->Choose(wanted);
    if (!info.ok()) return info.status();
    if (!info->complete) {
      return absl::DataLossError("heap dump " + std::to_string(info->number) +
                                 " is incomplete and cannot be exported; `startrail heap` counts "
                                 "what there is of it");
    }
    absl::StatusOr<std::unique_ptr<Dump>> dump = input->Take(*info);
    if (dump.ok()) dump = WithIdsForHprof(*std::move(dump));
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
  std::string dump_ = "last";
};

const RegisterCommand<HprofExport> kHprof("export hprof", "A heap dump, for VisualVM or MAT");

}  // namespace
}  // namespace startrail
