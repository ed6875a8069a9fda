#include "tools/analyzer/model/program.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "tools/analyzer/model/class_archive.h"

namespace startrail {
namespace {

template <typename Id, typename Info>
const Info& FindOrUnknown(const std::unordered_map<Id, Info>& entities, Id id) {
  static const Info unknown;
  const auto found = entities.find(id);
  return found == entities.end() ? unknown : found->second;
}

}  // namespace

absl::Status Program::Apply(const Record& record) {
  const RecordType& type = *record.type;
  if (type.kind != RecordKind::kEntity && type.kind != RecordKind::kTable) return absl::OkStatus();
  const auto lock = Lock();
  if (type.kind == RecordKind::kEntity && !record.values.empty()) ApplyEntity(record);
  if (type.kind != RecordKind::kTable) return absl::OkStatus();
  if (type.name == "ClassFile") {
    AddFile(ClassId{record.Get("class_id").number}, MethodId{record.Get("first_method_id").number},
            record.Get("bytes").bytes);
  }
  if (type.name == "ClassLayout") return ApplyLayout(record);
  return type.name == "FlowTable" ? ApplyFlowTable(record) : absl::OkStatus();
}

void Program::ApplyEntity(const Record& record) {
  const uint64_t id = record.values[0].number;
  std::string name(record.Get("name").bytes);
  const std::string& type = record.type->name;
  if (type == "Method") {
    methods_[MethodId{id}] = {true, ClassId{record.Get("class_id").number}, std::move(name),
                              std::string(record.Get("descriptor").bytes),
                              record.Get("access_flags").number};
  } else if (type == "Class") {
    ClassInfo& info = classes_[ClassId{id}];
    ++class_version_;
    info.known = true;
    info.name = std::move(name);
    info.loader = record.Get("loader").number;
    info.hidden = record.Get("hidden").number != 0;
    info.library = info.hidden || record.Get("library").number != 0;
  } else if (type == "Thread") {
    const bool is_virtual = record.Get("virtual").number != 0;
    // The first thread runs most of the JVM's start-up before it has an object to bear its name.
    if (id == 1 && name.empty() && !is_virtual) name = "main";
    ThreadInfo& info = threads_[ThreadId{id}];
    if (info.known && info.name != name) info.former_names.insert(info.name);
    if (info.first_name.empty()) info.first_name = name;
    info.known = true;
    info.name = std::move(name);
    info.is_virtual = is_virtual;
  } else {
    other_entities_[type][id] = std::move(name);
  }
}

absl::Status Program::ApplyLayout(const Record& record) {
  const ObjectLayout layout{record.Get("base_size").number, record.Get("element_size").number,
                            std::max<uint64_t>(record.Get("alignment").number, 1)};
  if (!std::has_single_bit(layout.alignment)) {
    return absl::DataLossError("a class layout's alignment is not a power of two");
  }
  classes_[ClassId{record.Get("class_id").number}].layout = layout;
  return absl::OkStatus();
}

void Program::AddClass(ClassId id, ClassInfo info) {
  ++class_version_;
  classes_[id] = std::move(info);
}

void Program::AddFile(ClassId id, MethodId first_method, std::string_view bytes) {
  StoredClassFile*& stored = files_[{first_method, id}];
  if (stored == nullptr) stored = &Store(bytes);
  ClassInfo& info = classes_[id];
  if (!std::exchange(info.has_class_file, true)) info.first_method = first_method;
}

void Program::ForEachFile(
    absl::FunctionRef<void(ClassId, MethodId first, std::string_view)> visit) const {
  for (const auto& [key, stored] : files_) visit(key.second, key.first, stored->bytes);
}

void Program::UseTables(const std::shared_ptr<FlowTables>& tables) {
  if (tables_ != tables) tables_ = tables;
  first_tokens_.clear();
}

absl::Status Program::ApplyFlowTable(const Record& record) {
  const uint64_t first_token = record.Get("first_token").number;
  const bool repeated = tables_->Find(first_token) != nullptr;
  absl::Status status = tables_->Add(MethodId{record.Get("method_id").number}, first_token,
                                     record.Get("nodes").bytes);
  if (status.ok() && !repeated && first_token != 0) first_tokens_.push_back(first_token);
  return status;
}

void Program::ForgetTables(const absl::flat_hash_set<MethodId>& methods) {
  std::erase_if(first_tokens_, [&](Token first) {
    if (!methods.contains(tables()[first].method)) return false;
    tables_->Forget(first);
    return true;
  });
}

void Program::Forget(const absl::flat_hash_set<ClassId>& classes) {
  ++class_version_;
  if (archive_ == nullptr) archive_ = std::make_shared<ClassArchive>(/*recalls=*/false);
  std::deque<Program> blocks;
  absl::flat_hash_map<ClassId, Program*> block_of;
  for (const ClassId id : std::set(classes.begin(), classes.end())) {
    if (block_of.size() % ClassArchive::kClassesInBlock == 0) blocks.emplace_back();
    block_of[id] = &blocks.back();
    if (auto gone = classes_.extract(id)) blocks.back().AddClass(id, std::move(gone.mapped()));
  }
  std::erase_if(methods_, [&](const auto& entry) {
    const auto block = block_of.find(entry.second.class_id);
    if (block == block_of.end()) return false;
    block->second->AddMethod(entry.first, entry.second);
    code_.erase(entry.first);
    return true;
  });
  std::erase_if(files_, [&](const auto& entry) {
    const auto [first_method, id] = entry.first;
    const auto block = block_of.find(id);
    if (block == block_of.end()) return false;
    if (archive_->recalls()) block->second->AddFile(id, first_method, entry.second->bytes);
    return true;
  });
  for (const Program& block : blocks) archive_->Add(block);

  // In a damaged trace, a method can have code from the file of another class.
  absl::flat_hash_set<const void*> used;
  for (const auto& [key, stored] : files_) used.insert(stored);
  for (const auto& [id, code] : code_) used.insert(code == nullptr ? nullptr : code->file);
  std::erase_if(files_by_bytes_, [&](const auto& entry) {
    const StoredClassFile& stored = *entry.second;
    return !used.contains(&stored) && !(stored.file && used.contains(&*stored.file));
  });
}

bool Program::AnyBlock(absl::FunctionRef<bool(const Program&)> test, bool with_files) const {
  return test(*this) || (archive_ != nullptr && archive_->Any(test, with_files));
}

bool Program::AnyClass(absl::FunctionRef<bool(const ClassInfo&)> test) const {
  return AnyBlock([&](const Program& block) {
    return std::ranges::any_of(block.classes_, [&](auto& entry) { return test(entry.second); });
  });
}

bool Program::AnyMethod(absl::FunctionRef<bool(const ClassInfo&, const MethodInfo&)> test) const {
  return AnyBlock([&](const Program& block) {
    return std::ranges::any_of(block.methods_, [&](const auto& entry) {
      return test(block.Class(entry.second.class_id), entry.second);
    });
  });
}

std::vector<MethodId> Program::FindMethods(MethodChoice is_wanted, bool with_files) const {
  std::vector<MethodId> found;
  const auto search = [&](const Program& block) {
    for (const auto& [id, info] : block.methods_) {
      if (is_wanted(block, id)) found.push_back(id);
    }
    return false;
  };
  AnyBlock(search, with_files);
  std::ranges::sort(found);
  return found;
}

const Program* Program::Recall(ClassId id) const {
  return archive_ == nullptr || classes_.contains(id) ? nullptr : archive_->Find(id);
}

const Program* Program::Recall(MethodId id) const {
  return archive_ == nullptr || methods_.contains(id) ? nullptr : archive_->Find(id);
}

Program::StoredClassFile& Program::Store(std::string_view bytes) {
  const auto found = files_by_bytes_.find(bytes);
  if (found != files_by_bytes_.end()) return *found->second;
  auto stored = std::make_unique<StoredClassFile>();
  stored->bytes = bytes;
  const std::string_view key = stored->bytes;
  return *(files_by_bytes_[key] = std::move(stored));
}

const ThreadInfo& Program::Thread(ThreadId id) const { return FindOrUnknown(threads_, id); }

const ClassInfo& Program::Class(ClassId id) const {
  const ClassInfo& info = FindOrUnknown(classes_, id);
  const Program* const block = info.known ? nullptr : Recall(id);
  return block == nullptr ? info : block->Class(id);
}

const MethodInfo& Program::Method(MethodId id) const {
  const MethodInfo& info = FindOrUnknown(methods_, id);
  const Program* const block = info.known ? nullptr : Recall(id);
  return block == nullptr ? info : block->Method(id);
}

std::string Program::FullName(MethodId id) const {
  const MethodInfo& method = Method(id);
  return Class(method.class_id).name + "." + method.name + method.descriptor;
}

bool Program::Knows(std::string_view entity, uint64_t id) const {
  if (entity == "Class") return Class(ClassId{id}).known;
  if (entity == "Thread") return Thread(ThreadId{id}).known;
  if (entity == "Method") return Method(MethodId{id}).known;
  const auto names = other_entities_.find(entity);
  return names != other_entities_.end() && names->second.contains(id);
}

std::string Program::NameOf(std::string_view entity, uint64_t id) const {
  if (!Knows(entity, id)) return "?";
  if (entity == "Class") return Class(ClassId{id}).name;
  if (entity == "Thread") return Thread(ThreadId{id}).name;
  if (entity == "Method") return FullName(MethodId{id});
  return other_entities_.find(entity)->second.at(id);
}

const ClassFile* Program::Parse(StoredClassFile& stored) {
  if (!std::exchange(stored.parsed, true)) {
    absl::StatusOr<ClassFile> file = ParseClassFile(stored.bytes);
    if (file.ok()) stored.file = *std::move(file);
  }
  return stored.file ? &*stored.file : nullptr;
}

const ClassFile* Program::FileOf(ClassId id) const {
  if (const Program* const block = Recall(id)) return block->FileOf(id);
  const std::lock_guard lock(*parsing_);
  const auto stored = files_.find({Class(id).first_method, id});
  return stored == files_.end() ? nullptr : Parse(*stored->second);
}

uint64_t Program::InstructionsIn(ClassId id) const {
  if (const Program* const block = Recall(id)) return block->InstructionsIn(id);
  const ClassFile* file = FileOf(id);
  if (file == nullptr) return 0;
  std::unique_lock lock(*parsing_);
  std::optional<uint64_t>& known = files_.at({Class(id).first_method, id})->instructions;
  if (known) return *known;
  lock.unlock();
  uint64_t instructions = 0;
  for (const Member& method : file->methods) {
    const Attribute* attribute = file->Find(method.attributes, "Code");
    if (attribute == nullptr) continue;
    // Not through CodeOf, which would keep all the dead code in memory.
    const absl::StatusOr<Code> code = ParseCode(attribute->bytes);
    if (code.ok()) instructions += code->instructions.size();
  }
  lock.lock();
  known = instructions;
  return instructions;
}

const MethodCode* Program::CodeOf(MethodId id) const {
  if (const Program* const block = Recall(id)) return block->CodeOf(id);
  const std::lock_guard lock(*parsing_);
  const MethodCode*& code = code_[id];
  if (code == nullptr) code = ParseMethod(id);
  return code;
}

const MethodCode* Program::ParseMethod(MethodId id) const {
  const ClassId class_id = Method(id).class_id;
  auto stored = files_.upper_bound({id, ClassId{UINT64_MAX}});
  if (stored == files_.begin()) return nullptr;
  const MethodId first = std::prev(stored)->first.first;
  stored = files_.find({first, class_id});
  const ClassFile* file = stored == files_.end() ? nullptr : Parse(*stored->second);
  const uint64_t index = static_cast<uint64_t>(id) - static_cast<uint64_t>(first);
  if (file == nullptr || index >= file->methods.size()) return nullptr;
  stored->second->code.resize(file->methods.size());
  std::unique_ptr<MethodCode>& shared = stored->second->code[index];
  if (shared != nullptr) return shared.get();
  const Attribute* attribute = file->Find(file->methods[index].attributes, "Code");
  if (attribute == nullptr) return nullptr;
  absl::StatusOr<Code> code = ParseCode(attribute->bytes);
  if (!code.ok()) return nullptr;
  shared = std::make_unique<MethodCode>(MethodCode{*std::move(code), file});
  return shared.get();
}

std::span<const Instruction> Program::RunOf(Token node) const {
  const Path& path = tables()[node];
  const MethodCode* code = path.length == 0 ? nullptr : CodeOf(path.method);
  if (code == nullptr) return {};
  const int end = IndexAt(code->instructions, path.offset) + 1;
  if (end < path.length) return {};
  return std::span(code->instructions).subspan(end - path.length, path.length);
}

bool Program::Expand(Token token, std::vector<const Instruction*>& out) const {
  out.clear();
  for (Token node = token; node != 0; node = tables_->Parent(node)) {
    const std::span<const Instruction> run = RunOf(node);
    if (run.size() != tables()[node].length) return false;
    for (size_t i = run.size(); i > 0; --i) out.push_back(&run[i - 1]);
  }
  std::reverse(out.begin(), out.end());
  return true;
}

}  // namespace startrail
