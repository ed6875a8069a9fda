#include "tools/heap_viewer/dump_queries.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "tools/analyzer/model/values.h"
#include "tools/heap/object_fields.h"
#include "tools/heap/report.h"
#include "tools/heap/suspect_table.h"
#include "tools/viewer/index/names.h"

namespace startrail::viewer {
namespace {

// Ids and values go as text, because JavaScript's numbers cannot hold them all.
JsonObject TableJson(const Table& table) {
  std::vector<std::vector<RawJson>> rows;
  for (const TableRow& row : table.rows) {
    std::vector<RawJson>& cells = rows.emplace_back();
    for (size_t column = 0; column < row.size(); ++column) {
      if (const auto* number = std::get_if<uint64_t>(&row[column])) {
        const std::string digits = std::to_string(*number);
        cells.push_back({table.columns[column].name == "id" ? JsonText(digits) : digits});
      } else if (const auto* text = std::get_if<std::string>(&row[column])) {
        cells.push_back({JsonText(DisplayName(*text))});
      } else if (const auto* signed_number = std::get_if<int64_t>(&row[column])) {
        const std::string digits = std::to_string(*signed_number);
        cells.push_back({table.columns[column].name == "value" ? JsonText(digits) : digits});
      } else if (const auto* real = std::get_if<double>(&row[column])) {
        cells.push_back({JsonText(PrimitiveText({'D', std::bit_cast<int64_t>(*real)}))});
      } else {
        cells.push_back({"null"});
      }
    }
  }
  return JsonObject().Add("rows", rows);
}

}  // namespace

std::vector<JsonObject> DumpQueries::List() const {
  std::vector<JsonObject> list;
  for (const auto& [number, info] : list_.all()) {
    list.emplace_back()
        .Add("number", number)
        .Add("trigger", DisplayName(info.trigger))
        .Add("time", info.time)
        .Add("complete", info.complete);
  }
  return list;
}

absl::Status DumpQueries::Analyse(uint64_t dump) {
  if (analysis_ != nullptr && analysis_->number == dump) return absl::OkStatus();
  const absl::StatusOr<DumpInfo> info = list_.Choose(dump, "The file");
  if (!info.ok()) return info.status();
  analysis_.reset();
  absl::StatusOr<std::unique_ptr<Dump>> taken = read_(*info);
  if (!taken.ok()) return taken.status();
  absl::StatusOr<HeapGraph> graph = HeapGraph::Build(**taken);
  if (!graph.ok()) return graph.status();
  analysis_ = std::make_unique<Analysis>(Analysis{dump, *std::move(taken), *std::move(graph)});
  return absl::OkStatus();
}

absl::StatusOr<JsonObject> DumpQueries::Classes(uint64_t dump) {
  const std::lock_guard lock(mutex_);
  if (absl::Status status = Analyse(dump); !status.ok()) return status;
  if (!analysis_->classes) {
    analysis_->classes = TableJson(HistogramTable(HistogramByClass(analysis_->graph), "bytes"));
  }
  return *analysis_->classes;
}

absl::StatusOr<JsonObject> DumpQueries::Dominated(uint64_t dump, const std::string& id,
                                                  uint64_t limit) {
  const std::lock_guard lock(mutex_);
  if (absl::Status status = Analyse(dump); !status.ok()) return status;
  const HeapGraph& graph = analysis_->graph;
  const absl::StatusOr<Node> parent = id.empty() ? kRootNode : FindObject(graph, id);
  if (!parent.ok()) return parent.status();
  if (!analysis_->retention) analysis_->retention.emplace(graph);
  const Retention& retention = *analysis_->retention;
  uint64_t children = 0;
  for (Node node = 1; node < graph.size(); ++node)
    children += retention.DominatorOf(node) == *parent;
  return TableJson(ObjectTable(graph, retention, *parent, limit))
      .Add("count", children)
      .Add("total", retention.RetainedBy(kRootNode));
}

absl::StatusOr<JsonObject> DumpQueries::PathTo(uint64_t dump, const std::string& target) {
  const std::lock_guard lock(mutex_);
  if (absl::Status status = Analyse(dump); !status.ok()) return status;
  const HeapGraph& graph = analysis_->graph;
  std::string raw = target;  // the page knows only escaped names
  for (uint32_t type = 0; type < graph.type_count(); ++type) {
    if (DisplayName(graph.TypeName(type)) == target) raw = graph.TypeName(type);
  }
  const absl::StatusOr<Table> path = PathTable(*analysis_->dump, graph, raw);
  if (!path.ok()) return path.status();
  return TableJson(*path);
}

absl::StatusOr<JsonObject> DumpQueries::Suspects(uint64_t dump) {
  const std::lock_guard lock(mutex_);
  std::optional<RetainedByPath> earlier;
  const absl::StatusOr<DumpInfo> first = list_.Choose(DumpList::kFirst, "The file");
  if (first.ok() && first->number < dump) {
    if (absl::Status status = Analyse(first->number); !status.ok()) return status;
    absl::StatusOr<RetainedByPath> sizes =
        RetainedByPath::Measure(*analysis_->dump, analysis_->graph);
    if (!sizes.ok()) return sizes.status();
    earlier = *std::move(sizes);
  }
  if (absl::Status status = Analyse(dump); !status.ok()) return status;
  if (!analysis_->retention) analysis_->retention.emplace(analysis_->graph);
  const absl::StatusOr<Table> table =
      SuspectTable(*analysis_->dump, analysis_->graph, *analysis_->retention,
                   {sites_.get(), earlier ? &*earlier : nullptr});
  if (!table.ok()) return table.status();
  return TableJson(*table).Add("since", earlier ? first->number : 0);
}

absl::StatusOr<JsonObject> DumpQueries::Fields(uint64_t dump, const std::string& id) {
  constexpr uint64_t kMostElements = 200;
  const std::lock_guard lock(mutex_);
  const absl::StatusOr<ObjectId> object = ParseObjectId(id);
  if (!object.ok()) return object.status();
  if (absl::Status status = Analyse(dump); !status.ok()) return status;
  const bool has_values = list_.Choose(dump, "The file")->has_values;
  const absl::StatusOr<Table> table =
      FieldTable(*analysis_->dump, *object, has_values, kMostElements);
  if (!table.ok()) return table.status();
  return TableJson(*table);
}

}  // namespace startrail::viewer
