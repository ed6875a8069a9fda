// startrail export pprof: a gzipped perftools.profiles.Profile, with every measure of the trace.
#include <zlib.h>

#include <array>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "tools/analyses/source_places.h"
#include "tools/analyzer/escape.h"
#include "tools/exports/tree_exporter.h"
#include "tools/exports/wire_message.h"

namespace startrail {
namespace {

// The limit is on the bytes before compression, as that is what pprof has to hold.
class GzipOutput {
 public:
  explicit GzipOutput(ExportOutput& out) : out_(out) {
    constexpr int kGzipWindow = MAX_WBITS + 16;
    if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  GzipOutput(const GzipOutput&) = delete;
  GzipOutput& operator=(const GzipOutput&) = delete;
  ~GzipOutput() { deflateEnd(&stream_); }

  void Write(std::string_view bytes, int flush = Z_NO_FLUSH) {
    out_.Charge(bytes.size());
    if (out_.is_rehearsal()) return;
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream_.avail_in = bytes.size();
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(buffer_.data());
      stream_.avail_out = buffer_.size();
      deflate(&stream_, flush);
      out_.Emit({buffer_.data(), buffer_.size() - stream_.avail_out});
    } while (stream_.avail_out == 0);
  }

 private:
  ExportOutput& out_;
  z_stream stream_{};
  std::array<char, 1U << 14> buffer_{};
};

// The fields of profile.proto. Each label is a function and a location, under its own id.
enum ProfileField : uint32_t {
  kSampleType = 1,
  kSample,
  kMapping,
  kLocation,
  kFunction,
  kStringTable,
  kTimeNanos = 9,
  kDurationNanos,
  kDefaultSampleType = 14,
};

class PprofExporter : public TreeExporter {
  Traits traits() const override { return {.binary = true, .smaller = kSmaller}; }

  void Add(const Program& program, const Profile& /*profile*/) override {
    while (sources_.size() < tree().labels().size()) {
      const Label& label = tree().labels()[sources_.size()];
      const SourcePlace place =
          label.method.empty() ? SourcePlace() : PlaceOf(program, {label.first_method, 0});
      sources_.emplace_back(place.path, place.line);
    }
  }

  void Write(const TraceView& trace, ExportOutput& out) const override {
    GzipOutput gzip(out);
    gzip.Write(Tables(trace).bytes());
    WriteSamples(gzip, out);
    gzip.Write("", Z_FINISH);
  }

  WireMessage Tables(const TraceView& trace) const {
    WireMessage profile;
    uint64_t strings = 0;
    const auto text = [&](std::string_view value) {
      profile.Bytes(kStringTable, EscapeText(value));
      return strings++;
    };
    text("");
    for (const Measure& measure : by().available()) {
      const bool has_unit = measure == kByTime || measure == kByAllocation;
      const uint64_t name = text(measure.name);
      const uint64_t unit = text(has_unit ? measure.unit : "count");
      profile.Message(kSampleType, WireMessage().Number(1, name).Number(2, unit));
      if (measure == *by()) profile.Number(kDefaultSampleType, name);
    }
    profile.Number(kTimeNanos, trace.header.start_unix_nanos);
    if (trace.summary.footer) profile.Number(kDurationNanos, trace.summary.footer->time);
    // It has its functions and files already, so that pprof looks for no binary.
    const uint64_t binary = text("java");
    profile.Message(kMapping,
                    WireMessage().Number(1, 1).Number(5, binary).Number(7, 1).Number(8, 1));

    for (Labels::Id id = 1; id < tree().labels().size(); ++id) {
      const Label& label = tree().labels()[id];
      const auto& [path, first_line] = sources_[id];
      const uint64_t name = text(label.name);
      // With the same text for both, pprof would take <init> for a C++ template, and drop it.
      const uint64_t system_name = text(label.class_name + "::" + label.method + label.descriptor);
      const uint64_t file = text(path);
      WireMessage function;
      function.Number(1, id).Number(2, name).Number(3, system_name);
      profile.Message(kFunction, function.Number(4, file).Number(5, first_line));
      WireMessage line;
      line.Number(1, id).Number(2, first_line);
      profile.Message(kLocation, WireMessage().Number(1, id).Number(2, 1).Message(4, line));
    }
    return profile;
  }

  void WriteSamples(GzipOutput& gzip, const ExportOutput& out) const {
    const ContextTree& nodes = tree().shape();
    for (uint32_t i = 0; i < nodes.size() && out.ok(); ++i) {
      std::string values;
      for (const Measure& measure : by().available())
        AppendVarint(values, measure.Of(tree().costs()[i]));
      if (!IsFrame(i) || values.find_first_not_of('\0') == std::string::npos) continue;
      std::string stack;
      for (uint32_t at = i; at != 0; at = nodes.parent(at)) AppendVarint(stack, nodes.label(at));
      gzip.Write(
          WireMessage().Message(kSample, WireMessage().Bytes(1, stack).Bytes(2, values)).bytes());
    }
  }

  std::vector<std::pair<std::string, uint32_t>> sources_;  // each label's file and first line
};

const RegisterExporter<PprofExporter> kPprof("pprof", "Call stacks with all measures, for pprof");

}  // namespace
}  // namespace startrail
