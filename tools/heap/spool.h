// Keeps blocks of bytes in a nameless temporary file, so that input which comes once, as from a
// pipe, can be read several times without being held in memory.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string_view>

#include "absl/status/status.h"

namespace startrail {

class Spool {
 public:
  // A failure is reported by ForEach.
  void Append(std::string_view block);
  // Stops at the first block that `read` fails on. Nothing is appended afterwards.
  absl::Status ForEach(const std::function<absl::Status(std::string_view block)>& read);

 private:
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  void Open();

  std::unique_ptr<std::FILE, Close> file_;
  absl::Status status_;
};

}  // namespace startrail
