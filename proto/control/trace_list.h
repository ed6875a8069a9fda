// The file in which the JVMs of one `startrail run` name their traces, so that none replaces
// another's. A zero byte ends each name.
#pragma once

#include <string>
#include <vector>

#include "base/file_descriptor.h"

namespace startrail {

// Holds the file's lock while it lives.
class TraceList {
 public:
  explicit TraceList(const std::string& path);

  // False for a JVM that starts after `run` has ended, or that cannot reach its files.
  bool is_open() const { return file_.valid(); }
  bool empty() const { return NamesIn(path_).empty(); }
  bool Add(const std::string& name);
  // Takes no lock, as a JVM may hold it while it waits for the reader of a FIFO.
  static std::vector<std::string> NamesIn(const std::string& path);

 private:
  std::string path_;
  FileDescriptor file_;
};

}  // namespace startrail
