// Writes exact counts as TSV. Rows are by name, so one name in several loaders is one row.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <utility>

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
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

 private:
  By by_;
  Space space_;
  SpaceRule rule_;
  std::ostream& out_;
};

}  // namespace startrail
