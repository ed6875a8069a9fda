// Tells the reader where a thread stands while a method runs that is too large for any probe. Its
// callers may be running already, with paths that only its return would imply.
//
// Such a method cannot be changed. So those that it may call look at the stack as they start, and
// so does a caller that gets an exception from it. docs/design/probes.md has the rule.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <limits>
#include <mutex>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "agent/core/session.h"
#include "agent/instrument/implied_paths.h"

namespace startrail {

class UntracedCallers {
 public:
  explicit UntracedCallers(Session& session) : session_(session) {}

  // Call these for each method as its class loads; the second once Classes has the code.
  void AddUntraced(Jni jni, MethodId id, const UntracedMethod& method);
  void AddTraced(const LoadedCode& code) const;

  // Comes before a word of a method with probes, and before the entry of a native one.
  void BeforeWord(Jni jni, ThreadState& thread, uint32_t word);
  void BeforeEntry(Jni jni, ThreadState& thread, MethodId method, Selector selector);

  // A byte for each token's low bits, which is 0 if BeforeWord would do nothing.
  static const void* filter();
  // Is called when the probes must start to call BeforeWord, and returns once they do.
  std::function<void(Jni)> on_needed;

 private:
  using Selectors = std::array<std::atomic<bool>, std::numeric_limits<Selector>::max() + 1>;

  bool MayAwaitUntraced(const NodeTraits& node) const {
    return node.implies && own_[node.selector];
  }
  bool IsUntraced(MethodId method);
  // The depth of the topmost frame of a method that is near the top.
  std::optional<int> DepthOf(Jni jni, MethodId method);
  // Names the call that the topmost traced frame from that depth down is in. `node` is 0 unless
  // the frame has just left it.
  void NameCall(Jni jni, ThreadState& thread, int depth, uint16_t node);

  Session& session_;
  Selectors own_ = {};  // of the untraced methods
  Selectors callees_ = {};
  std::mutex mutex_;
  absl::flat_hash_set<MethodId> untraced_;
};

}  // namespace startrail
