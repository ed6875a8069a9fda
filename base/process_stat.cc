#include "base/process_stat.h"

#include <unistd.h>

#include <cstdint>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/files.h"

namespace startrail {

std::optional<ProcessStat> ReadProcessStat(const std::string& folder) {
  // It reads "PID (NAME) STATE PARENT ...", and the name may hold anything.
  enum Field { kState = 1, kParent = 2, kUserTicks = 12, kSystemTicks = 13 };
  const std::string line = ReadFile(folder + "/stat").value_or("");
  const size_t name_end = line.rfind(')');
  if (name_end == std::string::npos) return std::nullopt;
  const std::vector<std::string> fields = absl::StrSplit(line.substr(name_end), ' ');
  pid_t parent = 0;
  int64_t user = 0;
  int64_t system = 0;
  if (fields.size() <= kSystemTicks || !absl::SimpleAtoi(fields[kParent], &parent) ||
      !absl::SimpleAtoi(fields[kUserTicks], &user) ||
      !absl::SimpleAtoi(fields[kSystemTicks], &system))
    return std::nullopt;
  return ProcessStat{fields[kState] != "R" && fields[kState] != "D", parent,
                     std::chrono::milliseconds((user + system) * 1000 / sysconf(_SC_CLK_TCK))};
}

}  // namespace startrail
