// A thread's flow is mostly a run of tokens. Each names a path through one method, which that
// method's flow table spells out. docs/format.md has an example.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/sparse_array.h"
#include "proto/records/ids.h"

namespace startrail {

using Token = uint32_t;  // from 1
inline constexpr int kTokenBits = 29;
inline constexpr Token kMaxToken = (1U << kTokenBits) - 1;
// Tables arrive nearly in token order. This bounds the memory that a damaged one can claim.
inline constexpr Token kMaxTokenGap = 1U << 24;

// What the flow says about a path besides its token.
enum class Operands : uint8_t {
  kNone,
  kCallReceiver,   // the class of the receiver of the call that ends the path; 0 for null
  kEntryReceiver,  // the class of the receiver of the method just entered; 0 for none
  kInstance,       // the class of the object just allocated
  kArray,          // the class and length of the object just allocated
  kOutcome,        // 1 if the conditional branch that ends the path is taken, else 0
  kSwitchKey,      // the high and the low 16 bits of the key of the switch that ends the path
};

// A hash of a method's name and descriptor, by which a call's callee is told from code that the JVM
// runs on the way to it. 0 matches nothing.
using Selector = uint16_t;

// A node adds a straight run of instructions to its parent's path.
struct FlowNode {
  enum Flag : uint8_t {
    kEnters = 1,         // the path starts at the method's entry
    kLeaves = 2,         // it ends with a return
    kCalls = 4,          // it ends with a call, and is recorded before that call runs
    kUnguardedCall = 8,  // an exception from that call ends the method and leaves no word
    kConstructor = 16,   // the method can be the target of such a call
  };

  uint32_t parent = 0;  // how many nodes back the parent is; 0 for none
  uint16_t offset = 0;  // of the run's last instruction, or of the site if the run is empty
  uint16_t length = 0;  // instructions in the run
  uint8_t flags = 0;
  Operands operands = Operands::kNone;
  // In the entry node, the method's own. In a node that calls, that of the method which it names.
  Selector selector = 0;
  // The node whose path runs when that method has returned, and has no word; 0 for none.
  uint16_t implied = 0;

  bool enters() const { return (flags & kEnters) != 0; }
  bool returns() const { return (flags & kLeaves) != 0; }
  bool calls() const { return (flags & kCalls) != 0; }
  bool calls_unguarded() const { return (flags & kUnguardedCall) != 0; }
  bool allocates() const { return operands == Operands::kInstance || allocates_array(); }
  bool allocates_array() const { return operands == Operands::kArray; }
  // With each of these, an event of its own follows the path and tells of its last instruction.
  bool has_call_receiver() const { return operands == Operands::kCallReceiver; }
  bool has_outcome() const { return operands == Operands::kOutcome; }
  bool has_switch_key() const { return operands == Operands::kSwitchKey; }
  bool describes_last() const { return has_call_receiver() || has_outcome() || has_switch_key(); }
  bool has_entry_receiver() const { return operands == Operands::kEntryReceiver; }
};

// Every table starts with two nodes without instructions, for the method's entry and its return.
inline constexpr Token kEntryNode = 0;
inline constexpr Token kReturnNode = 1;

// The `nodes` field of a FlowTable record.
std::string EncodeFlowNodes(std::span<const FlowNode> nodes);

struct Path : FlowNode {
  Selector method_selector = 0;
  uint32_t instructions = 0;  // on the whole path
  Token first_token = 0;      // of the method's table
  MethodId method = MethodId::kNone;

  constexpr Token entry_token() const { return first_token + kEntryNode; }
  constexpr Token implied_token() const { return implied == 0 ? 0 : first_token + implied; }
};

// What the fast paths need of a Path, in a quarter of its size.
struct PathOutline {
  uint32_t method = 0;  // 0 if the path does not fit in here, and so is the decoder's alone
  uint16_t instructions = 0;
  uint8_t enters = 0;
  uint8_t returns : 1 = 0;
  uint8_t operand_words : 2 = 0;
  uint8_t allocates : 1 = 0;
  uint8_t has_call_receiver : 1 = 0;
  uint8_t has_class : 1 = 0;  // the operand is a class
};

// What they need besides, in a flow that implies paths.
struct PathLinks {
  Token implied = 0;
  Selector callee = 0;  // 0 unless a path is implied
  Selector method = 0;
};

// The flow tables of a trace, by token.
class FlowTables {
 public:
  absl::Status Add(MethodId method, uint64_t first_token, std::string_view encoded_nodes);
  // Gives back the memory of the table that starts there. Another may then have its tokens.
  void Forget(Token first_token);

  // Null if no table has the token. Valid until the next Add.
  const Path* Find(Token token) const {
    return token < size() && paths_[token].method != MethodId::kNone ? &paths_[token] : nullptr;
  }
  const Path& operator[](Token token) const { return paths_[token]; }
  const PathOutline& Outline(Token token) const { return outlines_[token]; }
  const PathLinks& Links(Token token) const { return links_[token]; }
  // Whether any table so far has an implied path.
  bool implies_paths() const { return implies_paths_; }
  // False for a method's entry and return nodes, whose offsets mean nothing.
  bool HasOffset(Token token) const { return token > paths_[token].first_token + kReturnNode; }
  Token Parent(Token token) const {
    return paths_[token].parent == 0 ? 0 : token - paths_[token].parent;
  }
  // One more than the last token of the table that starts there.
  Token EndOf(Token first_token) const;
  // Whether `prefix` is `token` or one of its ancestors.
  bool StartsWith(Token token, Token prefix) const {
    while (token > prefix) token = Parent(token);
    return token == prefix;
  }
  // One more than the highest token.
  size_t size() const { return paths_.size(); }

 private:
  SparseArray<Path> paths_;
  SparseArray<PathOutline> outlines_;
  SparseArray<PathLinks> links_;
  bool implies_paths_ = false;
};

}  // namespace startrail
