// Reads the JDK's own class files before the JVM loads them, through its jimage library.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace startrail {

class JdkImage {
 public:
  // Empty unless this JDK has an image, and a library whose interface is known.
  static std::optional<JdkImage> Open(const std::string& java_home, int java_version);

  // Empty if java.base has no such class.
  std::string ReadBaseClass(std::string_view internal_name) const;

 private:
  void* image_ = nullptr;  // shared with the JVM, and never closed
  int64_t (*find_)(void* image, const char* module, const char* version, const char* name,
                   int64_t* size) = nullptr;
  int64_t (*read_)(void* image, int64_t location, char* buffer, int64_t size) = nullptr;
};

}  // namespace startrail
