// Writes the probes at the edges of a frame's life: its entry, its handlers and its exits.
#pragma once

#include <cstdint>
#include <optional>

#include "agent/instrument/probe_writer.h"
#include "agent/instrument/selection.h"
#include "agent/instrument/site_probes.h"
#include "agent/instrument/task_probes.h"

namespace startrail {

class FrameProbes {
 public:
  // Whether the entry has a token of its own, instead of being implied by the first path.
  static bool RecordsEntry(const ProbeSelection& selection, const ProbeDuties& duties);

  struct Nodes {
    std::optional<Token> entry;  // empty if a later token implies it
    Token exit = kReturnNode;    // in a method without paths
  };
  // Adds to `plan` those that are not standard.
  static Nodes AddNodes(const MethodBody& body, const ProbeSelection& selection,
                        const ProbeDuties& duties, bool can_throw, PathPlan& plan);

  FrameProbes(const MethodBody& body, const ProbeSelection& selection, const ProbeDuties& duties,
              Nodes nodes, SiteProbes& sites, GraphProbes& graph, ProbeWriter& out)
      : body_(body),
        selection_(selection),
        duties_(duties),
        nodes_(nodes),
        sites_(sites),
        graph_(graph),
        out_(out) {}

  bool WatchesExits() const {
    return WatchesHandlers() || WatchesLock() || duties_.mutes || tasks_.WatchesExits();
  }
  bool WatchesHandlers() const {
    return selection_.calls || selection_.exceptions || graph_.WatchesFrame();
  }
  // C1 takes no jump to where an exception arrives, and the guard of an unlock may need one.
  bool LeadsToHandlers() const {
    return WatchesHandlers() || selection_.monitors || selection_.contended_exits;
  }

  void Enter();
  // Where the entry is in the flow, if it has a token of its own.
  std::optional<Label> entered() const { return entered_; }
  // Before an instruction that can throw.
  void NoteOffset(size_t index);
  // Around any instruction but a return.
  void Before(size_t index);
  void After(size_t index);
  // The instruction itself.
  void Copy(size_t index);
  // Leads from the exception table to the handler at this instruction.
  void Catch(size_t index);
  void Return(size_t index);
  // exception -> exception
  void Unwind();
  // After all other code.
  void Finish();

 private:
  bool WatchesLock() const;
  bool Calls(size_t index, std::string_view name) const;
  bool EntersContinuation(size_t index) const;
  void YieldOrPin(size_t index);
  void MarkVersion();
  void AnswerForProbes();
  void PushReceiverOrNull();
  void AfterWatchedEdge();
  void Leave(uint16_t offset, bool at_position);
  bool RecordsValues() const { return duties_.records_values && selection_.calls; }
  // With paths, the position tells where a frame stands.
  bool NotesOffsets() const { return selection_.exceptions && !selection_.instructions; }
  void PushOffset();
  // ..., exception -> ...
  void ReportException(Report report, uint16_t offset);
  // The same with the word that tells of it, in fewer bytes. `handler` is -1 if there is none.
  void ReportExceptionAndWord(int32_t handler);

  const MethodBody& body_;
  const ProbeSelection& selection_;
  const ProbeDuties& duties_;
  Nodes nodes_;
  SiteProbes& sites_;
  GraphProbes& graph_;
  ProbeWriter& out_;
  TaskProbes tasks_{body_, duties_.task, out_};
  uint32_t offset_local_ = 0;
  uint32_t lock_local_ = 0;
  uint32_t limit_local_ = 0;
  uint32_t locks_local_ = 0;
  std::optional<Label> entered_;
  std::optional<Label> return_guard_;
  Opcode return_opcode_ = Opcode::kReturn;
};

}  // namespace startrail
