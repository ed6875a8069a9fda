// startrail export: writes part of a trace in another tool's format.
#include <unistd.h>

#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

#include "tools/cli/command.h"
#include "tools/cli/heap_argument.h"
#include "tools/heap/hprof_writer.h"
#include "tools/heap/output_file.h"

namespace startrail {
namespace {

class Export : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.AddChoice("FORMAT", format_, {"hprof"}, "hprof: a heap dump for VisualVM or MAT");
    arguments.Add("TRACE", trace_, "The trace to read");
    arguments.Add("-o,--output", output_, "The file to write, or - for stdout");
    arguments.Add("--dump", dump_, "The number of the heap dump; default: the last");
    source_.Declare(arguments);
  }

  int Run() override {
    if (output_.empty()) return FailUsage("export needs -o FILE");
    if (output_ == "-" && isatty(STDOUT_FILENO) != 0) {
      return FailUsage("the export is binary, and stdout is a terminal");
    }
    if (std::error_code error; std::filesystem::equivalent(trace_, output_, error)) {
      return FailUsage("the export would replace the trace " + trace_);
    }
    // Opened first, so that a wrong path does not cost a trace that can be read only once.
    const absl::StatusOr<std::unique_ptr<OutputFile>> file = OutputFile::Create(output_);
    if (!file.ok()) return Fail(file.status());
    absl::Status status = ExportHprof(**file);
    if (status.ok()) status = (*file)->Commit();
    return source_.Finish(status);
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
  std::string format_;
  std::string trace_;
  std::string output_;
  uint64_t dump_ = TraceDumps::kLast;
};

const RegisterCommand<Export> kExport("export",
                                      "Write a trace's heap dump in another tool's format");

}  // namespace
}  // namespace startrail
