// Traces the programs that the reports are tested on, and reads the results.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"
#include "tests/end_to_end/harness/output.h"

namespace startrail {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

// Traces only those classes, which is quick. Gives the trace's path.
std::string TraceOnly(const std::string& program, const std::string& classes,
                      const std::string& spec = "use metrics;", const std::string& options = "");
inline std::string TraceProfiled(int rounds = 10, const std::string& spec = "use metrics;") {
  return TraceOnly("Profiled " + std::to_string(rounds), "Profiled*", spec);
}

// Gives the path of the export.
std::string Export(const std::string& format, const std::string& trace, const Argv& options = {});

std::vector<std::string> Query(const std::string& database, const std::string& sql);

// A message as protoc prints it.
struct Decoded {
  std::string name;                                // of the field that it is in
  std::multimap<std::string, std::string> values;  // strings without their quotes
  std::vector<Decoded> messages;

  std::string Value(const std::string& field) const;
  std::vector<std::string> Values(const std::string& field) const;
  std::vector<const Decoded*> Messages(const std::string& field) const;
};

Decoded DecodePprof(const std::string& path);

struct Slice {
  std::string track;  // its name, after its thread's if it has one
  std::string stack;  // names, joined by semicolons
  uint64_t start = 0;
  uint64_t end = 0;
};

// Fails the test unless all slices end, nest, and have their names and tracks described.
std::vector<Slice> DecodePerfetto(const std::string& path);

}  // namespace startrail
