// The work of a report's or an export's command. It is an operation in the tree too, with the
// command's options as its own, so that one pass over a trace can give several.
#pragma once

#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/command/command.h"
#include "tools/command/trace_argument.h"
#include "tools/reports/analysis.h"

namespace startrail {

class CommandOperation : public Analysis {
 public:
  using Create = std::function<std::unique_ptr<CommandOperation>(std::ostream& out)>;

  virtual void Declare(Arguments& arguments) = 0;
  // Reads the options. A failure is wrong usage.
  virtual absl::Status Resolve() { return absl::OkStatus(); }
  // The least that a trace must have, with these options.
  virtual std::vector<Need> events() const = 0;

  // These come in this order, the last after the replay, whose exit code it takes. Each says what
  // went wrong, and gives the exit code. A pipeline does not rehearse.
  virtual int Open(const std::string& /*trace*/) { return kExitOk; }
  virtual int Rehearse(const TraceArgument& /*trace*/, const RunPart& /*part*/) { return kExitOk; }
  virtual int Prepare(const Schema& schema) = 0;
  virtual int Close(int code) = 0;

  Needs needs() const final;

  // Whether the options that it got from a pipeline make sense.
  const absl::Status& usage() const { return usage_; }

  // With "report" and "flat", makes the command `report flat` and the operation reports.flat.
  static void Register(const std::string& group, const std::string& name, const char* summary,
                       const Create& create, bool needs_graph);
  // Comes once, after static initialization: one command's choices may be the names of others.
  static void AddAllToTree();

 private:
  absl::Status usage_;
};

}  // namespace startrail
