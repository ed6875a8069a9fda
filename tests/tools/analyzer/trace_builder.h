// Writes small traces through the format library, and replays them.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "classfile/code.h"
#include "proto/flow/words.h"
#include "proto/records/entry_codec.h"
#include "proto/trace_writer.h"
#include "tools/analyzer/replay.h"

namespace startrail {

// An opcode, an operand byte, or a method whose two-byte constant index goes here.
using CodeByte = std::variant<Opcode, int, MemberRef>;

struct MethodSketch {
  std::string name;
  uint16_t access_flags = kAccPublic;
  std::vector<CodeByte> code = {};              // the descriptor is always ()V
  std::vector<ExceptionHandler> handlers = {};  // by offset
};

struct ClassSketch {
  std::string name;
  std::vector<MethodSketch> methods = {};
  std::string super = {};
  std::vector<std::string> interfaces = {};
  bool library = false;
  uint64_t loader = 1;
  bool hidden = false;  // and so without a class file
};

struct SketchIds {
  ClassId class_id;
  MethodId first_method;
};

// Threads 1 and 2 are "main" and "worker". An instance takes 24 bytes, and an array 16 plus 2 for
// each element.
class TraceBuilder {
 public:
  static constexpr ThreadId kMain{1};
  static constexpr ThreadId kWorker{2};

  static TraceHeader HeaderFor(const std::string& spec);

  explicit TraceBuilder(TraceHeader header);

  SketchIds AddClass(const ClassSketch& sketch);
  // As a redefinition does. Gives the first of the new methods.
  MethodId AddClassFile(ClassId class_id, const ClassSketch& sketch);
  // Puts the entry and return nodes before `nodes`, and gives the token of the entry node.
  Token AddTable(MethodId method, std::vector<FlowNode> nodes);
  // Leaves tokens unused, as a late part does for the classes that are gone.
  void SkipTokens(Token count) { next_token_ += count; }

  void ReuseTokens(Token first) {
    tables_.Forget(first);
    next_token_ = first;
  }

  // Each of these writes one chunk.
  void Flow(ThreadId thread, const std::vector<uint32_t>& words);
  void Emit(ThreadId thread, RecordId id, std::initializer_list<Value> values);

  TraceWriter& writer() { return writer_; }
  const Schema& schema() const { return header_.schema; }
  const FlowTables& tables() const { return tables_; }
  TraceFooter& footer() { return footer_; }
  // Leaves the trace without its footer.
  void Cut();

  // These end the trace. It may be read many times.
  absl::StatusOr<std::unique_ptr<TraceReader>> Open();
  absl::StatusOr<Coverage> Replay(std::span<Operation* const> operations,
                                  const ReplayOptions& options = {});
  absl::StatusOr<Coverage> Replay(Operation& operation, const ReplayOptions& options = {}) {
    return Replay(std::array{&operation}, options);
  }

 private:
  TraceHeader header_;
  StringSink sink_;
  TraceWriter writer_;
  RecordEncoder encoder_;
  WordPacker packer_;
  TraceFooter footer_;
  FlowTables tables_;
  bool ended_ = false;
  uint64_t classes_ = 0;
  uint64_t methods_ = 0;
  Token next_token_ = 1;
};

}  // namespace startrail
