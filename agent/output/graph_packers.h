// Packs the logs of the object graph that their threads have left to the writer.
#pragma once

#include <cstdint>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "agent/buffers/job_queue.h"
#include "proto/graph/graph_codec.h"
#include "proto/records/entry_codec.h"

namespace startrail {

class GraphPackers {
 public:
  // Gives the chunk for a job of the kind kGraph.
  Job Pack(const Job& job, const RecordEncoder& encoder) {
    const RawGraphBlock& block = *job.graph;
    std::string packed;
    if (block.words.empty()) {
      packers_.erase(block.log);
    } else {
      std::unique_ptr<GraphPacker>& packer = packers_[block.log];
      if (packer == nullptr) packer = std::make_unique<GraphPacker>();
      packed = packer->Pack(block.words);
    }
    Job chunk{.thread = job.thread, .time = job.time};
    encoder.Add(chunk.entries, 0, RecordId::kObjectGraph,
                {block.log, block.number, block.clock, packed});
    return chunk;
  }

 private:
  absl::flat_hash_map<uint64_t, std::unique_ptr<GraphPacker>> packers_;  // by log
};

}  // namespace startrail
