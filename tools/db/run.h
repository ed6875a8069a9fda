// One run of a benchmark, as the knowledge base holds it. docs/database.md has the tables.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace startrail::db {

// Nothing stands for a ratio over zero.
using Number = std::variant<std::monostate, int64_t, double>;

struct BinShare {
  int64_t low = 0;
  std::optional<int64_t> high;  // inclusive; nothing for no bound
  std::optional<double> share;
  std::string name = {};  // if it stands for a thing, such as a thread
};

// One metric in one space. Both are plain names, so a new metric needs no new schema.
struct Measurement {
  std::string space;
  std::string metric;
  std::string unit;            // count, mean, density or share
  Number value;                // unless it has bins
  std::vector<BinShare> bins;  // in their order
};

struct RunLabel {
  int64_t id = 0;  // given by the database, and never reused
  std::string benchmark;
  std::string jvm;
  std::map<std::string, std::string> tags;  // a bare tag has an empty value
  std::string added;                        // as 2025-01-31T09:30:00Z; given by the database
  std::string source;                       // the trace or XML file
  std::string command_line;
  bool complete = true;  // false if the trace was cut short or damaged
  std::string notes;     // what the results do not cover, one line each
};

struct Run : RunLabel {
  std::vector<Measurement> measurements;
  std::map<std::string, std::string> unavailable;  // why, by metric
};

}  // namespace startrail::db
