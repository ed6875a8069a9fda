// Options that several reports and exports take.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "proto/records/schema.h"
#include "tools/analyses/costs.h"
#include "tools/analyses/labels.h"
#include "tools/command/command.h"
#include "tools/table/table.h"

namespace startrail {

// --by
class MeasureArgument {
 public:
  // The default is the first of these that a trace has.
  explicit MeasureArgument(std::vector<Measure> choices = {kMeasures.begin(), kMeasures.end()})
      : choices_(std::move(choices)) {}

  void Declare(Arguments& arguments);
  // What a trace needs for the measure that was named, or else for calls.
  std::vector<Need> events() const;
  // Fails if the trace lacks the measure.
  absl::Status Choose(const Schema& schema, Question question = {});
  const Measure& operator*() const { return chosen_; }
  const Measure* operator->() const { return &chosen_; }
  // Those of the choices that the trace has, with the chosen one first.
  const std::vector<Measure>& available() const { return available_; }

 private:
  std::vector<Measure> choices_;
  std::string name_;
  Measure chosen_ = kByCalls;
  std::vector<Measure> available_;
};

// --merge
class MergeArgument {
 public:
  void Declare(Arguments& arguments) {
    arguments.AddChoice("--merge", name_, {"method", "class", "package"},
                        "Take all methods of a class or a package as one");
  }
  LabelKind kind() const {
    if (name_ == "method") return LabelKind::kMethod;
    return name_ == "class" ? LabelKind::kClass : LabelKind::kPackage;
  }
  LabelRule AddedTo(LabelRule rule) const {
    rule.merge = kind();
    return rule;
  }

 private:
  std::string name_ = "method";
};

// --format and -n
class TableArguments {
 public:
  void Declare(Arguments& arguments);
  bool is_text() const { return format_ == "text"; }
  uint64_t limit() const;
  void Write(const Table& table, std::ostream& out) const;

 private:
  static constexpr uint64_t kUnset = UINT64_MAX;

  std::string format_ = "text";
  uint64_t limit_ = kUnset;
};

// Reads "0.5%" as 0.005. The error names the option.
absl::Status ParsePercentage(const char* option, const std::string& text, double& share);
// Reads a time as a spec has it, such as 1.5s. An empty text leaves `nanos` as it is.
absl::Status ParseNanos(const char* option, const std::string& text, uint64_t& nanos);

// Fails if a space was chosen, and no work was `found` in it.
absl::Status CheckWorkIn(Space space, bool found);

}  // namespace startrail
