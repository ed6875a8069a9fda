// Records the entries and exits of methods without probes: native and opaque ones.
#pragma once

#include <mutex>
#include <optional>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "agent/core/session.h"
#include "agent/instrument/selection.h"

namespace startrail {

struct ForeignMethod {
  MethodId id = MethodId::kNone;
  Token first_token = 0;  // 0 if its calls are not wanted
  Selector selector = 0;
  EdgeSet watched = 0;
  bool dumps_heap = false;
  bool slow = false;  // the spec wants more than tokens
};

class ForeignFrames {
 public:
  explicit ForeignFrames(Session& session)
      : session_(session), selection_(ProbeSelection::Of(session.spec())) {}

  // Writes its flow table, if the spec wants its calls.
  ForeignMethod Describe(MethodId id, const MemberRef& member);
  std::optional<ForeignMethod> Find(Token first_token);
  // 0 for a method that has no such table.
  Token FirstTokenOf(MethodId id);

  void Enter(Jni jni, ThreadState& thread, const ForeignMethod& method, jobject receiver);
  // An exception may be pending.
  void Exit(Jni jni, ThreadState& thread, const ForeignMethod& method, bool by_exception);

 private:
  Session& session_;
  ProbeSelection selection_;
  std::mutex mutex_;
  absl::flat_hash_map<Token, ForeignMethod> by_token_;
  absl::flat_hash_map<MethodId, Token> first_tokens_;
};

}  // namespace startrail
