// The bytecode of a method with its counts, and its source.

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "tools/analyses/source_places.h"
#include "tools/viewer/index/names.h"
#include "tools/viewer/queries/query.h"

namespace startrail::viewer {
namespace {

// The method that ran most among those of this name, or of a class of this name.
MethodId FindMethod(const TraceIndex& index, const std::string& name) {
  const Program& program = index.program();
  std::pair<uint64_t, MethodId> best{0, MethodId::kNone};
  for (const MethodId id : index.methods()) {
    if (MethodName(program, id) != name &&
        ClassName(program, program.Method(id).class_id) != name) {
      continue;
    }
    const auto profile = index.profile().find(id);
    const bool ran = profile != index.profile().end();
    best = std::max(best, {ran ? profile->second.instructions + profile->second.entries : 0, id});
  }
  return best.second;
}

std::string OperandsOf(const MethodCode& code, const Instruction& instruction) {
  const ConstantPool& pool = code.file->pool;
  const OpcodeKind kind = instruction.kind();
  if (kind == OpcodeKind::kField || kind == OpcodeKind::kInvoke) {
    const MemberRef member = pool.Member(instruction.index);
    return std::string(member.owner) + "." + std::string(member.name) + ":" +
           std::string(member.descriptor);
  }
  if (!instruction.targets.empty()) {
    return absl::StrJoin(instruction.targets, ", ", [&](std::string* out, uint16_t target) {
      absl::StrAppend(out, code.instructions[target].offset);
    });
  }
  ByteReader in(instruction.bytes.substr(instruction.wide ? 2 : 1));
  const auto signed_number = [&](bool two_bytes) -> int {
    return two_bytes ? static_cast<int16_t>(in.U2()) : static_cast<int8_t>(in.U1());
  };
  switch (instruction.opcode) {
    case Opcode::kBipush:
    case Opcode::kSipush:
      return absl::StrCat(signed_number(instruction.opcode == Opcode::kSipush));
    case Opcode::kIinc:
      signed_number(instruction.wide);
      return absl::StrCat(instruction.index, ", ", signed_number(instruction.wide));
    case Opcode::kLdc:
    case Opcode::kLdcW:
    case Opcode::kLdc2W:
      return absl::StrCat("#", instruction.index);
    case Opcode::kNewarray:
      return "";
    default:
      if (instruction.bytes.size() == 1) return "";
      return kind == OpcodeKind::kAllocation || kind == OpcodeKind::kChecked
                 ? std::string(pool.ClassName(instruction.index))
                 : absl::StrCat(instruction.index);
  }
}

}  // namespace

absl::StatusOr<JsonObject> DescribeCode(const TraceIndex& index, const SourcePath& sources,
                                        const std::string& name) {
  MethodId method = FindMethod(index, name);
  int offset = -1;
  if (const size_t at = name.rfind('@'); method == MethodId::kNone && at != std::string::npos &&
                                         absl::SimpleAtoi(name.substr(at + 1), &offset)) {
    method = FindMethod(index, name.substr(0, at));
  }
  const MethodCode* code = index.program().CodeOf(method);
  if (code == nullptr) return absl::NotFoundError("The trace has no bytecode for " + name + ".");
  const auto profile = index.profile().find(method);
  const MethodProfile counts = profile == index.profile().end() ? MethodProfile() : profile->second;
  const std::vector<uint32_t> lines = LineNumbers(*code->file, *code);
  std::vector<JsonObject> instructions;
  for (const Instruction& instruction : code->instructions) {
    const size_t place = instructions.size();
    instructions.emplace_back()
        .Add("offset", instruction.offset)
        .Add("opcode", instruction.Mnemonic())
        .Add("operands", DisplayName(OperandsOf(*code, instruction)))
        .Add("line", lines[place])
        .Add("count", place < counts.counts.size() ? counts.counts[place] : 0);
  }
  JsonObject out;
  out.Add("method", MethodName(index.program(), method))
      .Add("offset", offset)
      .Add("entries", counts.entries)
      .Add("counted", !counts.counts.empty())
      .Add("instructions", instructions);
  const std::string path = SourcePathOf(*code->file);
  out.Add("file", DisplayName(path));
  if (const std::optional<std::string> text = sources.Read(path)) out.Add("source", *text);
  return out;
}

}  // namespace startrail::viewer
