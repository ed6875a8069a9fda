// A table is a kind of event that views can show. Its events are told apart by a key, which
// stands for the values of all fields that are not amounts or times.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/viewer/index/time_bucket.h"

namespace startrail::viewer {

// A way to group events: by method, by class, by the value of a field.
struct Dimension {
  std::string name;
  std::string entity;  // what its groups are, such as Method
  size_t column = 0;   // of the key
  // Null for the thread, which cells hold beside the key.
  std::function<std::string(uint64_t)> name_of;
  // Set for methods and classes.
  std::function<bool(uint64_t)> is_application = nullptr;
};

struct Measure {
  std::string name;
  SeriesId series = 0;
};

// Groups with one name are one group, so that a name means the same in every trace.
struct Groups {
  std::vector<std::string> names;
  std::vector<uint32_t> of_key;  // or of the thread
  bool by_thread = false;
  absl::flat_hash_map<std::string, uint32_t> by_name;

  uint32_t Of(Key key, ThreadIndex thread_index) const {
    return of_key[by_thread ? thread_index : key];
  }
  uint32_t Intern(std::string name);
};

class EventTable {
 public:
  // Past this many keys, events with new values share one key, whose groups are "(other)".
  static constexpr size_t kMaxTuples = 1U << 18;
  static constexpr uint64_t kOther = UINT64_MAX;

  EventTable(std::string event, size_t columns) : name(std::move(event)), columns_(columns) {}

  // For tables of two columns whose keys the program's names bound.
  Key Pair(uint64_t first, uint64_t second);
  Key Tuple(const std::vector<uint64_t>& values);
  // A key that is never looked up.
  Key Append(std::span<const uint64_t> values);

  size_t keys() const { return keys_; }
  uint64_t ValueOf(Key key, size_t column) const { return values_[key * columns_ + column]; }
  const Dimension* FindDimension(std::string_view dimension) const;
  std::optional<SeriesId> FindMeasure(std::string_view measure) const;
  // The dimension is one of this table's, and not the thread.
  const Groups& GroupsOf(const Dimension& dimension);
  // For each key, whether its events belong to the application: by their method, or else by their
  // class. Empty if they have neither.
  const std::vector<uint8_t>& ApplicationKeys();

  std::string name;
  std::vector<Dimension> dimensions;
  std::vector<Measure> measures;  // the first is the count
  // For Pair: gives the values that stand for these.
  std::function<std::pair<uint64_t, uint64_t>(uint64_t, uint64_t)> first_namesakes;

 private:
  size_t columns_;
  size_t keys_ = 0;
  std::vector<uint64_t> values_;
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, Key> pairs_;
  absl::flat_hash_map<std::vector<uint64_t>, Key> tuples_;
  std::map<std::string, Groups> groups_;
  std::vector<uint8_t> application_keys_;
};

}  // namespace startrail::viewer
