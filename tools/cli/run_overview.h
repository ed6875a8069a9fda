// What `run` shows on a terminal: one screen about the user's own code.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/analyses/blame_counter.h"
#include "tools/analyses/labels.h"
#include "tools/reports/analysis.h"

namespace startrail {

class RunOverview : public Analysis {
 public:
  static bool Suits(const Schema& schema) { return CheckBlame(schema).ok(); }

  explicit RunOverview(SpaceRule spaces);
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override;
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

  const std::string& text() const { return text_; }
  // Of the application, and of the library on its behalf.
  uint64_t own_bytecodes() const { return own_bytecodes_; }

 private:
  void Add(const Program& program, const Profile& profile);
  void WriteMethods();
  void WriteSites();

  const SpaceRule spaces_;
  const BlameCounter& blame_;
  Costs whole_;
  std::optional<Labels> labels_;
  std::vector<Costs> by_label_;
  std::map<std::string, Costs> by_line_;
  std::string text_;
  uint64_t own_bytecodes_ = 0;
};

}  // namespace startrail
