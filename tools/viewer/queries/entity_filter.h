// Matches the names and the regular expression of a selection with the entities of a trace.
#pragma once

#include <re2/re2.h>

#include <optional>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "tools/viewer/queries/selection.h"

namespace startrail::viewer {

class EntityFilter {
 public:
  explicit EntityFilter(const Selection::Entities& entities);

  // An error if the expression is malformed. Nothing below may then be used.
  absl::Status status() const;
  const Selection::Entities& entities() const { return entities_; }
  // Takes the events of other entities out of the mask.
  void Narrow(Catalog& catalog, EventTable& table, Mask& mask) const;
  // Says what matches no entity that has an event, with the nearest name; empty if some entity
  // does.
  std::string Unmatched(Catalog& catalog) const;

 private:
  bool IsNamed(const std::string& name) const;
  bool Picks(const std::string& name) const;
  absl::flat_hash_set<std::string> MethodsOfPickedSites(Catalog& catalog) const;

  Selection::Entities entities_;
  absl::flat_hash_set<std::string> names_;
  std::optional<RE2> expression_;
};

}  // namespace startrail::viewer
