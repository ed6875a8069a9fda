// A JVM that is held in a pause cannot run the Java thread that acts on Ctrl-C or SIGTERM. For its
// life, this notices those signals on their way to the JVM's handlers.
#pragma once

namespace startrail {

// One may exist at a time.
class ShutdownSignals {
 public:
  ShutdownSignals();
  ~ShutdownSignals();
  ShutdownSignals(const ShutdownSignals&) = delete;
  ShutdownSignals& operator=(const ShutdownSignals&) = delete;

  bool seen() const;
};

}  // namespace startrail
