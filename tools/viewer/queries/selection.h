// What the user has picked: a stretch of time, some entities, the application, or several of these.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/viewer/index/trace_index.h"

namespace startrail::viewer {

class EntityFilter;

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
    std::string dimension;           // where a table has several of that entity
    std::vector<std::string> names;  // all, if there is none
    std::string pattern;             // a regular expression that they must contain
    bool exclude = false;            // or must not
  };

  std::optional<Time> time;
  std::optional<Entities> entities;
  // The expression among whose matches `entities` were clicked. It still filters if one of the two
  // picks threads and the other does not.
  std::optional<Entities> search = std::nullopt;
  bool application_only = false;  // has no effect on a trace without application code
};

// The events of one table that belong to some entities.
struct Mask {
  enum Fit : uint8_t {
    kExact,
    kByMethod,  // the table has no sites, so the methods that hold them stand in
    kNone,      // the table has no such entities, and so all events pass
  };

  Fit fit = kExact;
  // Each is empty for all.
  std::vector<uint8_t> keys;
  std::vector<uint8_t> threads;

  bool Has(Key key, ThreadIndex thread_index) const {
    return (keys.empty() || keys[key] != 0) && (threads.empty() || threads[thread_index] != 0);
  }
  // Calls visit(key, thread, value) for the cells that pass.
  template <typename Visit>
  void ForEach(std::span<const TimeBucket* const> buckets, SeriesId series, Visit visit) const {
    for (const TimeBucket* bucket : buckets) {
      bucket->ForEach(series, [&](Key key, ThreadIndex thread_index, int64_t value) {
        if (Has(key, thread_index)) visit(key, thread_index, value);
      });
    }
  }
  bool HasAny(std::span<const TimeBucket* const> buckets, SeriesId series) const {
    bool found = false;
    ForEach(buckets, series, [&](Key, ThreadIndex, int64_t) { found = true; });
    return found;
  }
};

// The part of a trace that a selection covers.
class Scope {
 public:
  static absl::StatusOr<Scope> Open(TraceIndex& index, const Selection& selection);

  const Slices& slices() const { return *slices_; }
  bool application_only() const { return application_only_; }
  // What is selected apart from threads; null for nothing.
  const Selection::Entities* entities() const;
  Mask MaskOf(EventTable& table) const;
  // The same, but with the library's events even if only the application is selected.
  Mask EntityMaskOf(EventTable& table) const;
  // The sum of a series for each group.
  std::vector<int64_t> Totals(EventTable& table, SeriesId series, const Groups& groups) const {
    return Totals(MaskOf(table), series, groups);
  }
  std::vector<int64_t> Totals(const Mask& mask, SeriesId series, const Groups& groups) const;
  // Says which names or expression match nothing in the whole trace; empty if none is so.
  std::string Unmatched() const;

 private:
  Catalog* catalog_ = nullptr;
  std::shared_ptr<const Slices> slices_;
  // At most one of threads, and one of anything else.
  std::vector<std::shared_ptr<const EntityFilter>> filters_;
  bool application_only_ = false;
};

}  // namespace startrail::viewer
