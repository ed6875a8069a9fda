// Finds the application's instruction on whose behalf the library runs.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "tools/analyses/costs.h"
#include "tools/analyzer/operation.h"

namespace startrail {

// Only paths tell where in its method a caller stands.
inline absl::Status CheckBlame(const Schema& schema) {
  return RefuseIfUnmet(UnmetNeeds(schema, std::array{kNeedInstructionOrder}));
}

class AppFrames {
 public:
  AppFrames(const Program& program, SpaceRule spaces)
      : program_(program), spaces_(std::move(spaces)) {}

  bool Has(MethodId method) {
    const auto [known, added] = methods_.try_emplace(method);
    if (added) known->second = spaces_.Contains(Space::kApp, program_.ClassOf(method));
    return known->second;
  }
  Site SiteOf(Token token) const {
    const Path& path = program_.tables()[token];
    return {path.method, path.offset};
  }
  // For what happens at `own`, on top of that stack. No method if the stack has none of ours.
  Site Blame(Site own, std::span<const Frame> stack) {
    if (Has(own.method)) return own;
    for (size_t i = stack.size(); i-- > 0;) {
      if (Has(stack[i].method)) return SiteOf(stack[i].last);
    }
    return {};
  }
  // For a replay that retires classes.
  void ForgetIds() { methods_.clear(); }

 private:
  const Program& program_;
  const SpaceRule spaces_;
  absl::flat_hash_map<MethodId, bool> methods_;
};

// Gives each record with its thread's stack, for an operation that needs the flow but no call of
// it.
class RecordsWithStack : public Shard {
 public:
  using Take = std::function<void(const Record&, std::span<const Frame>)>;

  RecordsWithStack(const FlowDecoder& decoder, Take take)
      : decoder_(decoder), take_(std::move(take)) {}
  void OnRecord(const Record& record) override { take_(record, decoder_.stack()); }

 private:
  const FlowDecoder& decoder_;
  const Take take_;
};

}  // namespace startrail
