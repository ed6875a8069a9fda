#include "agent/core/event_source.h"

#include <cstdio>
#include <cstring>

#include "agent/core/session.h"

namespace startrail {

absl::Status EventSource::Listen() {
  const bool per_thread = callbacks_.ClassLoad != nullptr || callbacks_.ClassPrepare != nullptr ||
                          callbacks_.ThreadEnd != nullptr;
  const bool early = session_.early() && (!per_thread || session_.sees_early_classes());
  const jvmtiEventCallbacks none{};
  const absl::StatusOr<Jvmti> jvmti =
      std::memcmp(&callbacks_, &none, sizeof(none)) == 0
          ? session_.environments().Create(capabilities_, early, /*open=*/false)
          : session_.environments().Share(capabilities_, early, callbacks_);
  return jvmti.ok() ? Listen(*jvmti, callbacks_) : jvmti.status();
}

absl::Status EventSource::Listen(Jvmti jvmti, const jvmtiEventCallbacks& callbacks) {
  jvmti_ = jvmti;
  return session_.environments().Enable(jvmti, callbacks, *this);
}

void EventSource::Contain(const std::exception& error) noexcept {
  try {
    session_.recorder().Emit(RecordId::kLost, {"agent-error", error.what(), 1});
  } catch (const std::exception&) {
    std::fputs("startrail: out of memory; the trace lacks events\n", stderr);
  }
}

}  // namespace startrail
