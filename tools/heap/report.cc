#include "tools/heap/report.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "spec/diagnostics.h"
#include "tools/heap/heaviest_path.h"
#include "tools/heap/root_path.h"

namespace startrail {
namespace {

// Gives equal keys one number.
class GroupNumbers {
 public:
  uint32_t NumberOf(TableRow key) {
    return numbers_.try_emplace(std::move(key), numbers_.size()).first->second;
  }

  Histogram Total(std::vector<std::string> key_columns, const HeapGraph& graph,
                  const std::function<uint32_t(Node)>& group_of) const {
    const Retention retention(graph);
    const std::vector<GroupTotals> totals = retention.Total(numbers_.size(), group_of);
    Histogram histogram{std::move(key_columns)};
    for (const auto& [key, number] : numbers_) {
      if (totals[number].count > 0) histogram.groups[key] = totals[number];
    }
    for (Node node = 1; node < graph.size(); ++node) {
      if (retention.DominatorOf(node) == kNoNode) ++histogram.unreachable;
    }
    return histogram;
  }

 private:
  std::map<TableRow, uint32_t> numbers_;
};

void SortBy(const std::string& column_name, Table& table) {
  const auto column =
      std::ranges::find(table.columns, column_name, &TableColumn::name) - table.columns.begin();
  std::stable_sort(table.rows.begin(), table.rows.end(),
                   [&](const TableRow& a, const TableRow& b) { return a[column] > b[column]; });
}

TableCell Change(uint64_t before, uint64_t after) { return static_cast<int64_t>(after - before); }
TableCell IdOf(const HeapGraph& graph, Node node) {
  return static_cast<uint64_t>(graph.ids()[node]);
}

std::string Share(const Held& part, const Held& all) {
  return all.bytes != 0 ? ShareText(part.bytes, all.bytes) : ShareText(part.count, all.count);
}

Table StepTable(const HeapGraph& graph, const std::vector<PathStep>& path) {
  Table table{ColumnsNamed({"via", "id", "class", "bytes"})};
  for (const auto& [node, via] : path) {
    table.rows.push_back({via, IdOf(graph, node), graph.Describe(node), graph.BytesOf(node)});
  }
  return table;
}

absl::StatusOr<Table> ClassPathTable(Dump& dump, const HeapGraph& graph, const std::string& name) {
  std::vector<std::string_view> names;
  std::vector<bool> types;
  for (uint32_t type = 0; type < graph.type_count(); ++type) {
    types.push_back(names.emplace_back(graph.TypeName(type)) == name);
  }
  if (std::ranges::count(names, name) == 0) {
    names.pop_back();  // stands for the classes that the dump lacks
    return absl::NotFoundError("the dump has no class " + name + SuggestName(name, names));
  }
  const absl::StatusOr<HeaviestPath> path =
      FindHeaviestPath(dump, graph, FindShortestPaths(graph.edges(), [](Node) { return false; }),
                       {[&](Node node) -> bool { return types[graph.TypeOf(node)]; },
                        [&](Node node) { return graph.BytesOf(node); }});
  if (!path.ok()) return path.status();
  if (path->steps.empty()) return absl::NotFoundError("no root leads to an instance of " + name);
  Table table = StepTable(graph, path->steps);
  for (const char* column : {"held_count", "held_bytes", "share"})
    table.columns.push_back({column});
  for (size_t step = 0; step < table.rows.size(); ++step) {
    const Held& held = path->held[step];
    table.rows[step].insert(table.rows[step].end(),
                            {held.count, held.bytes, Share(held, path->total)});
  }
  return table;
}

}  // namespace

std::string ShareText(uint64_t part, uint64_t all) {
  const auto tenths = static_cast<uint64_t>(1000.0L * part / all);
  return absl::StrCat(tenths / 10, ".", tenths % 10, "%");
}

Histogram HistogramByClass(const HeapGraph& graph) {
  GroupNumbers numbers;
  std::vector<uint32_t> group_of_type(graph.type_count());
  for (uint32_t type = 0; type < graph.type_count(); ++type) {
    group_of_type[type] = numbers.NumberOf({std::string(graph.TypeName(type))});
  }
  return numbers.Total({"class"}, graph,
                       [&](Node node) { return group_of_type[graph.TypeOf(node)]; });
}

absl::StatusOr<Histogram> HistogramBySite(const HeapGraph& graph, AllocationSites& sites) {
  absl::StatusOr<std::vector<uint32_t>> groups = sites.SitesOf(graph.ids());
  if (!groups.ok()) return groups.status();
  std::vector<std::string> columns = sites.columns();
  columns.emplace_back("allocated");
  GroupNumbers numbers;
  const uint32_t unrecorded = numbers.NumberOf(TableRow(columns.size()));
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> group_of_site_and_type;
  for (Node node = 1; node < graph.size(); ++node) {
    const uint32_t site = std::exchange((*groups)[node], unrecorded);
    if (site == 0) continue;
    const uint32_t type = graph.TypeOf(node);
    const auto [entry, is_new] = group_of_site_and_type.try_emplace({site, type});
    if (is_new) {
      TableRow key = sites.Describe(site);
      key.emplace_back(std::string(graph.TypeName(type)));
      entry->second = numbers.NumberOf(std::move(key));
    }
    (*groups)[node] = entry->second;
  }
  return numbers.Total(columns, graph, [&](Node node) { return (*groups)[node]; });
}

Table HistogramTable(const Histogram& histogram, const std::string& order) {
  Table table{ColumnsNamed(histogram.key_columns)};
  for (const char* column : {"count", "bytes", "retained"}) table.columns.push_back({column});
  for (const auto& [key, totals] : histogram.groups) {
    TableRow& row = table.rows.emplace_back(key);
    row.insert(row.end(), {totals.count, totals.bytes, totals.retained});
  }
  SortBy(order, table);
  return table;
}

Table GrowthTable(const Histogram& before, const Histogram& after, const std::string& order) {
  std::map<TableRow, std::pair<GroupTotals, GroupTotals>> both;
  for (const auto& [key, totals] : before.groups) both[key].first = totals;
  for (const auto& [key, totals] : after.groups) both[key].second = totals;
  Table table{ColumnsNamed(after.key_columns)};
  for (const char* column :
       {"count_change", "bytes_change", "retained_change", "count", "bytes", "retained"}) {
    table.columns.push_back({column});
  }
  for (const auto& [key, totals] : both) {
    const auto& [was, is] = totals;
    if (was.count == is.count && was.bytes == is.bytes && was.retained == is.retained) continue;
    TableRow& row = table.rows.emplace_back(key);
    row.insert(row.end(), {Change(was.count, is.count), Change(was.bytes, is.bytes),
                           Change(was.retained, is.retained), is.count, is.bytes, is.retained});
  }
  SortBy(order + "_change", table);
  return table;
}

Table ObjectTable(const HeapGraph& graph, const Retention& retention, Node under, uint64_t limit) {
  Table table{ColumnsNamed({"id", "class", "bytes", "retained"})};
  for (const Node node : retention.LargestUnder(under, limit)) {
    table.rows.push_back(
        {IdOf(graph, node), graph.Describe(node), graph.BytesOf(node), retention.RetainedBy(node)});
  }
  return table;
}

absl::StatusOr<Table> PathTable(Dump& dump, const HeapGraph& graph, const std::string& target) {
  if (target.empty() || !absl::ascii_isdigit(target.front())) {
    return ClassPathTable(dump, graph, target);
  }
  const absl::StatusOr<Node> object = FindObject(graph, target);
  if (!object.ok()) return object.status();
  const absl::StatusOr<std::vector<PathStep>> path = FindRootPath(dump, graph, *object);
  if (!path.ok()) return path.status();
  if (path->empty()) return absl::NotFoundError("no root leads to object " + target);
  return StepTable(graph, *path);
}

Table DumpTable(const std::vector<DumpInfo>& dumps) {
  Table table{ColumnsNamed({"dump", "trigger", "time", "values", "objects", "bytes"})};
  for (const DumpInfo& dump : dumps) {
    table.rows.push_back({dump.number, dump.trigger, dump.time, dump.has_values ? "yes" : "no",
                          dump.complete ? dump.objects : TableCell(),
                          dump.complete ? dump.bytes : TableCell()});
  }
  return table;
}

absl::StatusOr<ObjectId> ParseObjectId(const std::string& id) {
  uint64_t number = 0;
  if (!(absl::StartsWithIgnoreCase(id, "0x") ? absl::SimpleHexAtoi(id, &number)
                                             : absl::SimpleAtoi(id, &number))) {
    return absl::InvalidArgumentError(id +
                                      " is not an object id, as --by object and --path print them");
  }
  return ObjectId{number};
}

absl::StatusOr<Node> FindObject(const HeapGraph& graph, const std::string& id) {
  const absl::StatusOr<ObjectId> parsed = ParseObjectId(id);
  if (!parsed.ok()) return parsed.status();
  const Node node = graph.Find(*parsed);
  if (node == kNoNode) return absl::NotFoundError("the dump has no object " + id);
  return node;
}

}  // namespace startrail
