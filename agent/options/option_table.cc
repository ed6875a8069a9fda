#include "agent/options/option_table.h"

#include <array>
#include <string>

#include "agent/options/option_values.h"
#include "proto/control/live_address.h"

namespace startrail {
namespace {

absl::Status SetSpec(const SpecToken& value, OptionDraft& draft) {
  draft.spec = value;
  return absl::OkStatus();
}

absl::Status SetEvents(const SpecToken& value, OptionDraft& draft) {
  draft.events = value;
  return absl::OkStatus();
}

absl::Status SetDestination(const SpecToken& value, OptionDraft& draft) {
  draft.options.output.destination = value.text;
  return absl::OkStatus();
}

absl::Status SetGzip(const SpecToken& value, OptionDraft& draft) {
  using enum Compression;
  bool gzip = false;
  absl::Status status = ParseSwitch(value, gzip);
  draft.options.output.compression = gzip ? kGzip : kNone;
  return status;
}

absl::Status SetListen(const SpecToken& value, OptionDraft& draft) {
  const absl::StatusOr<std::string> address = ParseLiveAddress(value.text);
  if (!address.ok()) {
    return value.location.Error("cannot listen on " + Quote(value.text) + ": " +
                                std::string(address.status().message()));
  }
  draft.options.listen = *address;
  return absl::OkStatus();
}

constexpr std::array kOptions{
    Option{"spec", "NAME|FILE", "a preset or a spec file; default metrics", SetSpec},
    Option{"events", "A+B",
           "those events with all their fields, alone or on top of spec=", SetEvents},
    Option{"out", "PLACE", "a path, fd:N, unix:PATH or tcp:HOST:PORT; %p is the pid, %t the time",
           SetDestination},
    Option{"split", "SIZE", "write parts of about this size, such as 64k, 100m or 2g",
           [](const SpecToken& value, OptionDraft& draft) {
             return ParseSize(value, draft.options.output.split_bytes);
           }},
    Option{"keep", "N", "keep only the newest N parts",
           [](const SpecToken& value, OptionDraft& draft) {
             return ParseCount(value, draft.options.output.keep_parts);
           }},
    Option{"compress", "METHOD", "zstd (default), zstd:LEVEL, gzip or none",
           [](const SpecToken& value, OptionDraft& draft) {
             return ParseCompression(value, draft.options.output);
           }},
    Option{"drop", kSwitchValue,
           "drop events, and say so in the trace, rather than wait for a slow reader",
           [](const SpecToken& value, OptionDraft& draft) {
             return ParseSwitch(value, draft.options.output.drop_when_full);
           }},
    Option{"engine", "NAME", "probe (default), or step, which rewrites nothing and is very slow",
           [](const SpecToken& value, OptionDraft& draft) {
             return ParseEngine(value, draft.options.engine);
           }},
    Option{"heapdump", "WHEN", "start, exit, oom, signal, gc:N or gc:doubling, joined by +",
           [](const SpecToken& value, OptionDraft& draft) {
             return ParseHeapDumpTriggers(value, draft.options.heap_dump);
           }},
    Option{"heapvalues", kSwitchValue, "with no, heap dumps hold no field or array values",
           [](const SpecToken& value, OptionDraft& draft) {
             return ParseSwitch(value, draft.options.heap_dump.with_values);
           }},
    Option{"listen", "ADDRESS", "show the heap to a live viewer, at unix:PATH or tcp:PORT",
           SetListen},
    Option{"pipe", kSwitchValue, "make the FIFO that out= names, if it is not there",
           [](const SpecToken& value, OptionDraft& draft) {
             return ParseSwitch(value, draft.options.output.make_fifo);
           }},
    // Without help, as it is for `startrail run` alone.
    Option{"tracelist", "FILE", "",
           [](const SpecToken& value, OptionDraft& draft) {
             draft.options.output.trace_list = value.text;
             return absl::OkStatus();
           }},
    Option{"file", "PLACE", "the same as out=", SetDestination, "out"},
    Option{"specfile", "FILE", "the same as spec=", SetSpec, "spec"},
    Option{"gzip", kSwitchValue, "the same as compress=gzip or compress=none", SetGzip, "compress"},
    Option{"help", "", "print this text",
           [](const SpecToken& value, OptionDraft& draft) {
             return ParseSwitch(value, draft.options.help);
           }},
};

}  // namespace

std::span<const Option> OptionTable() { return kOptions; }

}  // namespace startrail
