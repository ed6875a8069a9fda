// Where the replay of one traced thread stands, and who hears of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "proto/flow/call_gate.h"
#include "tools/analyzer/model/problems.h"
#include "tools/analyzer/replay/dispatch.h"

namespace startrail {

struct ThreadReplay {
  struct Listener {
    Shard* shard = nullptr;
    uint8_t calls = 0;  // its Needs::flow_calls
  };

  // Opens its shards.
  ThreadReplay(ThreadId id, const FlowTables& tables, const Dispatch& dispatch);

  // Whether what it does now is in the chosen part of the run.
  bool InPart() const { return chosen && gate.open(); }
  // From a checkpoint, or from nothing (null) after a gap.
  void Restart(const FlowDecoder::State* state, CallGate::State new_gate);
  // Makes a thread that was left out a part from here on.
  void Choose(CallGate::State new_gate);
  // Tells the shards of the frames that they have not heard of.
  void AnnounceFrames(bool idle);
  void Close();

  const ThreadId id;
  FlowDecoder decoder;
  Problems problems;
  std::vector<std::unique_ptr<Shard>> shards;  // by operation; some are null
  std::vector<Listener> listeners;             // those that hear of the flow
  bool takes_stretches = true;                 // some listener can do without most events
  bool ordered = false;                        // some shard must be called in the trace's order
  bool ended = false;

  bool chosen = true;       // by --thread
  CallGate::State gate{0};  // always open without --under
  size_t unannounced = 0;   // the top frames, which came with a checkpoint

  // For ReplayWorkers: who has its latest chunk, and that chunk's number there.
  size_t worker = 0;
  uint64_t last_job = 0;
};

}  // namespace startrail
