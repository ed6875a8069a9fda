#include "tools/analyzer/model/program_codec.h"

#include <algorithm>
#include <initializer_list>
#include <utility>
#include <vector>

#include "base/varint.h"

namespace startrail {
namespace {

void AppendNumbers(std::string& out, std::initializer_list<Value> values) {
  for (const Value& value : values) AppendVarint(out, value.number);
}

void AppendText(std::string& out, std::string_view text) {
  AppendVarint(out, text.size());
  out += text;
}

template <typename T = uint64_t>
T TakeNumber(std::string_view& in) {
  return static_cast<T>(TakeVarint(in).value_or(0));
}

std::string_view TakeText(std::string_view& in) {
  const uint64_t size = TakeNumber(in);
  const std::string_view text = in.substr(0, size);
  in.remove_prefix(text.size());
  return text;
}

}  // namespace

std::string EncodeNames(const Program& program) {
  std::string out;
  AppendVarint(out, program.classes().size());
  for (const auto& [id, info] : program.classes()) {
    AppendText(out, info.name);
    const ObjectLayout layout = info.layout.value_or(ObjectLayout{.alignment = 0});
    AppendNumbers(out,
                  {id, info.known, info.library, info.hidden, info.has_class_file, info.loader,
                   info.first_method, layout.base_size, layout.element_size, layout.alignment});
  }
  for (const auto& [id, info] : program.methods()) {
    AppendNumbers(out, {id, info.class_id, info.access_flags});
    AppendText(out, info.name);
    AppendText(out, info.descriptor);
  }
  return out;
}

void DecodeNames(std::string_view bytes, Program& program) {
  for (uint64_t left = TakeNumber(bytes); left > 0; --left) {
    ClassInfo info;
    info.name = TakeText(bytes);
    const auto id = TakeNumber<ClassId>(bytes);
    for (bool* flag : {&info.known, &info.library, &info.hidden, &info.has_class_file})
      *flag = TakeNumber<bool>(bytes);
    info.loader = TakeNumber(bytes);
    info.first_method = TakeNumber<MethodId>(bytes);
    const ObjectLayout layout{TakeNumber(bytes), TakeNumber(bytes), TakeNumber(bytes)};
    if (layout.alignment != 0) info.layout = layout;
    program.AddClass(id, std::move(info));
  }
  while (!bytes.empty()) {
    const auto id = TakeNumber<MethodId>(bytes);
    MethodInfo info;
    info.known = true;
    info.class_id = TakeNumber<ClassId>(bytes);
    info.access_flags = TakeNumber(bytes);
    info.name = TakeText(bytes);
    info.descriptor = TakeText(bytes);
    program.AddMethod(id, std::move(info));
  }
}

std::string EncodeFiles(const Program& program) {
  std::string out;
  program.ForEachFile([&](ClassId id, MethodId first_method, std::string_view bytes) {
    AppendNumbers(out, {id, first_method});
    AppendText(out, bytes);
  });
  return out;
}

void DecodeFiles(std::string_view bytes, Program& program) {
  while (!bytes.empty()) {
    const auto id = TakeNumber<ClassId>(bytes);
    const auto first_method = TakeNumber<MethodId>(bytes);
    program.AddFile(id, first_method, TakeText(bytes));
  }
}

std::string EncodeTables(const Program& program) {
  const FlowTables& tables = program.tables();
  std::vector<Token> firsts = program.first_tokens();
  std::ranges::sort(firsts);
  std::string out;
  for (const Token first : firsts) {
    const std::vector<FlowNode> nodes(&tables[first], &tables[tables.EndOf(first) - 1] + 1);
    AppendNumbers(out, {tables[first].method, first});
    AppendText(out, EncodeFlowNodes(nodes));
  }
  return out;
}

FlowTables DecodeTables(std::string_view bytes) {
  FlowTables tables;
  while (!bytes.empty()) {
    const auto method = TakeNumber<MethodId>(bytes);
    const uint64_t first = TakeNumber(bytes);
    // They were accepted before.
    tables.Add(method, first, TakeText(bytes)).IgnoreError();
  }
  return tables;
}

}  // namespace startrail
