#include "tools/analyzer/tally.h"

#include <deque>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "tools/analyzer/field_reader.h"
#include "tools/analyzer/needs.h"

namespace startrail {
namespace {

constexpr int kThreadKeyShift = 32;  // operands hold class ids of 31 bits

// The event whose plain records count as entries.
std::string_view EntryEvent(const Schema& schema) {
  const RecordType* entry = schema.Find("MethodEntry");
  return entry != nullptr && entry->period > 1 ? "MethodEntry" : "MethodEntry2";
}

// An event that happens at a site.
struct SiteEvent {
  SiteEvent(const Schema& schema, std::string_view name)
      : type(schema.Find(name)),
        method(type, "method_id"),
        offset(type, "offset"),
        class_id(type, "class_id"),
        size(type, "size") {}

  // Then its records are all that counts, whatever the flow implies.
  bool sampled() const { return type != nullptr && type->period > 1; }

  Site SiteOf(const Record& record, MethodId top) const {
    return {method.Read(record, top), offset.Read(record)};
  }

  const RecordType* type;
  FieldReader method;
  FieldReader offset;
  FieldReader class_id;
  FieldReader size;
};

}  // namespace

// What only the slow paths use.
struct Tally::Indexes {
  explicit Indexes(const Schema& schema)
      : allocation(schema, "ObjectAlloc"),
        contention(schema, "MonitorContendedEnter"),
        class_load(schema, "ClassLoad"),
        entry(schema, EntryEvent(schema)),
        instruction(schema, "InstructionStart"),
        entries_are_samples(entry.sampled() && !IsRecorded(schema, "MethodEntry")) {}

  SiteEvent allocation;
  SiteEvent contention;
  SiteEvent class_load;
  SiteEvent entry;
  SiteEvent instruction;

  absl::flat_hash_map<std::tuple<MethodId, uint16_t, bool>, uint32_t> site_numbers;
  std::deque<Change> changes;
  absl::flat_hash_map<std::tuple<uint32_t, ClassId, ClassId>, Change*> change_index;
  std::deque<AllocationProfile> allocations;
  absl::flat_hash_map<std::tuple<MethodId, uint64_t, ClassId>, AllocationProfile*> allocation_index;
  absl::flat_hash_map<std::pair<uint32_t, ClassId>, SiteCache> allocation_caches;

  absl::flat_hash_map<ThreadId, uint64_t> thread_keys;
  uint64_t threads_seen = 0;
  // By thread key and site: a living thread's last call there, once another thread has called.
  absl::flat_hash_map<uint64_t, absl::flat_hash_map<uint32_t, Change*>> last_calls;

  absl::flat_hash_map<MethodId, uint64_t> entry_records;
  bool entries_are_samples;
  AllocationProfile unsampled_allocations;  // takes what the flow implies, and is never read
  Profile from_records;
};

Tally::Tally(const Schema& schema, const Program& program, Problems& problems)
    : program_(program),
      problems_(problems),
      sites_(1),
      indexes_(std::make_unique<Indexes>(schema)) {}

Tally::~Tally() = default;

void Tally::SwitchTo(ThreadId thread) {
  tokens_.resize(program_.tables().size());
  uint64_t& key = indexes_->thread_keys[thread];
  if (key == 0) {
    key = ++indexes_->threads_seen << kThreadKeyShift;
    indexes_->last_calls[key];
  }
  thread_key_ = key;
}

void Tally::Forget(ThreadId thread) {
  indexes_->last_calls.erase(indexes_->thread_keys[thread]);
  indexes_->thread_keys.erase(thread);
}

void Tally::AddPaths(Token token, uint64_t count) {
  const Path& path = program_.tables()[token];
  if ((path.flags & FlowNode::kEnters) != 0) tokens_[path.first_token + kEntryNode].count += count;
  if (path.instructions != 0) tokens_[token].count += count;
  if ((path.flags & FlowNode::kLeaves) != 0) exits_ += count;
}

// The prefix was counted when it was reached. A count may wrap below zero, but its sum with the
// counts of longer paths cannot.
void Tally::Uncount(Token token, uint32_t skip) {
  const FlowTables& tables = program_.tables();
  while (token != 0 && tables[token].instructions > skip) token = tables.Parent(token);
  if (token != 0) --tokens_[token].count;
}

uint32_t Tally::SiteOf(Token token) {
  uint32_t& site = tokens_[token].site;
  if (site != 0) return site;
  const Path& path = program_.tables()[token];
  const auto [number, added] = indexes_->site_numbers.try_emplace(
      std::tuple(path.method, path.offset, path.operands == Operands::kCallReceiver),
      sites_.size());
  if (added) sites_.emplace_back();
  return site = number->second;
}

void Tally::ChangeReceiver(Token token, ClassId class_id) {
  if (class_id == ClassId::kNone) return;
  const uint32_t number = SiteOf(token);
  SiteCache& site = sites_[number];
  const uint64_t owner_key = site.key >> kThreadKeyShift << kThreadKeyShift;
  if (owner_key != thread_key_) {
    const auto owner = indexes_->last_calls.find(owner_key);
    if (owner != indexes_->last_calls.end()) owner->second[number] = site.change;
    const auto& own_calls = indexes_->last_calls[thread_key_];
    const auto own = own_calls.find(number);
    site.change = own == own_calls.end() ? nullptr : own->second;
  }
  if (site.change == nullptr || site.change->to != class_id) {
    site.change = FindChange(token, site.change, class_id);
    ++site.change->changes;
  }
  ++site.change->calls;
  site.key = thread_key_ | static_cast<uint64_t>(class_id);
}

Tally::Change* Tally::FindChange(Token token, Change* last, ClassId class_id) {
  if (last != nullptr && last->next != nullptr && last->next->to == class_id) return last->next;
  const ClassId from = last == nullptr ? ClassId::kNone : last->to;
  Change*& change = indexes_->change_index[std::tuple(tokens_[token].site, from, class_id)];
  if (change == nullptr) {
    const Path& path = program_.tables()[token];
    change = &indexes_->changes.emplace_back(Change{{from, class_id}, {path.method, path.offset}});
  }
  if (last != nullptr) last->next = change;
  return change;
}

const Tally::SiteCache& Tally::ChangeAllocation(Token token, ClassId class_id) {
  const uint32_t number = SiteOf(token);
  SiteCache& cache = indexes_->allocation_caches[std::pair(number, class_id)];
  if (cache.allocation == nullptr) {
    const Path& path = program_.tables()[token];
    const ClassInfo& info = program_.Class(class_id);
    if (!info.layout && indexes_->allocation.size.present()) {
      problems_.Add("an allocated class has no layout", [&] { return info.name; });
    }
    cache = {static_cast<uint64_t>(class_id), nullptr,
             indexes_->allocation.sampled() ? &indexes_->unsampled_allocations
                                            : &AllocationAt({path.method, path.offset}, class_id),
             info.layout.value_or(ObjectLayout())};
  }
  return sites_[number] = cache;
}

AllocationProfile& Tally::AllocationAt(Site site, ClassId class_id) {
  AllocationProfile*& allocation =
      indexes_->allocation_index[std::tuple(site.method, site.offset, class_id)];
  if (allocation == nullptr) {
    allocation = &indexes_->allocations.emplace_back(AllocationProfile{site, class_id});
  }
  return *allocation;
}

void Tally::Count(const Record& record, MethodId top) {
  Indexes& indexes = *indexes_;
  if (record.type == indexes.allocation.type) {
    const SiteEvent& event = indexes.allocation;
    AddObject(AllocationAt(event.SiteOf(record, top), event.class_id.Read<ClassId>(record)),
              event.size.Read(record));
  } else if (record.type == indexes.entry.type) {
    ++indexes.entry_records[indexes.entry.method.Read(record, top)];
  } else if (record.type == indexes.instruction.type && indexes.instruction.sampled()) {
    CountSample(indexes.instruction.SiteOf(record, top));
  } else if (record.type == indexes.contention.type) {
    ++indexes.from_records.contended_locks[indexes.contention.SiteOf(record, top)];
  } else if (record.type == indexes.class_load.type) {
    indexes.from_records.class_loads.push_back(indexes.class_load.class_id.Read<ClassId>(record));
  }
}

void Tally::CountSample(Site instruction) {
  MethodProfile& method = indexes_->from_records.methods[instruction.method];
  ++method.instructions;
  const MethodCode* code = program_.CodeOf(instruction.method);
  const int index =
      code == nullptr ? -1 : IndexAt(code->instructions, static_cast<int64_t>(instruction.offset));
  if (index < 0) return;
  method.counts.resize(code->instructions.size());
  ++method.counts[index];
}

Profile Tally::MultiplyOut() const {
  Profile profile = indexes_->from_records;
  profile.exits = exits_;
  const FlowTables& tables = program_.tables();
  // A node ran once for every path that ends with it or goes through it, and parents come first.
  std::vector<uint64_t> through(tokens_.size());
  bool flow_has_entries = false;
  for (auto token = static_cast<Token>(tokens_.size()); token-- > 1;) {
    const Path& path = tables[token];
    const uint64_t own = tokens_[token].count;
    if (own == 0 && through[token] == 0) continue;
    const bool is_entry = token == path.first_token + kEntryNode;
    const uint64_t runs = through[token] + (is_entry ? 0 : own);
    through[tables.Parent(token)] += runs;
    MethodProfile& method = profile.methods[path.method];
    if (is_entry && own != 0 && !indexes_->entries_are_samples) {
      method.entries += own;
      flow_has_entries = true;
    }
    if (runs != 0 && path.length != 0) AddInstructions(token, runs, method);
  }
  if (!flow_has_entries) {
    for (const auto& [id, count] : indexes_->entry_records) profile.methods[id].entries = count;
  }
  for (const Change& change : indexes_->changes) profile.call_sites[change.site].push_back(change);
  profile.allocations.assign(indexes_->allocations.begin(), indexes_->allocations.end());
  return profile;
}

void Tally::AddInstructions(Token node, uint64_t count, MethodProfile& method) const {
  const Path& path = program_.tables()[node];
  method.instructions += count * path.length;
  const std::span<const Instruction> run = program_.RunOf(node);
  if (run.empty()) {
    return problems_.Add("the bytecode of a path is not in the trace",
                         [&] { return program_.FullName(path.method); });
  }
  const std::vector<Instruction>& instructions = program_.CodeOf(path.method)->instructions;
  method.counts.resize(instructions.size());
  const size_t first = run.data() - instructions.data();
  for (size_t i = first; i < first + run.size(); ++i) method.counts[i] += count;
}

}  // namespace startrail
