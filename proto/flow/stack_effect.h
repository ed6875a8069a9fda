// What some words do to any call stack that they suit: they replace its top frames.
//
//   words:    a path of f that returns, a path of g, the first path of h
//   resumed:  f, g        the stack must be   ... g f
//   left:     g, h        and becomes         ... g h
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "proto/flow/flow.h"

namespace startrail {

struct StackEffect {
  struct Place {
    uint32_t method = 0;
    Token token = 0;
  };

  // A loop whose length varies is mispredicted. So this many places of each list are read whether
  // it has them or not, and must be there in memory.
  static constexpr size_t kReadAtOnce = 5;

  // The frames that were there and go on, from the top down, each with its first path here.
  std::span<const Place> resumed;
  // The frames in their place afterwards, from the bottom up, each with its last path.
  std::span<const Place> left;
  // Whether the frame below those that are resumed makes a call.
  bool calls_from_below = false;

  // How many frames that were there take part.
  size_t reach() const { return resumed.size() + (calls_from_below ? 1 : 0); }
  // How many of them return: all that are resumed, or all but the lowest.
  size_t ended() const { return resumed.size() - (calls_from_below || left.empty() ? 0 : 1); }
};

}  // namespace startrail
