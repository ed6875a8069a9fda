// startrail report polymorphism
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "classfile/names.h"
#include "tools/analyzer/model/hierarchy.h"
#include "tools/reports/report.h"

namespace startrail {
namespace {

class PolymorphicSites : public Report {
  static constexpr size_t kNamedReceivers = 3;

  struct Receiver {
    uint64_t calls = 0;
    std::string name;
  };
  struct Row {
    SourcePlace place;
    std::string callee;
    uint64_t calls = 0;
    uint64_t misses = 0;
    std::set<ClassId> targets;
    std::map<ClassId, Receiver> receivers;
    // The classes that are forgotten, and so do not come again.
    uint64_t forgotten_targets = 0;
    uint64_t forgotten_receivers = 0;
    std::vector<Receiver> top_forgotten;

    uint64_t receiver_count() const { return receivers.size() + forgotten_receivers; }
  };

  void Declare(Arguments& arguments) override {
    arguments.AddChoice("--sort", sort_, {"calls", "misses", "receivers"}, "The column to sort by");
  }

  std::vector<Need> events() const override { return {kNeedReceivers}; }

  bool TakesRetired() const override { return true; }
  void Add(const Program& program, const Profile& profile) override {
    const Hierarchy hierarchy(program);
    for (const auto& [site, changes] : profile.call_sites) {
      if (!Selects(program, site.method)) continue;
      Row& row = sites_[site];
      DropForgotten(program, row);
      for (const ReceiverChange& change : changes) {
        const auto [receiver, is_new] = row.receivers.try_emplace(change.to);
        if (is_new) {
          receiver->second.name = StableName(program.Class(change.to));
          row.targets.insert(hierarchy.Target(site, change.to));
        }
        receiver->second.calls += change.calls;
        row.calls += change.calls;
        row.misses += change.changes;
        whole_ += change.calls;
      }
      if (row.receiver_count() >= 2 && row.callee.empty()) Describe(program, site, row);
    }
    std::erase_if(sites_, [&](const auto& entry) {
      return entry.second.receiver_count() < 2 && !program.methods().contains(entry.first.method);
    });
  }

  Table Tabulate(const TraceView& trace, const Profile& profile) override {
    Add(trace.program, profile);
    std::vector<Row> rows;
    for (auto& [site, row] : std::exchange(sites_, {})) {
      if (row.receiver_count() >= 2) rows.push_back(std::move(row));
    }
    std::ranges::stable_sort(rows, [&](const Row& a, const Row& b) {
      return Weight(a) != Weight(b) ? Weight(a) > Weight(b) : a.place < b.place;
    });

    TableBuilder<Row> table(
        "Polymorphic call sites, of " + ReadableAmount(kByCalls, whole_) + " virtual calls",
        std::move(rows));
    table.Count("calls", &Row::calls);
    table.Share("share", [&](const Row& row) { return Divide(row.calls, whole_); });
    table.Count("receivers", [](const Row& row) { return row.receiver_count(); });
    table.Count("targets",
                [](const Row& row) { return row.targets.size() + row.forgotten_targets; });
    table.Count("misses", &Row::misses);
    table.Text("callee", &Row::callee);
    table.Place(&Row::place);
    table.Text("top_receivers", TopReceivers);
    return table.Build();
  }

  uint64_t Weight(const Row& row) const {
    if (sort_ == "calls") return row.calls;
    return sort_ == "misses" ? row.misses : row.receiver_count();
  }

  static void Describe(const Program& program, Site site, Row& row) {
    row.place = PlaceOf(program, site);
    const MethodCode* code = program.CodeOf(site.method);
    const int index =
        code == nullptr ? -1 : IndexAt(code->instructions, static_cast<int64_t>(site.offset));
    if (index >= 0)
      row.callee = ToUtf8(code->file->pool.Member(code->instructions[index].index).name);
  }

  static void DropForgotten(const Program& program, Row& row) {
    const auto is_forgotten = [&](ClassId id) {
      return id != ClassId::kNone && !program.classes().contains(id);
    };
    row.forgotten_targets += std::erase_if(row.targets, is_forgotten);
    row.forgotten_receivers += std::erase_if(row.receivers, [&](const auto& entry) {
      if (is_forgotten(entry.first)) row.top_forgotten.push_back(entry.second);
      return is_forgotten(entry.first);
    });
    KeepTop(row.top_forgotten);
  }

  static void KeepTop(std::vector<Receiver>& ranked) {
    std::ranges::sort(ranked, [](const Receiver& a, const Receiver& b) {
      return std::tie(b.calls, a.name) < std::tie(a.calls, b.name);
    });
    ranked.resize(std::min(ranked.size(), kNamedReceivers));
  }

  static std::string TopReceivers(const Row& row) {
    std::vector<Receiver> ranked = row.top_forgotten;
    for (const auto& [id, receiver] : row.receivers) ranked.push_back(receiver);
    KeepTop(ranked);
    return absl::StrJoin(ranked, ", ", [&](std::string* text, const Receiver& receiver) {
      absl::StrAppend(text, receiver.name, " ", ReadableShare(Divide(receiver.calls, row.calls)));
    });
  }

  std::string sort_ = "calls";
  std::map<Site, Row> sites_;
  uint64_t whole_ = 0;
};

const RegisterReport<PolymorphicSites> kPolymorphism(
    "polymorphism", "The call sites that saw more than one class of receiver");

}  // namespace
}  // namespace startrail
