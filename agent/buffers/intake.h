// What the recorder and all thread logs share on their way to the writer.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "agent/buffers/buffer_budget.h"
#include "agent/buffers/counter_tables.h"
#include "agent/buffers/graph_stage.h"
#include "agent/buffers/job_queue.h"
#include "agent/buffers/memory_meter.h"
#include "agent/buffers/range_pool.h"
#include "agent/buffers/retired.h"
#include "agent/buffers/rings.h"
#include "proto/flow/flow.h"
#include "proto/flow/word_packer.h"
#include "proto/graph/graph_words.h"
#include "proto/records/entry_codec.h"
#include "proto/records/schema.h"

namespace startrail {

class Intake {
 public:
  // Unless it `counts` them, counted events go on to the writer, as records without fields.
  // Allocations that are counted by site always go on, with all their fields.
  Intake(Schema schema, bool counts);

  uint64_t Now() const;
  // The trace's time for a result of System.nanoTime, which reads the same clock.
  uint64_t TimeAt(uint64_t nano_time) const {
    return nano_time - std::chrono::nanoseconds(start_.time_since_epoch()).count();
  }
  // Whether the record is to be written. If not, it has been counted, or reported as too large.
  bool Admit(RecordId id, std::span<const Value> values, uint64_t count = 1);
  // For a record that was admitted. May wait for the writer.
  void EmitGlobal(RecordId id, std::span<const Value> values);
  // Queues what the table has gained, and gives its place in the queue; 0 if there is nothing.
  uint64_t QueueCounters(ThreadId thread, uint64_t* table);
  // How many records of each counted event have come.
  std::map<std::string, uint64_t> Totals() const;

  const Schema& schema() const { return schema_; }
  const RecordEncoder& encoder() const { return encoder_; }
  MemoryMeter& meter() { return meter_; }
  BufferBudget& budget() { return budget_; }
  Rings& rings() { return rings_; }
  CounterTables& counters() { return counters_; }
  GraphCounters& graph_counters() { return graph_counters_; }
  WordPacker& packer() { return packer_; }
  JobQueue& queue() { return queue_; }
  Retirements& retirements() { return retirements_; }
  RangePool& tokens() { return tokens_; }
  RangePool& graph_sites() { return graph_sites_; }

 private:
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Schema schema_;
  const RecordEncoder encoder_{schema_};
  std::vector<std::atomic<uint64_t>> counts_;  // by RecordId
  MemoryMeter meter_;
  BufferBudget budget_{meter_};
  Rings rings_;
  CounterTables counters_;
  GraphCounters graph_counters_;
  WordPacker packer_;
  JobQueue queue_{meter_};
  Retirements retirements_;
  // The first tokens serve once, as their counters remember the class that they allocate.
  RangePool tokens_{1, kMaxToken, CounterTables::kTokens};
  RangePool graph_sites_{kFirstCodeSite, kGraphSiteLimit - 1, kFirstCodeSite};
};

}  // namespace startrail
