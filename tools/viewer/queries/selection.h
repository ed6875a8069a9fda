// What the user has picked: a stretch of time, some entities, or both.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/viewer/index/trace_index.h"

namespace startrail::viewer {

struct Selection {
  struct Time {
    Axis axis = kSteps;
    uint64_t from = 0;
    uint64_t to = 0;
    bool detail = false;  // the user will wait for more of it to be read again
  };
  // By name, so that they mean the same in every trace.
  struct Entities {
    std::string entity;              // such as Method
    std::string dimension;           // where a subject has several of that entity
    std::vector<std::string> names;  // all, if there is none
    std::string pattern;             // a regular expression that they must contain
    bool exclude = false;            // or must not
  };

  std::optional<Time> time;
  std::optional<Entities> entities;
};

// The events of one subject that belong to some entities.
struct Mask {
  bool applies = true;  // false if the subject has no such entities, and so all events pass
  bool by_lane = false;
  std::vector<uint8_t> passes;  // by key or lane; empty for all

  bool Has(Key key, Lane lane) const { return passes.empty() || passes[by_lane ? lane : key] != 0; }
};

// The part of a trace that a selection covers.
class Scope {
 public:
  static absl::StatusOr<Scope> Open(TraceIndex& index, const Selection& selection);

  const Slices& slices() const { return *slices_; }
  Mask MaskOf(Subject& subject) const;
  // The sum of a series for each group.
  std::vector<int64_t> Totals(Subject& subject, SeriesId series, const Groups& groups) const;

 private:
  struct Pattern;

  Catalog* catalog_ = nullptr;
  std::shared_ptr<const Slices> slices_;
  std::optional<Selection::Entities> entities_;
  std::shared_ptr<const Pattern> pattern_;
};

}  // namespace startrail::viewer
