// The tree of packs and operations, and which of them a user has switched on. A name such as
// metrics.size.run.value is a path in the tree: all but its last part are packs. Files in packs/
// register operations, and docs/metrics.md has an example.
//
//   Pipeline pipeline;
//   pipeline.Switch(/*on=*/{"triggers.gc"}, /*off=*/{"metrics.size"});
//   Assembly assembly(pipeline, std::cout);
//   Replay(reader, assembly.Enabled());
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "spec/option.h"
#include "tools/analyzer/operation.h"
#include "tools/analyzer/pipeline/metric.h"

namespace startrail {

class Assembly;

struct OperationType {
  std::string name;
  std::string summary;
  // Gets the options as the user has set them. Empty for a metric, which a printer computes.
  std::function<std::unique_ptr<Operation>(Assembly&, const std::vector<OperationOption>&)> create;
  std::vector<OperationOption> options = {};
  // The operations that it needs. They are switched on with it, and run before it.
  std::vector<std::string> uses = {};
  bool on = false;
  // The object graph is costly to record, so a pack or a glob leaves these out of what it asks for.
  bool needs_graph = false;

  const Metric* metric = nullptr;
  bool chosen = false;  // the user has switched it on or off
};

struct RegisterOperation {
  explicit RegisterOperation(OperationType type);
};

class Pipeline {
 public:
  Pipeline();

  // Transformers, metrics, triggers, printers, then other packs; within each, by name.
  const std::vector<OperationType>& operations() const { return operations_; }
  const OperationType* Find(std::string_view name) const;
  // A glob names operations, or packs for all that is in them. "metrics." may be left out, and a
  // metric has all the spellings of FindMetric. Fails if it names nothing.
  absl::StatusOr<std::vector<const OperationType*>> Match(const std::string& glob) const;
  // Match without those that need the object graph, unless it names no others.
  absl::StatusOr<std::vector<const OperationType*>> MatchAsked(const std::string& glob) const;
  // What any of the globs names, in the order of the tree.
  absl::StatusOr<std::vector<const OperationType*>> MatchAll(
      const std::vector<std::string>& globs) const;

  // Where two globs name one operation, the one that names fewer wins; in a tie, it is off. What
  // needs an operation that is switched off goes off too, unless it is in `on`: that fails.
  absl::Status Switch(const std::vector<std::string>& on, const std::vector<std::string>& off);
  // Takes GLOB.OPTION=VALUE, for each of those operations that has the option.
  absl::Status Set(std::string_view setting);

  // What every operation is told.
  SpaceRule rule;
  std::optional<Space> space;  // nothing for all three
  size_t jobs = 1;

 private:
  OperationType& Mutable(const OperationType* type) {
    return operations_[type - operations_.data()];
  }
  absl::Status SwitchDependencies();

  std::vector<OperationType> operations_;
};

// A pipeline's operations, made for one replay.
class Assembly {
 public:
  // Both must outlive it.
  Assembly(const Pipeline& pipeline, std::ostream& out) : pipeline_(pipeline), out_(out) {}

  // Those that are on, each after the ones that it uses.
  std::vector<Operation*> Enabled();
  // Makes the operation on first use. It must be registered, and no metric.
  Operation& Get(const std::string& name);
  template <typename T>
  T& Get(const std::string& name) {
    return dynamic_cast<T&>(Get(name));
  }
  // The events and fields that an operation needs, with those of the ones that it uses.
  std::vector<Need> EventsFor(const OperationType& type);

  const Pipeline& pipeline() const { return pipeline_; }
  std::ostream& out() const { return out_; }

 private:
  const Pipeline& pipeline_;
  std::ostream& out_;
  std::map<std::string, std::unique_ptr<Operation>> made_;
  std::vector<Operation*> order_;
};

}  // namespace startrail
