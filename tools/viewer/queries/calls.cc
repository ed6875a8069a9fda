// Who calls whom: the tree of calling contexts, stacks over time, and the graph of methods.
#include <algorithm>

#include "tools/viewer/queries/query.h"

namespace startrail::viewer {
namespace {

constexpr size_t kMaxFlameNodes = 20'000;
constexpr int64_t kFinestFlameShare = 10'000;
constexpr size_t kStackColumns = 600;
constexpr size_t kMaxMethods = 50'000;

SeriesId ContextSeries(Axis axis) {
  if (axis == kBytecodes) return kContextBytecodes;
  return axis == kBytes ? kContextBytes : kContextCalls;
}

// Names the methods of several subjects alike.
class MethodTable {
 public:
  explicit MethodTable(const Query& query) : query_(query) {}

  // The method of each of the subject's keys. `prefix` is that of its dimensions.
  std::vector<uint32_t> Resolve(Subject& subject, const std::string& prefix) {
    const Groups& methods =
        subject.GroupsOf(*subject.FindDimension(prefix.empty() ? "method" : prefix));
    const Groups& classes =
        subject.GroupsOf(*subject.FindDimension(prefix.empty() ? "class" : prefix + " class"));
    std::vector<uint32_t> of_group(methods.names.size(), UINT32_MAX);
    std::vector<uint32_t> of_key;
    for (Key key = 0; key < subject.keys(); ++key) {
      uint32_t& method = of_group[methods.of_key[key]];
      if (method == UINT32_MAX) method = names_.Intern(methods.names[methods.of_key[key]]);
      if (method == classes_.size()) classes_.push_back(classes.names[classes.of_key[key]]);
      of_key.push_back(method);
    }
    return of_key;
  }

  std::vector<int64_t> SumsByKey(Subject& subject, SeriesId series) const {
    const Mask mask = query_.scope.MaskOf(subject);
    std::vector<int64_t> sums(subject.keys());
    for (const Segment* segment : query_.scope.slices().segments) {
      segment->ForEach(series, [&](Key key, Lane lane, int64_t value) {
        if (mask.Has(key, lane)) sums[key] += value;
      });
    }
    return sums;
  }

  void AddMeasure(const char* name, Subject& subject, SeriesId series) {
    if (query_.index.catalog().Find(subject.name) != &subject) return;
    const std::vector<uint32_t> method_of = Resolve(subject, "");
    const std::vector<int64_t> sums = SumsByKey(subject, series);
    measures_.emplace_back(name);
    std::vector<int64_t>& column = values_.emplace_back(names_.names.size());
    for (Key key = 0; key < sums.size(); ++key) column[method_of[key]] += sums[key];
  }

  Answer Write(const std::map<std::pair<uint32_t, uint32_t>, int64_t>& edges) {
    std::vector<int64_t> weights(names_.names.size());
    for (std::vector<int64_t>& column : values_) {
      column.resize(weights.size());
      for (size_t method = 0; method < weights.size(); ++method) weights[method] += column[method];
    }
    // A caller that a filter leaves out is still the other end of an edge.
    for (const auto& [ends, calls] : edges) weights[ends.first] |= 1;
    const Settings all{{}, {{"rows", kMaxMethods}}};
    const Query unlimited{query_.index, query_.subject, all, query_.scope};
    Answer answer;
    std::vector<std::string> classes;
    std::vector<std::vector<int64_t>> values;
    std::vector<int64_t> row_of(weights.size(), -1);
    for (const uint32_t method : unlimited.PickRows(names_, weights)) {
      row_of[method] = std::ssize(answer.rows);
      answer.rows.push_back(names_.names[method]);
      classes.push_back(classes_[method]);
      values.emplace_back();
      for (const std::vector<int64_t>& column : values_) values.back().push_back(column[method]);
    }
    std::vector<std::array<int64_t, 3>> kept;
    for (const auto& [ends, calls] : edges) {
      if (row_of[ends.first] < 0 || row_of[ends.second] < 0) continue;
      kept.push_back({row_of[ends.first], row_of[ends.second], calls});
    }
    answer.data.Add("classes", classes)
        .Add("measures", measures_)
        .Add("values", values)
        .Add("edges", kept)
        .Add("groups", std::ssize(weights) - std::ranges::count(weights, 0));
    return answer;
  }

 private:
  const Query& query_;
  Groups names_;
  std::vector<std::string> classes_;
  std::vector<std::string> measures_;
  std::vector<std::vector<int64_t>> values_;
};

}  // namespace

absl::StatusOr<Answer> AskFlame(const Query& query) {
  Subject& contexts = query.index.catalog().contexts();
  const auto parent_of = [&](Key key) { return static_cast<Key>(contexts.ValueOf(key, 0)); };
  // A stack passes if any of its methods does. Parents come before their children.
  Mask mask = query.scope.MaskOf(contexts);
  if (!mask.by_lane && !mask.passes.empty()) {
    mask.passes[Catalog::kRootContext] = mask.passes[Catalog::kOverflowContext] = 0;
    for (Key key = 1; key < mask.passes.size(); ++key) {
      mask.passes[key] |= mask.passes[parent_of(key)];
    }
  }
  std::vector<int64_t> own(contexts.keys());
  for (const Segment* segment : query.scope.slices().segments) {
    segment->ForEach(ContextSeries(query.axis()), [&](Key key, Lane lane, int64_t value) {
      if (mask.Has(key, lane)) own[key] += value;
    });
  }
  std::vector<int64_t> totals = own;
  for (Key key = totals.size() - 1; key > 0; --key) totals[parent_of(key)] += totals[key];
  int64_t least = totals[0] / kFinestFlameShare + 1;
  const auto shown = [&](int64_t total) { return total >= least; };
  while (static_cast<size_t>(std::ranges::count_if(totals, shown)) > kMaxFlameNodes) least *= 2;

  const Groups& methods = contexts.GroupsOf(contexts.dimensions.front());
  RowNumbers rows(methods);
  std::vector<std::array<int64_t, 4>> nodes = {{-1, -1, totals[0], own[0]}};
  absl::flat_hash_map<Key, int64_t> node_of = {{Catalog::kRootContext, 0}};
  for (Key key = 1; key < totals.size(); ++key) {
    if (!shown(totals[key])) continue;
    node_of[key] = std::ssize(nodes);
    nodes.push_back({node_of[parent_of(key)], rows.Of(methods.of_key[key]), totals[key], own[key]});
  }
  Answer answer{{}, rows.names()};
  answer.data.Add("nodes", nodes).Add("overflow", totals[Catalog::kOverflowContext]);
  return answer;
}

absl::StatusOr<Answer> AskStacks(const Query& query) {
  Catalog& catalog = query.index.catalog();
  Subject& instructions = catalog.instructions();
  const auto key_of = [&](MethodId id) { return instructions.Pair(static_cast<uint64_t>(id), 0); };
  const std::vector<Column> columns = query.Columns(kStackColumns);
  for (const Segment* segment : query.scope.slices().segments) {
    if (!segment->stack.empty()) key_of(segment->stack.back());
  }
  const Mask mask = query.scope.MaskOf(instructions);
  const Groups& methods = instructions.GroupsOf(instructions.dimensions.front());
  RowNumbers rows(methods);
  RowNumbers threads(catalog.Threads());
  std::vector<std::vector<uint32_t>> stacks(columns.size());
  std::vector<int64_t> lanes(columns.size(), -1);
  for (size_t index = 0; index < columns.size(); ++index) {
    const Segment* sample = nullptr;
    for (const Segment* segment : columns[index].segments) {
      const auto passes = [&](MethodId id) { return mask.Has(key_of(id), segment->lane); };
      if (!std::ranges::any_of(segment->stack, passes)) continue;
      // Zoomed in, one step makes the call that the column stands for, and those after it leave.
      if (sample == nullptr || sample->steps() > 1 ||
          segment->stack.size() > sample->stack.size()) {
        sample = segment;
      }
    }
    if (sample == nullptr) continue;
    lanes[index] = threads.Of(catalog.Threads().Of(0, sample->lane));
    for (const MethodId id : sample->stack) {
      stacks[index].push_back(rows.Of(methods.of_key[key_of(id)]));
    }
  }
  Answer answer{{}, rows.names()};
  answer.data.Add("edges", EdgesOf(columns))
      .Add("stacks", stacks)
      .Add("lanes", lanes)
      .Add("threads", threads.names());
  return answer;
}

absl::StatusOr<Answer> AskMethods(const Query& query) {
  Catalog& catalog = query.index.catalog();
  MethodTable table(query);
  table.AddMeasure("bytecodes", catalog.instructions(), kInstructionCount);
  table.AddMeasure("calls", catalog.calls(), kCallCount);
  table.AddMeasure("objects", catalog.objects(), kObjectCount);
  if (catalog.objects().FindMeasure("size")) {
    table.AddMeasure("bytes", catalog.objects(), kObjectBytes);
  }
  const std::vector<uint32_t> callers = table.Resolve(catalog.calls(), "caller");
  const std::vector<uint32_t> callees = table.Resolve(catalog.calls(), "");
  const std::vector<int64_t> calls = table.SumsByKey(catalog.calls(), kCallCount);
  std::map<std::pair<uint32_t, uint32_t>, int64_t> edges;
  for (Key key = 0; key < calls.size(); ++key) {
    const bool has_caller = catalog.calls().ValueOf(key, 0) != 0;
    if (calls[key] != 0 && has_caller) edges[{callers[key], callees[key]}] += calls[key];
  }
  return table.Write(edges);
}

}  // namespace startrail::viewer
