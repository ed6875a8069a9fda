// The traced program, as far as the entities and tables read so far describe it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "classfile/class_file.h"
#include "classfile/code.h"
#include "proto/container/trace.h"
#include "proto/flow/flow.h"

namespace startrail {

struct ObjectLayout {
  uint64_t base_size = 0;
  uint64_t element_size = 0;
  uint64_t alignment = 1;  // a power of two

  uint64_t SizeOf(uint32_t length) const {
    return (base_size + length * element_size + alignment - 1) & ~(alignment - 1);
  }
};

// An entity that the trace does not describe is not `known`, and is named "?".
struct ThreadInfo {
  bool known = false;
  std::string name = "?";
  bool is_virtual = false;
  std::string first_name = {};  // which a spec's scope goes by
  std::set<std::string> former_names = {};
};

struct ClassInfo {
  bool known = false;
  std::string name = "?";
  uint64_t loader = 0;
  bool library = true;
  bool hidden = false;
  std::optional<ObjectLayout> layout;
  MethodId first_method = MethodId::kNone;  // of its first class file
  bool has_class_file = false;

  // In bytes; 0 without a layout. The length of an instance is 0.
  uint64_t SizeOf(uint32_t length) const { return layout ? layout->SizeOf(length) : 0; }
};

struct MethodInfo {
  bool known = false;
  ClassId class_id = ClassId::kNone;
  std::string name = "?";
  std::string descriptor;
  uint64_t access_flags = 0;
};

struct MethodCode : Code {
  const ClassFile* file = nullptr;
};

class ClassArchive;

// References and pointers stay valid until their class is forgotten. If the archive recalls, the
// members that take an id answer for forgotten classes too, but such a reference is only for use at
// once. Class files are parsed on first use, and classes with equal bytes share theirs. Several
// threads may call the const members at once.
class Program {
 public:
  Program() = default;
  explicit Program(std::shared_ptr<ClassArchive> archive) : archive_(std::move(archive)) {}

  // Takes in an entity or a table, and ignores other records.
  absl::Status Apply(const Record& record);
  void AddClass(ClassId id, ClassInfo info);
  void AddMethod(MethodId id, MethodInfo info) { methods_[id] = std::move(info); }
  void AddFile(ClassId id, MethodId first_method, std::string_view bytes);
  // For a reader that goes back in a trace, where tokens may mean other paths. It then lists no
  // first_tokens.
  void UseTables(const std::shared_ptr<FlowTables>& tables);
  // Nobody may read meanwhile. A class is forgotten after the tables of its methods.
  void ForgetTables(const absl::flat_hash_set<MethodId>& methods);
  void Forget(const absl::flat_hash_set<ClassId>& classes);
  // For a thread that reads while another may call Apply.
  std::unique_lock<std::mutex> Lock() const { return std::unique_lock(*changing_); }

  const ThreadInfo& Thread(ThreadId id) const;
  const ClassInfo& Class(ClassId id) const;
  const MethodInfo& Method(MethodId id) const;
  const ClassInfo& ClassOf(MethodId id) const { return Class(Method(id).class_id); }
  const std::unordered_map<ClassId, ClassInfo>& classes() const { return classes_; }
  const std::unordered_map<MethodId, MethodInfo>& methods() const { return methods_; }
  const std::unordered_map<ThreadId, ThreadInfo>& threads() const { return threads_; }
  void ForEachFile(absl::FunctionRef<void(ClassId, MethodId first, std::string_view)> visit) const;
  // Null if it was given none, and has forgotten nothing.
  const std::shared_ptr<ClassArchive>& archive() const { return archive_; }
  // Whether the test holds for this program, or for any block of the classes that it has forgotten.
  bool AnyBlock(absl::FunctionRef<bool(const Program&)> test, bool with_files = false) const;
  // These ask about the forgotten ones too.
  bool AnyClass(absl::FunctionRef<bool(const ClassInfo&)> test) const;
  bool AnyMethod(absl::FunctionRef<bool(const ClassInfo&, const MethodInfo&)> test) const;
  // The choice gets the block that has the method. They come sorted.
  using MethodChoice = absl::FunctionRef<bool(const Program&, MethodId)>;
  std::vector<MethodId> FindMethods(MethodChoice is_wanted, bool with_files = false) const;
  // Changes whenever a class is described or forgotten.
  uint64_t class_version() const { return class_version_; }
  const FlowTables& tables() const { return *tables_; }
  // One for each table.
  const std::vector<Token>& first_tokens() const { return first_tokens_; }

  // a.b.C.name(I)V
  std::string FullName(MethodId id) const;
  // These take an entity of any record type.
  bool Knows(std::string_view entity, uint64_t id) const;
  std::string NameOf(std::string_view entity, uint64_t id) const;

  // Whether each token of a checkpoint is in a flow table of its method.
  bool Knows(const FlowDecoder::State& state) const { return state.IsIn(*tables_); }

  // The class as it was first loaded. These give null if the bytes are missing or malformed.
  const ClassFile* FileOf(ClassId id) const;
  const MethodCode* CodeOf(MethodId id) const;
  // In all methods of FileOf(id).
  uint64_t InstructionsIn(ClassId id) const;

  // The instructions that a node adds to its parent's path; empty if they are not in its method.
  std::span<const Instruction> RunOf(Token node) const;
  // Replaces `out` by the instructions of a whole path. False if some are not in its method.
  bool Expand(Token token, std::vector<const Instruction*>& out) const;

 private:
  struct StoredClassFile {
    std::string bytes;
    bool parsed = false;
    std::optional<ClassFile> file;
    std::optional<uint64_t> instructions;
    std::vector<std::unique_ptr<MethodCode>> code;  // by method, once asked for
  };

  void ApplyEntity(const Record& record);
  absl::Status ApplyLayout(const Record& record);
  absl::Status ApplyFlowTable(const Record& record);
  StoredClassFile& Store(std::string_view bytes);
  static const ClassFile* Parse(StoredClassFile& stored);
  const MethodCode* ParseMethod(MethodId id) const;
  // The block of the archive that has it, if this program does not.
  const Program* Recall(ClassId id) const;
  const Program* Recall(MethodId id) const;

  std::unordered_map<ThreadId, ThreadInfo> threads_;
  std::unordered_map<ClassId, ClassInfo> classes_;
  std::unordered_map<MethodId, MethodInfo> methods_;
  std::map<std::string, std::unordered_map<uint64_t, std::string>, std::less<>> other_entities_;
  std::shared_ptr<FlowTables> tables_ = std::make_shared<FlowTables>();
  std::vector<Token> first_tokens_;
  uint64_t class_version_ = 0;
  std::shared_ptr<ClassArchive> archive_;
  std::unique_ptr<std::mutex> changing_ = std::make_unique<std::mutex>();
  std::unique_ptr<std::mutex> parsing_ = std::make_unique<std::mutex>();  // guards what follows
  std::unordered_map<std::string_view, std::unique_ptr<StoredClassFile>> files_by_bytes_;
  // By first method. A class without methods may share that with the next class.
  std::map<std::pair<MethodId, ClassId>, StoredClassFile*> files_;
  mutable std::unordered_map<MethodId, const MethodCode*> code_;
};

// Those that have a flow table, or one with instructions. This tells a method that never ran from
// one whose runs the trace could not show.
inline std::set<MethodId> TracedMethods(const Program& program, bool with_instructions = false) {
  std::set<MethodId> methods;
  const FlowTables& tables = program.tables();
  for (const Token first : program.first_tokens()) {
    const Token end = tables.EndOf(first);
    for (Token token = first; token < end; ++token) {
      if (with_instructions && tables[token].length == 0) continue;
      methods.insert(methods.end(), tables[token].method);
      break;
    }
  }
  return methods;
}

// Whether each instruction starts a basic block. One more stands for the end.
inline std::vector<bool> BlockStarts(const Code& code) {
  std::vector<bool> starts(code.instructions.size() + 1);
  starts[0] = true;
  for (const ExceptionHandler& handler : code.handlers) starts[handler.handler] = true;
  for (size_t i = 0; i < code.instructions.size(); ++i) {
    const Instruction& instruction = code.instructions[i];
    for (const uint16_t target : instruction.targets) starts[target] = true;
    if (!instruction.targets.empty() || !instruction.FallsThrough()) starts[i + 1] = true;
  }
  return starts;
}

}  // namespace startrail
