// startrail report polymorphism
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "classfile/names.h"
#include "tools/analyzer/model/hierarchy.h"
#include "tools/reports/report.h"

namespace startrail {
namespace {

class PolymorphicSites : public Report {
  static constexpr size_t kNamedReceivers = 3;

  struct Row {
    SourcePlace place;
    std::string callee = {};
    uint64_t calls = 0;
    uint64_t misses = 0;
    uint64_t targets = 0;
    std::vector<std::pair<uint64_t, std::string>> receivers = {};  // with their calls, most first
  };

  void Declare(Arguments& arguments) override {
    arguments.AddChoice("--sort", sort_, {"calls", "misses", "receivers"}, "The column to sort by");
  }

  std::vector<Need> events() const override { return {kNeedReceivers}; }

  Table Tabulate(const TraceView& trace, const Profile& profile) override {
    const Hierarchy hierarchy(trace.program);
    std::vector<Row> rows;
    uint64_t whole = 0;
    for (const auto& [site, changes] : profile.call_sites) {
      if (!Selects(trace.program, site.method)) continue;
      std::map<ClassId, uint64_t> calls;
      uint64_t misses = 0;
      for (const ReceiverChange& change : changes) {
        calls[change.to] += change.calls;
        whole += change.calls;
        misses += change.changes;
      }
      if (calls.size() < 2) continue;
      rows.push_back(Describe(trace.program, hierarchy, site, calls));
      rows.back().misses = misses;
    }
    std::ranges::sort(rows, [&](const Row& a, const Row& b) {
      return Weight(a) != Weight(b) ? Weight(a) > Weight(b) : a.place < b.place;
    });

    TableBuilder<Row> table(
        "Polymorphic call sites, of " + ReadableAmount(kByCalls, whole) + " virtual calls",
        std::move(rows));
    table.Count("calls", &Row::calls);
    table.Share("share", [&](const Row& row) { return Divide(row.calls, whole); });
    table.Count("receivers", [](const Row& row) { return row.receivers.size(); });
    table.Count("targets", &Row::targets);
    table.Count("misses", &Row::misses);
    table.Text("callee", &Row::callee);
    table.Place(&Row::place);
    table.Text("top_receivers", TopReceivers);
    return table.Build();
  }

  uint64_t Weight(const Row& row) const {
    if (sort_ == "calls") return row.calls;
    return sort_ == "misses" ? row.misses : row.receivers.size();
  }

  static Row Describe(const Program& program, const Hierarchy& hierarchy, Site site,
                      const std::map<ClassId, uint64_t>& calls) {
    Row row{PlaceOf(program, site)};
    std::set<ClassId> targets;
    for (const auto& [receiver, count] : calls) {
      row.calls += count;
      row.receivers.emplace_back(count, StableName(program.Class(receiver)));
      targets.insert(hierarchy.Target(site, receiver));
    }
    row.targets = targets.size();
    std::ranges::sort(row.receivers, [](const auto& a, const auto& b) {
      return std::tie(b.first, a.second) < std::tie(a.first, b.second);
    });
    const MethodCode* code = program.CodeOf(site.method);
    const int index =
        code == nullptr ? -1 : IndexAt(code->instructions, static_cast<int64_t>(site.offset));
    if (index < 0) return row;
    row.callee = ToUtf8(code->file->pool.Member(code->instructions[index].index).name);
    return row;
  }

  static std::string TopReceivers(const Row& row) {
    std::string text;
    for (size_t i = 0; i < std::min(row.receivers.size(), kNamedReceivers); ++i) {
      const auto& [calls, name] = row.receivers[i];
      absl::StrAppend(&text, i == 0 ? "" : ", ", name, " ",
                      ReadableShare(Divide(calls, row.calls)));
    }
    return text;
  }

  std::string sort_ = "calls";
};

const RegisterReport<PolymorphicSites> kPolymorphism(
    "polymorphism", "The call sites that saw more than one class of receiver");

}  // namespace
}  // namespace startrail
