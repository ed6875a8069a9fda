#include "tools/attach/jvm_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "absl/strings/str_cat.h"
#include "base/checksum.h"
#include "base/files.h"

namespace startrail {

absl::Status JvmFolder::Create(const std::string& parent) {
  if (absl::Status status = folder_.Create(jvm_.root() + parent); !status.ok()) return status;
  // Whoever is in the container could put a link in its place.
  descriptor_ = FileDescriptor(open(folder_.path().c_str(), O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (!descriptor_.valid()) return SystemError("cannot open " + folder_.path());
  jvm_.GiveAway(descriptor_);
  return absl::OkStatus();
}

absl::StatusOr<std::string> JvmFolder::Put(const std::string& name, std::string_view bytes) const {
  const FileDescriptor file(
      openat(descriptor_.get(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR));
  if (!file.valid() || !WriteAll(file.get(), bytes))
    return SystemError("cannot write " + OurPath(name));
  jvm_.GiveAway(file);
  return JvmPath(name);
}

absl::StatusOr<std::string> PlaceLibrary(const JvmProcess& jvm, const std::string& library,
                                         JvmFolder& folder) {
  if (jvm.Sees(library)) return library;
  const absl::StatusOr<std::string> bytes = ReadFile(library);
  if (!bytes.ok())
    return absl::NotFoundError(
        absl::StrCat("cannot read ", library, ": ", bytes.status().message()));
  const std::string name = absl::StrCat("libstartrail-", absl::Hex(ChecksumOf(*bytes)), ".so");
  // The JVM never unloads a copy. Given its path again, it needs no file.
  if (std::optional<std::string> loaded = jvm.PathOfLoaded(name)) return *std::move(loaded);
  for (const std::string& parent : {std::string("/tmp"), std::string("/var/tmp"),
                                    std::string("/dev/shm"), jvm.WorkingFolder()}) {
    struct statvfs mount {};
    if (statvfs((jvm.root() + parent).c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) == 0 &&
        folder.Create(parent).ok()) {
      return folder.Put(name, *bytes);
    }
  }
  return absl::FailedPreconditionError(
      "the JVM cannot see the agent, and a copy could not be run from its /tmp, /var/tmp, /dev/shm "
      "or working folder; mount " +
      library + " at the same path in its container");
}

}  // namespace startrail
