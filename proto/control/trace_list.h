// The file in which the JVMs of one `startrail run` name their traces, so that none replaces
// another's. A zero byte ends each name.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <string>
#include <vector>

#include "base/file_descriptor.h"

namespace startrail {

// Holds the file's lock while it lives.
class TraceList {
 public:
  explicit TraceList(const std::string& path)
      : path_(path), file_(open(path.c_str(), O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC)) {
    if (file_.valid()) flock(file_.get(), LOCK_EX);
  }

  // False for a JVM that starts after `run` has ended, or that cannot reach its files.
  bool is_open() const { return file_.valid(); }
  bool empty() const { return NamesIn(path_).empty(); }
  bool Add(const std::string& name) {
    return write(file_.get(), name.c_str(), name.size() + 1) == std::ssize(name) + 1;
  }
  // Takes no lock, as a JVM may hold it while it waits for the reader of a FIFO.
  static std::vector<std::string> NamesIn(const std::string& path) {
    std::vector<std::string> names;
    std::ifstream in(path);
    for (std::string name; std::getline(in, name, '\0');) names.push_back(name);
    return names;
  }

 private:
  std::string path_;
  FileDescriptor file_;
};

}  // namespace startrail
