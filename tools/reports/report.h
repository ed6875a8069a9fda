// A report turns a trace into one table. Each is one file in this folder, and registers itself:
//
//   const RegisterReport<Locks> kLocks("locks", "Where threads waited for locks");
//
// That makes the command `startrail report locks`, the operation reports.locks, and a table in the
// sqlite and csv exports.
#pragma once

#include <map>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/analyses/labels.h"
#include "tools/command/command.h"
#include "tools/reports/analysis.h"
#include "tools/reports/table_builder.h"
#include "tools/table/table_writer.h"

namespace startrail {

class Report {
 public:
  static constexpr bool kNeedsGraph = false;

  virtual ~Report() = default;

  // An export does not call this, and so gets the defaults.
  virtual void Declare(Arguments& /*arguments*/) {}
  // Reads the options. A failure is wrong usage.
  virtual absl::Status Resolve() { return absl::OkStatus(); }
  // The least that a trace must have, with these options.
  virtual std::vector<Need> events() const = 0;
  // Asks for operations, or else fails because the trace lacks what they need. By default, it
  // asks for the profile, and needs all of events().
  virtual absl::Status Prepare(const Schema& schema, Analysis& analysis);
  // Whether it can do without the classes that the JVM has unloaded. Their counts then come to Add,
  // and the profile for Tabulate lacks them.
  virtual bool TakesRetired() const { return false; }
  void OnRetire(const TraceView& trace, const RetiredCode& code);
  virtual Table Tabulate(const TraceView& trace, const Profile& profile) = 0;
  virtual void WriteText(const Table& table, uint64_t limit, std::ostream& out) const {
    WriteTable(table, "text", limit, SinkFor(out));
  }

  // Comes after Tabulate. Fails if a filter matched nothing, which is not to be read as zero. By
  // default, that is a space without traced code.
  virtual absl::Status CheckFilters(const Program& program, const Table& table) const;

  // Comes before Prepare.
  void Select(Space space, SpaceRule rule) { rule_ = {LabelKind::kMethod, space, std::move(rule)}; }

 protected:
  // Sums up by name, as the ids will not last.
  virtual void Add(const Program& /*program*/, const Profile& /*profile*/) {}

  const LabelRule& rule() const { return rule_; }
  bool Selects(const Program& program, MethodId method) const {
    return rule_.spaces.Contains(rule_.space, program.ClassOf(method));
  }

 private:
  bool SelectsTracedCode(const Program& program) const;

  LabelRule rule_;
  bool selected_earlier_ = false;
};

using CreateReport = std::unique_ptr<Report> (*)();

// By name.
std::map<std::string, CreateReport>& Reports();

void AddReport(const std::string& name, const char* summary, CreateReport create, bool needs_graph);

template <typename T>
struct RegisterReport {
  RegisterReport(const char* name, const char* summary) noexcept {
    AddReport(
        name, summary, []() -> std::unique_ptr<Report> { return std::make_unique<T>(); },
        T::kNeedsGraph);
  }
};

}  // namespace startrail
