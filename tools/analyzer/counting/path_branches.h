// Reads from a path which way each of its conditional branches and switches went.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/analyzer/model/program.h"

namespace startrail {

struct BranchOutcome {
  uint16_t number = 0;  // among the method's conditional branches, in their order
  bool taken = false;
};

// A branch that ends a path, and whose outcome only the frame's next path shows.
struct OpenBranch {
  uint16_t number = 0;
  uint16_t target = 0;  // these two are indexes of instructions
  uint16_t next = 0;

  // Nothing if the branch does not lead to that instruction.
  std::optional<bool> TakenTo(int instruction) const {
    if (instruction != next && instruction != target) return std::nullopt;
    return instruction != next;
  }
};

struct PathBranches {
  int first_instruction = -1;  // its index; -1 without any, or without the method's code
  std::vector<BranchOutcome> outcomes;
  std::optional<OpenBranch> open;
  // By the indexes of instructions: where each branch or switch led within the path, and the one
  // that ends it, or -1.
  std::vector<std::pair<uint16_t, uint16_t>> turns;
  int last_choice = -1;
};

class BranchReader {
 public:
  explicit BranchReader(const Program& program) : program_(program) {}

  // For the path without its first `skip` instructions.
  PathBranches Read(Token token, uint32_t skip);
  // Where the choice that ends the path led, in a trace with counts by site: there, each of its
  // other ways has a node. -1 if that does not leave just one.
  int WayWithoutNode(Token token, size_t choice);
  // The number of conditional branches in the path's method.
  size_t BranchesIn(const Path& path) { return TableOf(path).branches.size(); }

  void ForgetTokens() { tables_.clear(); }

 private:
  struct Table {
    const MethodCode* code = nullptr;
    std::vector<uint16_t> branches;  // the index of each one's instruction
    std::vector<Token> only_child;   // by node; 0 for none, and kSeveral
  };
  static constexpr Token kSeveral = UINT32_MAX;

  const Table& TableOf(const Path& path);
  int FirstInstruction(const Table& table, Token node) const;

  const Program& program_;
  absl::flat_hash_map<Token, Table> tables_;  // by first token
};

}  // namespace startrail
