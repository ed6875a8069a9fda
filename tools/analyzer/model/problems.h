// Collects what is wrong with a trace, in bounded memory: a count and one example of each kind.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace startrail {

class Problems {
 public:
  // `where` makes the example, and is called only for the first of a kind.
  template <typename Where>
  void Add(const std::string& kind, const Where& where) {
    ++count_;
    Kind& entry = kinds_[kind];
    if (entry.count++ == 0) entry.example = where();
  }
  void Add(const std::string& kind) {
    Add(kind, [] { return std::string(); });
  }
  void Merge(const Problems& other) {
    for (const auto& [kind, entry] : other.kinds_) {
      kinds_.try_emplace(kind, Kind{0, entry.example}).first->second.count += entry.count;
    }
  }

  uint64_t count() const { return count_; }  // of those that were added here
  bool empty() const { return kinds_.empty(); }
  // One line for each kind. They hold names from the trace, unescaped.
  std::vector<std::string> Lines() const {
    std::vector<std::string> lines;
    for (const auto& [kind, entry] : kinds_) {
      std::string& line = lines.emplace_back(kind);
      if (!entry.example.empty()) line += ": " + entry.example;
      if (entry.count > 1) line += " (and " + std::to_string(entry.count - 1) + " more)";
    }
    return lines;
  }

 private:
  struct Kind {
    uint64_t count = 0;
    std::string example;
  };

  std::map<std::string, Kind> kinds_;
  uint64_t count_ = 0;
};

}  // namespace startrail
