// Knows the JDK's opaque methods before their classes load, so that their callers can have probes.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "agent/hotspot/vm/jdk_image.h"
#include "agent/instrument/opaque_callee.h"
#include "agent/runtime/foreign_frames.h"

namespace startrail {

class OpaqueCallees {
 public:
  OpaqueCallees(Session& session, ForeignFrames& frames);

  // If not, no caller records one.
  bool are_known() const { return image_.has_value(); }
  // A FindOpaqueCallee.
  const OpaqueCallee* Find(const ClassFile& caller, Opcode opcode, const MemberRef& callee);
  // Null unless this very method is one, and its calls are wanted.
  const OpaqueCallee* Find(const MemberRef& callee);
  // Whether a native method of the boot loader is one of them, or might be.
  bool Includes(const MemberRef& method);

 private:
  struct Method {
    size_t index;
    std::optional<OpaqueCallee> callee = std::nullopt;  // once it has been asked for
  };
  struct Owner {
    std::string bytes;
    std::optional<ClassFile> file;
    std::map<std::pair<std::string_view, std::string_view>, Method> methods;
    std::optional<Classes::Declaration> declaration;
  };

  Owner& Read(std::string_view name);

  Session& session_;
  ForeignFrames& frames_;
  std::optional<JdkImage> image_;
  std::mutex mutex_;
  std::map<std::string, Owner, std::less<>> owners_;
};

}  // namespace startrail
