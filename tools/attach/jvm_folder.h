// A folder among a JVM's own files, for what it cannot see of ours. Only its user can enter it.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/temporary_file.h"
#include "tools/attach/jvm_process.h"

namespace startrail {

// It is removed with all that is in it.
class JvmFolder {
 public:
  explicit JvmFolder(const JvmProcess& jvm) : jvm_(jvm) {}

  // `parent` is a path of the JVM's.
  absl::Status Create(const std::string& parent = "/tmp");
  // Gives the path at which the JVM finds the new file.
  absl::StatusOr<std::string> Put(const std::string& name, std::string_view bytes) const;

  std::string OurPath(const std::string& name) const { return folder_.path() + "/" + name; }
  std::string JvmPath(const std::string& name) const {
    return OurPath(name).substr(jvm_.root().size());
  }

 private:
  const JvmProcess& jvm_;
  PrivateFolder folder_;
  FileDescriptor descriptor_;
};

// A path from which the JVM can load the library: that one, or else a copy in `folder`.
absl::StatusOr<std::string> PlaceLibrary(const JvmProcess& jvm, const std::string& library,
                                         JvmFolder& folder);

}  // namespace startrail
