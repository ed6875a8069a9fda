#include "tests/agent/instrument/listing.h"

#include <array>
#include <map>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "classfile/method_body.h"

namespace startrail {
namespace {

constexpr std::string_view kMarks = "LocalVariableTable";

std::string SimpleName(std::string_view name) {
  return std::string(name.substr(name.rfind('/') + 1));
}

std::string ConstantText(const ConstantPool& pool, uint16_t index) {
  if (pool.Tag(index) == ConstantTag::kClass) return SimpleName(pool.ClassName(index));
  const MemberRef member = pool.Member(index);
  if (member.name.empty()) return absl::StrCat("#", index);
  return absl::StrCat(SimpleName(member.owner), ".", std::string(member.name));
}

std::string OperandText(const ConstantPool& pool, const Code& code,
                        const Instruction& instruction) {
  std::vector<int> targets;
  for (const uint16_t target : instruction.targets)
    targets.push_back(code.instructions[target].offset);
  if (!targets.empty()) return absl::StrCat("-> ", absl::StrJoin(targets, " "));
  const std::string_view bytes = instruction.bytes;
  if (bytes.size() == 1) return "";
  const int last_byte = static_cast<int8_t>(bytes.back());  // NOLINT(bugprone-signed-char-misuse)
  const int last_two = static_cast<int16_t>(U2At(&bytes[bytes.size() - 2]));
  switch (instruction.opcode) {
    case Opcode::kBipush:
    case Opcode::kNewarray:
      return absl::StrCat(last_byte);
    case Opcode::kSipush:
      return absl::StrCat(last_two);
    case Opcode::kIinc:
      return absl::StrCat(instruction.index, " by ", instruction.wide ? last_two : last_byte);
    default:
      return instruction.kind() == OpcodeKind::kLoad || instruction.kind() == OpcodeKind::kStore
                 ? absl::StrCat(instruction.index)
                 : ConstantText(pool, instruction.index);
  }
}

// The original offset of each instruction, by the offset at which its copy ends.
std::map<size_t, int> MarksOf(const ClassFile& file, const Code& code) {
  constexpr size_t kEntryBytes = 10;
  const std::string_view table = file.Find(code.attributes, kMarks)->bytes;
  std::map<size_t, int> marks;
  for (size_t at = 2; at < table.size(); at += kEntryBytes) {
    marks[U2At(&table[at]) + U2At(&table[at + 2])] = U2At(&table[at + 8]);
  }
  return marks;
}

std::string Attributes(const FlowNode& node) {
  constexpr std::array kFlags = {"enters", "leaves", "calls", "unguarded", "constructor"};
  constexpr std::array kOperands = {
      "", "+receiver", "+entry-receiver", "+class", "+class,length", "+taken", "+key"};
  std::vector<std::string> words;
  for (size_t bit = 0; bit < kFlags.size(); ++bit) {
    if ((node.flags >> bit & 1) != 0) words.emplace_back(kFlags.at(bit));
  }
  if (node.operands != Operands::kNone) {
    words.emplace_back(kOperands.at(static_cast<size_t>(node.operands)));
  }
  if (node.length == 0 && node.offset != 0) words.push_back(absl::StrCat("at ", node.offset));
  return absl::StrJoin(words, " ");
}

std::string Line(std::string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  return text + "\n";
}

}  // namespace

Code CodeOf(const ClassFile& file, const Member& method) {
  return ParseCode(file.Find(method.attributes, "Code")->bytes).value();
}

void MarkInstructions(ClassFile& file, Member& method) {
  Code code = CodeOf(file, method);
  uint16_t name = 1;
  while (file.pool.Utf8(name) != kMarks) ++name;
  std::string table;
  PutU2(table, code.instructions.size());
  for (const Instruction& instruction : code.instructions) {
    // The variable's slot is the original offset.
    for (const size_t number : std::initializer_list<size_t>{
             instruction.offset, instruction.bytes.size(), name, name, instruction.offset}) {
      PutU2(table, number);
    }
  }
  std::erase_if(code.attributes, [&](const Attribute& old) { return old.name_index == name; });
  code.attributes.push_back({name, table});
  // The limits, the code and the handlers stay.
  std::string bytes(file.Find(method.attributes, "Code")
                        ->bytes.substr(0, 8 + code.bytecode.size() + 2 + 8 * code.handlers.size()));
  WriteAttributes(code.attributes, bytes);
  file.Replace(method, "Code", std::move(bytes));
}

std::string ListCode(const ClassFile& file, const Member& method) {
  const MethodBody body = AnalyzeMethod(file, method).value();
  const Code& code = body.code;
  const std::map<size_t, int> marks = MarksOf(file, code);
  std::string text = absl::StrCat("stack ", code.max_stack, ", locals ", code.max_locals, "\n");
  for (size_t i = 0; i < code.instructions.size(); ++i) {
    const Instruction& instruction = code.instructions[i];
    const auto mark = marks.find(instruction.offset + instruction.bytes.size());
    text += Line(
        absl::StrFormat("%3s %4d%c %s %s", mark == marks.end() ? "+" : absl::StrCat(mark->second),
                        instruction.offset, body.DeclaredAt(i) == nullptr ? ' ' : ':',
                        instruction.Mnemonic(), OperandText(file.pool, code, instruction)));
  }
  const auto offset = [&](size_t index) {
    return index < code.instructions.size() ? code.instructions[index].offset
                                            : code.bytecode.size();
  };
  for (const ExceptionHandler& handler : code.handlers) {
    absl::StrAppend(&text, "catch ",
                    handler.catch_type == 0 ? "any" : ConstantText(file.pool, handler.catch_type),
                    " in [", offset(handler.start), ", ", offset(handler.end), ") -> ",
                    offset(handler.handler), "\n");
  }
  return text;
}

std::string ListFlowTable(const Code& original, Token first_token,
                          std::span<const FlowNode> nodes) {
  std::vector<std::vector<int>> paths;
  std::string text;
  for (const FlowNode& node : nodes) {
    std::vector<int> path =
        node.parent == 0 ? std::vector<int>() : paths.at(paths.size() - node.parent);
    const int end = IndexAt(original.instructions, node.offset) + 1;
    for (int i = end - node.length; i < end; ++i)
      path.push_back(original.instructions.at(i).offset);
    text += Line(absl::StrFormat(
        "token %d [%s] %s%s", first_token + paths.size(), absl::StrJoin(path, " "),
        Attributes(node),
        node.implied == 0 ? "" : absl::StrCat(", implies ", first_token + node.implied)));
    paths.push_back(std::move(path));
  }
  return text;
}

}  // namespace startrail
