// startrail report locks
#include <algorithm>
#include <map>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "tools/analyses/thread_waits.h"
#include "tools/reports/report.h"

namespace startrail {
namespace {

struct LockUse {
  uint64_t acquisitions = 0;
  uint64_t contentions = 0;
  uint64_t unfinished = 0;
  uint64_t nanos = 0;
  uint64_t longest = 0;
  absl::flat_hash_set<ThreadId> threads;

  void Add(const LockUse& other) {
    acquisitions += other.acquisitions;
    contentions += other.contentions;
    unfinished += other.unfinished;
    nanos += other.nanos;
    longest = std::max(longest, other.longest);
    threads.insert(other.threads.begin(), other.threads.end());
  }
};

// A thread also parks to wait for work or for a condition, which is no contention.
bool IsLock(const std::string& blocker) {
  return blocker.starts_with("java.util.concurrent.locks.") &&
         !blocker.ends_with("$ConditionObject");
}

class LockUses : public Operation {
 public:
  void Start(const TraceView& trace) override {
    trace_ = &trace;
    enter_ = trace.header.schema.Find("MonitorEnter");
  }
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& /*decoder*/) override {
    return std::make_unique<LockShard>(*this, thread);
  }
  bool TakesRetired() const override { return true; }

  std::map<std::pair<Site, ClassId>, LockUse> TakeUses() { return std::exchange(uses_, {}); }

 private:
  class LockShard : public Shard {
   public:
    LockShard(LockUses& owner, ThreadId thread)
        : owner_(owner), thread_(thread), waits_(owner.trace_->header.schema) {}

    void OnRecord(const Record& record) override {
      if (record.type == owner_.enter_) {
        const Site site{MethodId{record.Get("method_id").number}, record.Get("offset").number};
        ++owner_.uses_[{site, ClassId{record.Get("class_id").number}}].acquisitions;
      } else if (const std::optional<ThreadWait> wait = waits_.Take(record)) {
        owner_.Add(thread_, *wait);
      }
    }
    void Close() override {
      for (const ThreadWait& wait : waits_.Unfinished()) owner_.Add(thread_, wait);
    }

   private:
    LockUses& owner_;
    ThreadId thread_;
    ThreadWaits waits_;
  };

  void Add(ThreadId thread, const ThreadWait& wait) {
    if (wait.kind == ThreadWait::kWaiting) return;
    if (wait.kind == ThreadWait::kParked && !IsLock(trace_->program.Class(wait.class_id).name)) {
      return;
    }
    const uint64_t nanos = wait.end.value_or(wait.start) - wait.start;
    uses_[{wait.site, wait.class_id}].Add({0, 1, wait.end ? 0U : 1U, nanos, nanos, {thread}});
  }

  const TraceView* trace_ = nullptr;
  const RecordType* enter_ = nullptr;
  std::map<std::pair<Site, ClassId>, LockUse> uses_;
};

class ContendedLocks : public Report {
  using Key = std::pair<SourcePlace, std::string>;  // and the lock's class
  using Row = std::pair<Key, LockUse>;

  std::vector<Need> events() const override {
    return {{"MonitorContendedEnter", "class_id"},
            {"MonitorContendedEnter", "method_id"},
            {"MonitorContendedEnter", "offset"},
            {"MonitorContendedEnter", "time"},
            {"MonitorContendedEntered", "time"}};
  }

  absl::Status Prepare(const Schema& schema, Analysis& analysis) override {
    const auto unmet = [&](std::initializer_list<Need> needs) { return UnmetNeeds(schema, needs); };
    const auto at_sites = [&](std::string_view event) {
      return unmet({{event, "class_id"}, {event, "method_id"}, {event, "offset"}});
    };
    timed_ =
        unmet({{"MonitorContendedEnter", "time"}, {"MonitorContendedEntered", "time"}}).empty();
    with_acquisitions_ = at_sites("MonitorEnter").empty();
    absl::Status status = RefuseIfUnmet(at_sites("MonitorContendedEnter"));
    if (status.ok()) locks_ = &analysis.Use<LockUses>();
    return status;
  }

  bool TakesRetired() const override { return true; }
  void Add(const Program& program, const Profile& /*profile*/) override {
    for (const auto& [key, use] : locks_->TakeUses()) {
      if (Selects(program, key.first.method))
        merged_[{PlaceOf(program, key.first), StableName(program.Class(key.second))}].Add(use);
    }
  }

  Table Tabulate(const TraceView& trace, const Profile& profile) override {
    Add(trace.program, profile);
    std::erase_if(merged_, [](const auto& row) { return row.second.contentions == 0; });
    std::vector<Row> rows(merged_.begin(), merged_.end());
    std::ranges::stable_sort(rows, std::greater(), [](const Row& row) {
      return std::pair(row.second.nanos, row.second.contentions);
    });

    TableBuilder<Row> table("Contended locks", std::move(rows));
    const auto add = [&](const char* name, uint64_t LockUse::*member) {
      table.Count(name, [&](const Row& row) { return row.second.*member; });
    };
    if (timed_) {
      add("wait_nanos", &LockUse::nanos);
      add("longest_nanos", &LockUse::longest);
    }
    add("contentions", &LockUse::contentions);
    if (timed_) add("unfinished", &LockUse::unfinished);
    if (with_acquisitions_) {
      table.Add({"acquisitions", TableColumn::kCount}, [](const Row& row) {
        return row.first.first.method.name.empty() ? TableCell() : CellOf(row.second.acquisitions);
      });
    }
    table.Count("threads", [](const Row& row) { return row.second.threads.size(); });
    table.Text("lock", [](const Row& row) { return row.first.second; });
    table.Place([](const Row& row) { return row.first.first; });
    return table.Build();
  }

  // Contention is recorded in untraced code too, and a space may well have none.
  absl::Status CheckFilters(const Program& /*program*/, const Table& /*table*/) const override {
    return absl::OkStatus();
  }

  LockUses* locks_ = nullptr;
  std::map<Key, LockUse> merged_;
  bool timed_ = false;
  bool with_acquisitions_ = false;
};

const RegisterReport<ContendedLocks> kLocks("locks",
                                            "Where threads waited for locks, and how long");

}  // namespace
}  // namespace startrail
