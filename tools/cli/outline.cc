#include "tools/cli/outline.h"

#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace startrail {
namespace {

struct Outliner final : Arguments {
  void Add(const char* name, bool& /*flag*/, const char* help) override { Note(name, "", help); }
  void Add(const char* name, uint64_t& /*value*/, const char* help) override {
    Note(name, "N", help);
  }
  void Add(const char* name, std::string& /*value*/, const char* help) override {
    Note(name, "TEXT", help);
  }
  void Add(const char* name, std::vector<std::string>& /*values*/, const char* help) override {
    Note(name, "TEXT", help);
    if (!outline.back().is_option()) outline.back().names.front() += "...";
  }
  void AddRest(std::vector<std::string>& /*words*/, const char* help) override {
    Note("--", "COMMAND...", help);
  }
  void AddChoice(const char* name, std::string& /*value*/, std::vector<std::string> choices,
                 const char* help) override {
    Note(name, absl::StrJoin(choices, "|"), help);
    outline.back().choices = std::move(choices);
  }

  void Note(const char* names, std::string value, const char* help) {
    outline.push_back({absl::StrSplit(names, ','), std::move(value), help});
  }

  std::vector<ArgumentOutline> outline;
};

}  // namespace

std::vector<ArgumentOutline> OutlineOf(const CommandEntry& entry) {
  Outliner outliner;
  if (entry.create != nullptr) entry.create()->Declare(outliner);
  return std::move(outliner.outline);
}

}  // namespace startrail
