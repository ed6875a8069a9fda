#include "proto/control/trace_list.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>

namespace startrail {

TraceList::TraceList(const std::string& path)
    : path_(path), file_(open(path.c_str(), O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC)) {
  if (file_.valid()) flock(file_.get(), LOCK_EX);
}

std::vector<std::string> TraceList::NamesIn(const std::string& path) {
  std::vector<std::string> names;
  std::ifstream in(path);
  for (std::string name; std::getline(in, name, '\0');) names.push_back(name);
  return names;
}

bool TraceList::Add(const std::string& name) {
  return write(file_.get(), name.c_str(), name.size() + 1) == std::ssize(name) + 1;
}

}  // namespace startrail
