// A thread's flow is a run of 32-bit words, none of them zero. Most name a token: a path through
// one method, which that method's flow table spells out. docs/format.md has an example.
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
// Marks a word whose other 31 bits are an operand of the token before it.
inline constexpr uint32_t kOperandBit = 1U << 31;

enum class WordKind : uint32_t {
  kPath,     // the path ran
  kCaught,   // it ran, its last instruction threw, and the method caught the exception
  kUnwound,  // the same, but the exception ended the method
  kReached,  // it ran this far; the frame's next token may repeat it as a prefix
};

constexpr uint32_t MakeWord(WordKind kind, Token token) {
  return static_cast<uint32_t>(kind) << kTokenBits | token;
}

// What follows a kPath word.
enum class Operands : uint8_t {
  kNone,
  kCallReceiver,   // the class of the receiver of the call that ends the path; 0 for null
  kEntryReceiver,  // the class of the receiver of the method just entered; 0 for none
  kInstance,       // the class of the object just allocated
  kArray,          // the class and length of the object just allocated
  kOutcome,        // 1 if the conditional branch that ends the path is taken, else 0
  kSwitchKey,      // the high and the low 16 bits of the key of the switch that ends the path
};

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
};

// Every table starts with two nodes without instructions, for the method's entry and its return.
inline constexpr Token kEntryNode = 0;
inline constexpr Token kReturnNode = 1;

// The `nodes` field of a FlowTable record.
std::string EncodeFlowNodes(std::span<const FlowNode> nodes);

struct Path : FlowNode {
  uint32_t instructions = 0;  // on the whole path
  Token first_token = 0;      // of the method's table
  MethodId method = MethodId::kNone;
};

// The flow tables of a trace, by token.
class FlowTables {
 public:
  absl::Status Add(MethodId method, uint64_t first_token, std::string_view encoded_nodes);
  // Gives back the memory of the table that starts there. Its tokens are not used again.
  void Forget(Token first_token);

  // Null if no table has the token. Valid until the next Add.
  const Path* Find(Token token) const {
    return token < size() && paths_[token].method != MethodId::kNone ? &paths_[token] : nullptr;
  }
  const Path& operator[](Token token) const { return paths_[token]; }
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
};

}  // namespace startrail
