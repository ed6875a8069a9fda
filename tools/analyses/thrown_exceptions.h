// Follows each exception from its throw, through any rethrows, to the handler that keeps it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "tools/analyzer/operation.h"

namespace startrail {

class ThrownExceptions : public Operation {
 public:
  // The class, and the sites of the throw and of the last catch. The latter has no method if no
  // traced code kept the exception.
  using Key = std::tuple<ClassId, Site, Site>;
  struct First {
    uint64_t order = UINT64_MAX;                                 // among all throws
    std::shared_ptr<const std::map<ClassId, uint64_t>> earlier;  // throws of other classes
    uint64_t number = 0;                                         // among those of its own
    std::optional<std::string> message;                          // as for ReadJavaValues
  };
  struct Group {
    uint64_t count = 0;
    First first;
  };

  Needs needs() const override;
  void Start(const TraceView& trace) override { trace_ = &trace; }
  void Observe(ThreadId thread, const Record& record) override;
  bool AfterChunk(const Chunk& chunk) override;
  bool TakesRetired() const override { return true; }
  void AddWantedClasses(const Program& program,
                        absl::flat_hash_set<ClassId>& wanted) const override;
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

  // For OnRetire and Finish.
  std::map<Key, Group> TakeGroups() { return std::exchange(groups_, {}); }

 private:
  struct Open {
    uint64_t id = 0;
    Key key;
    First first;
    const Value* record = nullptr;  // its throw's, until the chunk's end
  };

  void Close(const Open& exception);

  const TraceView* trace_ = nullptr;
  std::map<ThreadId, std::deque<Open>> open_;  // the latest last
  std::map<Key, Group> groups_;
  // These count the throws outside the chosen calls too, as a PLACE does.
  uint64_t throws_ = 0;
  std::map<ClassId, uint64_t> counts_;
  std::shared_ptr<const std::map<ClassId, uint64_t>> snapshot_;
  ClassId latest_class_ = ClassId::kNone;
};

}  // namespace startrail
