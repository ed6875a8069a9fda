// A pseudo-terminal for a command to write to.
#pragma once

#include <poll.h>
#include <pty.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string>

#include "gtest/gtest.h"

namespace startrail {

class Terminal {
 public:
  Terminal() { EXPECT_EQ(openpty(&screen_, &device_, nullptr, nullptr, nullptr), 0); }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() {
    close(screen_);
    close(device_);
  }

  std::string path() const { return ttyname(device_); }
  // All that has been written so far.
  const std::string& Text() {
    std::array<char, 4096> block{};
    for (pollfd wait{screen_, POLLIN, 0}; poll(&wait, 1, 20) > 0;) {
      text_.append(block.data(), std::max<ssize_t>(read(screen_, block.data(), block.size()), 0));
    }
    return text_;
  }

 private:
  int screen_ = -1;
  int device_ = -1;
  std::string text_;
};

}  // namespace startrail
