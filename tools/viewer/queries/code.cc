// The bytecode of a method with its counts, and its source.

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "tools/analyses/source_places.h"
#include "tools/viewer/index/names.h"
#include "tools/viewer/queries/query.h"

namespace startrail::viewer {
namespace {

// Those of this name, or of a class of this name.
std::vector<MethodId> FindMethods(const Program& program, const std::string& name) {
  const auto is_named = [&](const Program& block, MethodId id) {
    return MethodName(block, id) == name || ClassName(block, block.Method(id).class_id) == name;
  };
  // Only the name of a lambda comes from its class file.
  return program.FindMethods(is_named, /*with_files=*/WithoutLambdaTarget(name) != name);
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
  std::vector<MethodId> named = FindMethods(index.program(), name);
  int offset = -1;
  if (const size_t at = name.rfind('@');
      named.empty() && at != std::string::npos && absl::SimpleAtoi(name.substr(at + 1), &offset)) {
    named = FindMethods(index.program(), name.substr(0, at));
  }
  const auto busiest = index.profiles().Busiest(named);
  if (!busiest.ok()) return busiest.status();
  const auto& [method, counts] = *busiest;
  const MethodCode* code = index.program().CodeOf(method);
  if (code == nullptr) return absl::NotFoundError("The trace has no bytecode for " + name + ".");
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
