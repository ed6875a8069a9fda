#include "tests/tools/analyzer/trace_builder.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "gtest/gtest.h"
#include "spec/spec.h"

namespace startrail {
namespace {

std::string CodeAttribute(const MethodSketch& method, ConstantPool& pool) {
  std::string bytecode;
  for (const CodeByte& byte : method.code) {
    if (const auto* opcode = std::get_if<Opcode>(&byte)) {
      PutU1(bytecode, static_cast<uint8_t>(*opcode));
    } else if (const auto* member = std::get_if<MemberRef>(&byte)) {
      PutU2(bytecode, pool.AddMember(ConstantTag::kMethodRef, *member));
    } else {
      PutU1(bytecode, std::get<int>(byte));
    }
  }
  std::string out;
  PutU4(out, 0);  // max_stack and max_locals
  PutU4(out, bytecode.size());
  out += bytecode;
  PutU2(out, method.handlers.size());
  for (const ExceptionHandler& row : method.handlers) {
    for (const uint16_t number : {row.start, row.end, row.handler, row.catch_type})
      PutU2(out, number);
  }
  PutU2(out, 0);  // attributes
  return out;
}

std::string ClassBytes(const ClassSketch& sketch) {
  ClassFile file;
  ByteReader empty_pool(std::string_view("\0\1", 2));
  EXPECT_TRUE(file.pool.Read(empty_pool).ok());
  const auto add_class = [&](std::string name) {
    std::ranges::replace(name, '.', '/');
    return file.pool.AddClass(name);
  };
  file.major_version = 50;
  file.this_class = add_class(sketch.name);
  if (!sketch.super.empty()) file.super_class = add_class(sketch.super);
  for (const std::string& name : sketch.interfaces) file.interfaces.push_back(add_class(name));
  for (const MethodSketch& method : sketch.methods) {
    Member& member = file.methods.emplace_back(
        Member{method.access_flags, file.pool.AddUtf8(method.name), file.pool.AddUtf8("()V"), {}});
    if (method.code.empty()) continue;
    const std::string& code = file.kept.emplace_back(CodeAttribute(method, file.pool));
    member.attributes.push_back({file.pool.AddUtf8("Code"), code});
  }
  return WriteClassFile(file);
}

}  // namespace

TraceHeader TraceBuilder::HeaderFor(const std::string& spec) {
  const absl::StatusOr<Spec> parsed = ParseSpec(spec, "test.sj");
  EXPECT_TRUE(parsed.ok()) << parsed.status();
  TraceHeader header;
  header.engine = "probe";
  header.command_line = {"java", "App"};
  if (parsed.ok()) header.schema = parsed->schema;
  return header;
}

TraceBuilder::TraceBuilder(TraceHeader header)
    : header_(std::move(header)), writer_(sink_, header_), encoder_(header_.schema) {
  Emit(ThreadId::kNone, RecordId::kThread, {kMain, "main", false});
  Emit(ThreadId::kNone, RecordId::kThread, {kWorker, "worker", false});
}

SketchIds TraceBuilder::AddClass(const ClassSketch& sketch) {
  const SketchIds ids{ClassId{++classes_}, MethodId{methods_ + 1}};
  const bool array = sketch.name.ends_with("[]");
  Emit(ThreadId::kNone, RecordId::kClass,
       {ids.class_id, sketch.name, sketch.loader, sketch.library, sketch.hidden});
  Emit(ThreadId::kNone, RecordId::kClassLayout, {ids.class_id, array ? 16 : 20, array ? 2 : 0, 8});
  if (!array && !sketch.hidden) AddClassFile(ids.class_id, sketch);
  return ids;
}

MethodId TraceBuilder::AddClassFile(ClassId class_id, const ClassSketch& sketch) {
  const MethodId first = sketch.methods.empty() ? MethodId::kNone : MethodId{methods_ + 1};
  for (const MethodSketch& method : sketch.methods) {
    Emit(ThreadId::kNone, RecordId::kMethod,
         {++methods_, class_id, method.name, "()V", method.access_flags});
  }
  Emit(ThreadId::kNone, RecordId::kClassFile, {class_id, first, ClassBytes(sketch)});
  return first;
}

Token TraceBuilder::AddTable(MethodId method, std::vector<FlowNode> nodes) {
  nodes.insert(nodes.begin(), {{.flags = FlowNode::kEnters}, {.flags = FlowNode::kLeaves}});
  Emit(ThreadId::kNone, RecordId::kFlowTable, {method, next_token_, EncodeFlowNodes(nodes)});
  tables_.Add(method, next_token_, EncodeFlowNodes(nodes))
      .IgnoreError();  // some tests want a bad one
  return std::exchange(next_token_, next_token_ + nodes.size());
}

void TraceBuilder::Flow(ThreadId thread, const std::vector<uint32_t>& words) {
  writer_.WritePackedChunk(thread, 0, packer_.Pack(words), EntryList());
}

void TraceBuilder::Emit(ThreadId thread, RecordId id, std::initializer_list<Value> values) {
  EntryList entries;
  encoder_.Add(entries, 0, id, values);
  if (!entries.empty()) writer_.WriteChunk(thread, 0, {}, entries);
}

void TraceBuilder::Cut() {
  writer_.Flush();
  ended_ = true;
}

absl::StatusOr<std::unique_ptr<TraceReader>> TraceBuilder::Open() {
  if (!std::exchange(ended_, true)) writer_.Finish(footer_);
  const int file = memfd_create("trace", MFD_CLOEXEC);
  const std::string& bytes = sink_.bytes();
  EXPECT_EQ(pwrite(file, bytes.data(), bytes.size(), 0), static_cast<ssize_t>(bytes.size()));
  return TraceReader::OpenDescriptor(file, "test.trail");
}

absl::StatusOr<Coverage> TraceBuilder::Replay(std::span<Operation* const> operations,
                                              const ReplayOptions& options) {
  const absl::StatusOr<std::unique_ptr<TraceReader>> reader = Open();
  if (!reader.ok()) return reader.status();
  return startrail::Replay(**reader, operations, options);
}

}  // namespace startrail
