// The graph of methods. A filter chooses the nodes and the arrows; a node's measures are always all
// that the method did in the selected time and threads.
#include <algorithm>
#include <map>

#include "tools/viewer/queries/query.h"

namespace startrail::viewer {
namespace {

constexpr size_t kMaxMethods = 50'000;

// Names the methods of several tables alike.
class MethodGraph {
 public:
  explicit MethodGraph(const Query& query) : query_(query) {}

  void AddMeasure(const char* name, EventTable& table, SeriesId series) {
    if (query_.index.catalog().Find(table.name) != &table) return;
    const std::vector<uint32_t> method_of = Resolve(table, "");
    const Mask mask = query_.scope.MaskOf(table);
    const std::vector<int64_t> sums = SumsByKey(table, series, mask);
    measures_.emplace_back(name);
    std::vector<int64_t>& column = values_.emplace_back(names_.names.size());
    for (Key key = 0; key < sums.size(); ++key) {
      column[method_of[key]] += sums[key];
      if (sums[key] != 0 && Passes(mask, key)) methods_[method_of[key]].shown = true;
    }
  }

  void AddCalls(EventTable& calls) {
    const std::vector<uint32_t> callers = Resolve(calls, "caller");
    const std::vector<uint32_t> callees = Resolve(calls, "");
    const Mask mask = query_.scope.MaskOf(calls);
    const std::vector<int64_t> sums = SumsByKey(calls, kCallCount, mask);
    const Selection::Entities* entities = query_.scope.entities();
    const bool adds_callers = entities != nullptr && !entities->exclude;
    for (Key key = 0; key < sums.size(); ++key) {
      if (sums[key] == 0 || calls.ValueOf(key, 0) == 0) continue;
      Edge& edge = edges_[{callers[key], callees[key]}];
      edge.calls += sums[key];
      if (!Passes(mask, key)) continue;
      edge.selected += sums[key];
      Method& caller = methods_[callers[key]];
      caller.shown |= adds_callers && (caller.application || !query_.scope.application_only());
    }
  }

  Answer Write() {
    std::vector<int64_t> weights(methods_.size());
    for (std::vector<int64_t>& column : values_) column.resize(weights.size());
    for (size_t method = 0; method < weights.size(); ++method) {
      if (!methods_[method].shown) continue;
      weights[method] = 1;
      for (const std::vector<int64_t>& column : values_) weights[method] += column[method];
    }
    const Settings all{{}, {{"rows", kMaxMethods}}};
    std::vector<uint32_t> listed =
        Query{query_.index, query_.table, all, query_.scope}.PickRows(names_, weights);
    const int64_t shown = std::ssize(listed);
    std::vector<int64_t> row_of(weights.size(), -1);
    for (int64_t row = 0; row < shown; ++row) row_of[listed[row]] = row;
    // The other ends of their calls follow the shown methods, which count them as callers and
    // callees.
    std::vector<std::array<int64_t, 4>> edges;
    const auto is_shown = [&](uint32_t method) {
      return row_of[method] >= 0 && row_of[method] < shown;
    };
    for (const auto& [ends, edge] : edges_) {
      if (!is_shown(ends.first) && !is_shown(ends.second)) continue;
      for (const uint32_t method : {ends.first, ends.second}) {
        if (row_of[method] >= 0) continue;
        row_of[method] = std::ssize(listed);
        listed.push_back(method);
      }
      edges.push_back({row_of[ends.first], row_of[ends.second], edge.calls, edge.selected});
    }
    Answer answer;
    std::vector<std::string> classes;
    std::vector<std::vector<int64_t>> values;
    for (const uint32_t method : listed) {
      answer.rows.push_back(names_.names[method]);
      classes.push_back(methods_[method].class_name);
      if (!is_shown(method)) continue;
      values.emplace_back();
      for (const std::vector<int64_t>& column : values_) values.back().push_back(column[method]);
    }
    answer.data.Add("classes", classes)
        .Add("measures", measures_)
        .Add("values", values)
        .Add("edges", edges)
        .Add("groups", std::ssize(weights) - std::ranges::count(weights, 0));
    return answer;
  }

 private:
  struct Method {
    std::string class_name;
    bool application = false;
    bool shown = false;
  };
  struct Edge {
    int64_t calls = 0;
    int64_t selected = 0;
  };

  static bool Passes(const Mask& mask, Key key) { return mask.keys.empty() || mask.keys[key] != 0; }

  // The method of each of the table's keys. `prefix` is that of its dimensions.
  std::vector<uint32_t> Resolve(EventTable& table, const std::string& prefix) {
    const Dimension& dimension = *table.FindDimension(prefix.empty() ? "method" : prefix);
    const Groups& methods = table.GroupsOf(dimension);
    const Groups& classes =
        table.GroupsOf(*table.FindDimension(prefix.empty() ? "class" : prefix + " class"));
    std::vector<uint32_t> of_group(methods.names.size(), UINT32_MAX);
    std::vector<uint32_t> of_key;
    for (Key key = 0; key < table.keys(); ++key) {
      uint32_t& method = of_group[methods.of_key[key]];
      if (method == UINT32_MAX) method = names_.Intern(methods.names[methods.of_key[key]]);
      if (method == methods_.size()) {
        methods_.push_back({classes.names[classes.of_key[key]],
                            dimension.is_application(table.ValueOf(key, dimension.column))});
      }
      of_key.push_back(method);
    }
    return of_key;
  }

  // Takes only the mask's threads into account.
  std::vector<int64_t> SumsByKey(EventTable& table, SeriesId series, const Mask& mask) const {
    const Mask threads{.keys = {}, .threads = mask.threads};
    std::vector<int64_t> sums(table.keys());
    threads.ForEach(query_.scope.slices().buckets, series,
                    [&](Key key, ThreadIndex, int64_t value) { sums[key] += value; });
    return sums;
  }

  const Query& query_;
  Groups names_;
  std::vector<Method> methods_;  // by the groups of names_
  std::vector<std::string> measures_;
  std::vector<std::vector<int64_t>> values_;
  std::map<std::pair<uint32_t, uint32_t>, Edge> edges_;
};

}  // namespace

absl::StatusOr<Answer> AskMethods(const Query& query) {
  Catalog& catalog = query.index.catalog();
  MethodGraph graph(query);
  graph.AddMeasure("bytecodes", catalog.instructions(), kInstructionCount);
  graph.AddMeasure("calls", catalog.calls(), kCallCount);
  graph.AddMeasure("objects", catalog.objects(), kObjectCount);
  if (catalog.objects().FindMeasure("size")) {
    graph.AddMeasure("bytes", catalog.objects(), kObjectBytes);
  }
  graph.AddCalls(catalog.calls());
  return graph.Write();
}

}  // namespace startrail::viewer
