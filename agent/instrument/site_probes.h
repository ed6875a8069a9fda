// Writes the probes that look at one instruction's operands or result. They only ever copy the
// object that an instruction works on, as NullPointerException messages say where it came from.
#pragma once

#include <span>
#include <vector>

#include "agent/core/allocation_sites.h"
#include "agent/instrument/callee_probes.h"
#include "agent/instrument/graph_probes.h"
#include "agent/instrument/probe_writer.h"
#include "agent/instrument/selection.h"

namespace startrail {

class SiteProbes {
 public:
  // Adds to `plan` the nodes that these probes need besides its paths.
  static std::vector<Token> AddNodes(const MethodBody& body, const ProbeSelection& selection,
                                     PathPlan& plan);

  // Whether a probe may report something when this call has returned.
  static bool ReportsAfterCall(const MethodBody& body, const ProbeSelection& selection,
                               size_t index);

  // `own_nodes` is what AddNodes gave.
  SiteProbes(const MethodBody& body, const ProbeSelection& selection,
             std::span<const ProbePoint> points, std::span<const Token> own_nodes,
             FindOpaqueCallee find_callee, GraphProbes& graph, ProbeWriter& out)
      : body_(body),
        selection_(selection),
        points_(points),
        own_nodes_(own_nodes),
        callees_(body, selection, find_callee, out),
        graph_(graph),
        out_(out) {}

  // The position is at the instruction. Returns are not handled here.
  void Before(size_t index, bool is_implied);
  void After(size_t index);
  // ..., monitor -> ...
  void MonitorExit(uint16_t offset, bool at_position);

 private:
  void RecordPath(size_t index, bool is_implied);
  void RecordOutcome(Opcode opcode);
  void BeforeCall(size_t index);
  void AfterCall(size_t index);
  void AfterAllocation(size_t index, Allocation allocation);
  void BeforeField(size_t index);
  void BeforeArray(const Instruction& instruction);
  void BeforeMonitorExit(size_t index);

  const MethodBody& body_;
  const ProbeSelection& selection_;
  std::span<const ProbePoint> points_;
  std::span<const Token> own_nodes_;
  CalleeProbes callees_;
  GraphProbes& graph_;
  ProbeWriter& out_;
};

}  // namespace startrail
