#include "tools/analyzer/operations/record_format.h"

#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "proto/records/entry_codec.h"
#include "tools/analyzer/escape.h"

namespace startrail {
namespace {

// In quotes only where it would not read as one word.
std::string TextWord(std::string_view text) {
  std::string escaped = EscapeText(text);
  if (!escaped.empty() && escaped.find_first_of(" \"=,") == std::string::npos) return escaped;
  return '"' + absl::StrReplaceAll(escaped, {{"\"", "\\\""}}) + '"';
}

// The JVM names a hidden class after its address, as in C$$Lambda$1/0x0000000800c00a08.
std::string WithoutAddress(std::string name) {
  const size_t start = name.find("/0x");
  if (start == std::string::npos) return name;
  const size_t end = name.find_first_not_of("0123456789abcdef", start + 3);
  return name.erase(start, end == std::string::npos ? end : end - start);
}

class Line {
 public:
  Line(const RecordFormat& format, const Program& program, const Record& record, std::string& out)
      : format_(format), program_(program), record_(record), out_(out) {}

  void Write(ThreadId thread) {
    const RecordType& type = *record_.type;
    out_ += format_.json ? "{\"event\":" + QuoteJson(type.name) : TextWord(type.name);
    if (type.names_thread && thread != ThreadId::kNone) {
      static const Field thread_field{"env_id", FieldType::kUnsigned, FieldRole::kReference,
                                      "Thread"};
      AddReference(thread_field, thread);
    }
    for (size_t i = 0; i < type.fields.size(); ++i) {
      const bool own_id = i == 0 && type.kind == RecordKind::kEntity;
      if (format_.ids || !own_id) AddField(type.fields[i], record_.values[i]);
    }
    if (type.name == "InstructionStart") AddOpcode();
    out_ += format_.json ? "}\n" : "\n";
  }

 private:
  void Add(const std::string& key, std::string_view value) {
    out_ += format_.json ? ',' : ' ';
    out_ += Text(key);
    out_ += format_.json ? ':' : '=';
    out_ += value;
  }

  std::string Text(std::string_view text) const {
    return format_.json ? QuoteJson(text) : TextWord(text);
  }

  void AddField(const Field& field, const Value& value) {
    if (field.role == FieldRole::kTime && !format_.times) return;
    const bool is_id =
        field.role == FieldRole::kCoordinate &&
        (field.name == "object" || field.name == "task" || field.name.ends_with("_id"));
    if (is_id && !format_.ids) return;
    if (field.role == FieldRole::kReference) return AddReference(field, value);
    if (field.preformatted) {
      return Add(field.name, format_.json ? std::string(value.bytes) : EscapeText(value.bytes));
    }
    Add(field.name, Plain(field, value));
  }

  std::string Plain(const Field& field, const Value& value) const {
    switch (field.type) {
      case FieldType::kSigned:
        return std::to_string(static_cast<int64_t>(value.number));
      case FieldType::kBool:
        return value.number != 0 ? "true" : "false";
      case FieldType::kString:
        return Text(field.name == "class_name" ? Stable(std::string(value.bytes)) : value.bytes);
      case FieldType::kBytes:
        if (!format_.json) return "(" + std::to_string(value.bytes.size()) + "-bytes)";
        return '"' + absl::Base64Escape({value.bytes.data(), value.bytes.size()}) + '"';
      case FieldType::kList:
        return ListText(value.bytes);
      case FieldType::kUnsigned:
        break;
    }
    return std::to_string(value.number);
  }

  std::string Stable(std::string name) const {
    return format_.ids ? name : WithoutAddress(std::move(name));
  }

  std::string Referent(const Field& field, uint64_t id) const {
    if (id == 0) return format_.json ? "null" : "none";
    const std::string name = Text(Stable(program_.NameOf(field.entity, id)));
    return format_.json || !format_.ids ? name : std::to_string(id) + ":" + name;
  }

  void AddReference(const Field& field, const Value& value) {
    std::string names;
    if (field.type == FieldType::kList) {
      const auto append = [&](std::string* out, uint64_t id) { *out += Referent(field, id); };
      names = "[" + absl::StrJoin(UnpackList(value.bytes), ",", append) + "]";
    } else {
      names = Referent(field, value.number);
    }
    if (!format_.json) return Add(field.name, names);
    if (format_.ids) Add(field.name, Plain(field, value));
    const std::string key = NameKey(field);
    if (!record_.type->FindField(key)) Add(key, names);
  }

  void AddOpcode() {
    const MethodCode* code = program_.CodeOf(MethodId{record_.Get("method_id").number});
    if (code == nullptr || !record_.type->FindField("offset")) return;
    const int index =
        IndexAt(code->instructions, static_cast<int64_t>(record_.Get("offset").number));
    if (index >= 0) Add("opcode", Text(code->instructions[index].Mnemonic()));
  }

  const RecordFormat& format_;
  const Program& program_;
  const Record& record_;
  std::string& out_;
};

}  // namespace

std::string ListText(std::string_view packed) {
  return "[" + absl::StrJoin(UnpackList(packed), ",") + "]";
}

std::string NameKey(const Field& field) {
  const std::string& name = field.name;
  return (name.ends_with("_id") ? name.substr(0, name.size() - 3) : name) +
         (field.type == FieldType::kList ? "_names" : "_name");
}

void RecordFormat::Append(const Program& program, ThreadId thread, const Record& record,
                          std::string& out) const {
  Line(*this, program, record, out).Write(thread);
}

}  // namespace startrail
