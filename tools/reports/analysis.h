// The operations that one or more reports want, run in one pass over a trace.
#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "proto/trace_reader.h"
#include "tools/analyzer/operation.h"

namespace startrail {

class Analysis {
 public:
  using Conclude = std::function<void(const TraceView&, const Profile&, const Coverage&)>;

  // All who ask for one type of operation share the first that was made.
  template <typename T, typename... Settings>
  T& Use(Settings&&... settings) {
    for (const std::unique_ptr<Operation>& operation : owned_) {
      if (auto* shared = dynamic_cast<T*>(operation.get())) return *shared;
    }
    owned_.push_back(std::make_unique<T>(std::forward<Settings>(settings)...));
    return static_cast<T&>(*owned_.back());
  }
  void UseProfile() { with_profile_ = true; }

  std::vector<Operation*> operations() const;
  bool with_profile() const { return with_profile_; }

  // Calls `conclude` once the operations have finished, says on stderr what the result does not
  // cover, and gives the exit code.
  int Run(TraceReader& reader, const RunPart& part, Conclude conclude);
  // Runs the operations, and says nothing.
  void Rehearse(TraceReader& reader, const RunPart& part);

 private:
  std::vector<std::unique_ptr<Operation>> owned_;
  bool with_profile_ = false;
};

}  // namespace startrail
