// Writes exact counts as TSV. Rows are by name, so one name in several loaders is one row.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <ostream>
#include <string>
#include <utility>

#include "absl/container/btree_map.h"
#include "tools/analyzer/model/space.h"
#include "tools/analyzer/operation.h"

namespace startrail {

class CountsOperation : public Operation {
 public:
  enum class By : uint8_t { kInstruction, kMethod, kAllocation };

  static By ByNamed(const std::string& name) {
    return name == "method"       ? By::kMethod
           : name == "allocation" ? By::kAllocation
                                  : By::kInstruction;
  }

  CountsOperation(By by, Space space, SpaceRule rule, std::ostream& out)
      : by_(by), space_(space), rule_(std::move(rule)), out_(out) {}

  Needs needs() const override;
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override {
    Add(trace.program, code.profile);
  }
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

 private:
  struct MethodRows {
    uint64_t entries = 0;
    absl::btree_map<std::pair<uint16_t, std::string>, uint64_t> instructions;  // offset and opcode
  };

  void Add(const Program& program, const Profile& profile);
  void WriteMethods() const;
  void WriteAllocations() const;

  By by_;
  Space space_;
  SpaceRule rule_;
  std::ostream& out_;
  std::map<std::array<std::string, 3>, MethodRows> methods_;  // by class, name and descriptor
  std::map<std::string, std::pair<uint64_t, uint64_t>> allocations_;  // objects and bytes
};

}  // namespace startrail
