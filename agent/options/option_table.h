// Every agent option: its name, its line of help, and what it sets.
#pragma once

#include <vector>

#include "agent/options/options.h"
#include "spec/option.h"

namespace startrail {

// The table sets `options`. An option without a variable has a syntax of its own, which options.cc
// reads.
inline std::vector<OperationOption> OptionTable(AgentOptions& options) {
  using enum OperationOption::Kind;
  std::vector<OperationOption> table;
  const auto add = [&](const char* name, const char* placeholder, const char* help,
                       OperationOption::Kind kind = kText,
                       OperationOption::Variable variable = {}) {
    table.push_back({name, kind, "", help, {}, placeholder, variable});
  };
  OutputOptions& output = options.output;
  add("spec", "NAME|FILE", "a preset or a spec file; default metrics");
  add("events", "A+B", "those events with all their fields, alone or on top of spec=");
  add("include", "GLOB+GLOB", "trace only these classes or methods, such as com.example.*");
  add("exclude", "GLOB+GLOB", "leave these out");
  add("during", "METHOD#N",
      "trace only that call; METHOD#each for all its calls, or manual for startrail ctl");
  add("values", "METHOD+METHOD",
      "record their arguments and results, and all exceptions' messages");
  add("repeatable", "BOOL", "pin what makes the JDK's work differ from run to run", kSwitch,
      &options.spec.repeatable);
  add("out", "PLACE", "a path, fd:N, unix:PATH or tcp:HOST:PORT; %p is the pid, %t the time", kText,
      &output.destination);
  add("split", "SIZE", "write parts of about this size, such as 64k, 100m or 2g", kBytes,
      &output.split_bytes);
  add("keep", "N", "keep only the newest N parts", kCount, &output.keep_parts);
  add("compress", "METHOD", "zstd (default), zstd:LEVEL, gzip or none");
  add("drop", "BOOL", "drop events, and say so in the trace, rather than wait for a slow reader",
      kSwitch, &output.drop_when_full);
  add("engine", "NAME", "probe (default), or step, which rewrites nothing and is very slow");
  add("checked", "BOOL", "slower probes that cause no SIGSEGV, as for a run under gdb", kSwitch,
      &options.checks_limits);
  add("heapdump", "WHEN", "start, exit, oom, signal, gc:N or gc:doubling, joined by +");
  add("heapvalues", "BOOL", "with no, heap dumps hold no field or array values", kSwitch,
      &options.heap_dump.with_values);
  add("listen", "ADDRESS", "show the heap to a live viewer, at unix:PATH or tcp:PORT");
  add("pipe", "BOOL", "make the FIFO that out= names, if it is not there", kSwitch,
      &output.make_fifo);
  // Without help, as they are for `startrail run` alone.
  add("gate", "tests|calls", "", kText, &options.gate);
  add("tracelist", "FILE", "", kText, &output.trace_list);
  add("file", "PLACE", "the same as out=", kText, &output.destination);
  add("specfile", "FILE", "the same as spec=");
  add("gzip", "BOOL", "the same as compress=gzip or compress=none", kSwitch);
  add("help", "", "print this text", kSwitch, &options.help);
  return table;
}

}  // namespace startrail
