#include "tools/analyzer/replay/retired_classes.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

#include "tools/analyzer/model/class_archive.h"
#include "tools/analyzer/model/hierarchy.h"
#include "tools/analyzer/replay.h"

namespace startrail {
namespace {

// What a class counts for besides its class file, which an array lacks.
constexpr uint64_t kBytesOfAnyClass = 256;
// Far fewer tokens than come before one is used again.
constexpr uint64_t kMostTableBytes = uint64_t{1} << 26;
// Classes that were unloaded together name each other, and are retired within this time.
constexpr uint64_t kNanosOfOneUnloading = 1'000'000'000;

template <typename Row, typename Test>
void MoveRows(std::vector<Row>& from, std::vector<Row>& to, Test test) {
  const auto moved = std::stable_partition(from.begin(), from.end(), std::not_fn(test));
  std::move(moved, from.end(), std::back_inserter(to));
  from.erase(moved, from.end());
}

template <typename Map, typename Test>
void MoveEntries(Map& from, Map& to, Test test) {
  for (auto entry = from.begin(); entry != from.end();) {
    const auto current = entry++;
    if (test(current->first)) to.insert(to.end(), from.extract(current));
  }
}

void MoveRetiredRows(Profile& from, RetiredCode& code) {
  Profile& to = code.profile;
  const auto is_retired = [&](ClassId id) { return code.classes.contains(id); };
  const auto is_inside = [&](Site site) { return code.methods.contains(site.method); };
  MoveEntries(from.methods, to.methods, [&](MethodId id) { return code.methods.contains(id); });
  MoveEntries(from.contended_locks, to.contended_locks, is_inside);
  MoveRows(from.class_loads, to.class_loads, is_retired);
  MoveRows(from.allocations, to.allocations, [&](const AllocationProfile& row) {
    return is_inside(row.site) || is_retired(row.class_id);
  });
  MoveEntries(from.call_sites, to.call_sites, is_inside);
  const auto names_retired = [&](const ReceiverChange& row) {
    return is_retired(row.from) || is_retired(row.to);
  };
  for (auto& [site, rows] : from.call_sites) {
    if (std::ranges::any_of(rows, names_retired))
      MoveRows(rows, to.call_sites[site], names_retired);
  }
  std::erase_if(from.call_sites, [](const auto& entry) { return entry.second.empty(); });
}

void EraseNamed(const Profile& profile, const Program& program,
                absl::flat_hash_set<ClassId>& classes) {
  const auto erase_owner = [&](MethodId id) { classes.erase(program.Method(id).class_id); };
  for (const auto& [id, method] : profile.methods) erase_owner(id);
  for (const auto& [site, count] : profile.contended_locks) erase_owner(site.method);
  for (const ClassId id : profile.class_loads) classes.erase(id);
  for (const AllocationProfile& row : profile.allocations) {
    erase_owner(row.site.method);
    classes.erase(row.class_id);
  }
  for (const auto& [site, rows] : profile.call_sites) {
    erase_owner(site.method);
    for (const ReceiverChange& row : rows) {
      classes.erase(row.from);
      classes.erase(row.to);
    }
  }
}

}  // namespace

void AddMethodsOf(const FlowDecoder::State& state, const FlowTables& tables,
                  absl::flat_hash_set<MethodId>& methods) {
  for (const Frame& frame : state.stack) methods.insert(frame.method);
  if (const Path* path = tables.Find(state.awaiting_operands)) methods.insert(path->method);
}

void RetiredClasses::Learn(const Record& record, uint64_t time) {
  const std::string& type = record.type->name;
  if (type == "FlowTable") table_bytes_ += record.Get("nodes").bytes.size();
  const ClassId id{record.Get("class_id").number};
  if (type == "ClassFile") {
    const uint64_t size = record.Get("bytes").bytes.size();
    living_bytes_ += size - std::exchange(sizes_[id], size);
  } else if (type == "ClassRetired" && id != ClassId::kNone) {
    times_.try_emplace(id, latest_time_ = std::max(latest_time_, time));
    const auto size = sizes_.extract(id);
    living_bytes_ -= size ? size.mapped() : 0;
    retired_bytes_ += kBytesOfAnyClass + (size ? size.mapped() : 0);
  }
}

bool RetiredClasses::due() const {
  // Each time takes a look at all that stay.
  return retired_bytes_ > std::max({least_bytes_, std::min(living_bytes_ / 4, 16 * least_bytes_),
                                    staying_ * kBytesOfAnyClass}) ||
         (!times_.empty() && table_bytes_ >= kMostTableBytes);
}

RetiredCode RetiredClasses::Take(Profile& profile, const absl::flat_hash_set<MethodId>& with_frames,
                                 const Profile& interval) {
  retired_bytes_ = table_bytes_ = 0;
  RetiredCode code;
  for (const auto& [id, time] : times_) code.classes.insert(id);
  for (const MethodId id : with_frames) code.classes.erase(program_.Method(id).class_id);
  EraseNamed(interval, program_, code.classes);
  for (const auto& [id, method] : program_.methods()) {
    if (code.classes.contains(method.class_id)) code.methods.insert(id);
  }
  MoveRetiredRows(profile, code);
  return code;
}

void RetiredClasses::Forget(const RetiredCode& taken, absl::flat_hash_set<ClassId> wanted) {
  program_.ForgetTables(taken.methods);
  absl::flat_hash_set<ClassId> gone;
  for (const auto& [id, time] : times_) {
    if (!taken.classes.contains(id)) wanted.insert(id);
    if (latest_time_ - time >= kNanosOfOneUnloading) gone.insert(id);
  }
  const size_t could_go = gone.size();
  const Hierarchy hierarchy(program_);
  for (const ClassId id : wanted) {
    if (!times_.contains(id)) continue;
    const std::vector<ClassId> chain = hierarchy.Chain(id);
    for (const ClassId kept : chain) gone.erase(kept);
    for (const ClassId kept : hierarchy.Interfaces(chain)) gone.erase(kept);
  }
  staying_ = could_go - gone.size();
  for (const ClassId id : gone) times_.erase(id);
  program_.Forget(gone);
}

RetiredCode RetiredClasses::ForgetAtOnce(const absl::flat_hash_set<MethodId>& with_frames) {
  Profile none;
  RetiredCode code = Take(none, with_frames, none);
  for (const ClassId id : code.classes) times_.erase(id);
  program_.ForgetTables(code.methods);
  program_.Forget(code.classes);
  return code;
}

ClassesWithoutFlow::ClassesWithoutFlow(bool recalls)
    : program_(std::make_shared<ClassArchive>(recalls)),
      retired_(program_, ReplayOptions().retired_bytes) {}

void ClassesWithoutFlow::Apply(const Record& record) {
  if (record.type->kind == RecordKind::kEvent || record.type->name == "FlowTable") return;
  program_.Apply(record).IgnoreError();
  if (record.type->kind == RecordKind::kTable) retired_.Learn(record, /*time=*/0);
  if (retired_.due()) retired_.ForgetAtOnce({});
}

}  // namespace startrail
