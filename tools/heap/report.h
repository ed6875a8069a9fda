// The tables that `startrail heap` prints.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/heap/allocation_sites.h"
#include "tools/heap/dump.h"
#include "tools/heap/dump_list.h"
#include "tools/heap/heap_graph.h"
#include "tools/heap/retention.h"
#include "tools/table/table.h"

namespace startrail {

// Groups go by their names, so that those of two dumps can be compared.
struct Histogram {
  std::vector<std::string> key_columns;
  std::map<TableRow, GroupTotals> groups = {};
  uint64_t unreachable = 0;  // how many of the objects no root leads to
};

Histogram HistogramByClass(const HeapGraph& graph);
absl::StatusOr<Histogram> HistogramBySite(const HeapGraph& graph, AllocationSites& sites);

// `order` is the column to sort by, largest first: count, bytes or retained.
Table HistogramTable(const Histogram& histogram, const std::string& order);
// Leaves out the groups that did not change, and sorts by the change in that column.
Table GrowthTable(const Histogram& before, const Histogram& after, const std::string& order);

// The objects that retain most, of those that `under` alone keeps alive.
Table ObjectTable(const HeapGraph& graph, const Retention& retention, Node under, uint64_t limit);
// `target` is an id, or a class name, which gives the path that holds most of its bytes.
absl::StatusOr<Table> PathTable(Dump& dump, const HeapGraph& graph, const std::string& target);
Table DumpTable(const std::vector<DumpInfo>& dumps);

// Rounded down, so that only all is 100%. `all` is not 0.
std::string ShareText(uint64_t part, uint64_t all);
// Takes an id in decimal, or in hexadecimal after 0x.
absl::StatusOr<ObjectId> ParseObjectId(const std::string& id);
absl::StatusOr<Node> FindObject(const HeapGraph& graph, const std::string& id);

}  // namespace startrail
