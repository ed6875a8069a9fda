// The operations that one or more reports want, run in one pass over a trace.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "tools/analyzer/operation.h"

namespace startrail {

class Analysis : public Operation {
 public:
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

  Needs needs() const override {
    Needs needs{.profile = with_profile_};
    for (const std::unique_ptr<Operation>& used : owned_) needs.operations.push_back(used.get());
    return needs;
  }
  bool AfterChunk(const Chunk& /*chunk*/) final { return with_profile_; }

 private:
  std::vector<std::unique_ptr<Operation>> owned_;
  bool with_profile_ = false;
};

}  // namespace startrail
