// Reads the JDK's own class files before the JVM loads them, through its jimage library.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace startrail {

class JdkImage {
 public:
  // Empty unless this JDK has an image, and a library that gives Object's class file when asked.
  static std::optional<JdkImage> Open(const std::string& java_home) {
    void* library = dlopen((java_home + "/lib/libjimage.so").c_str(), RTLD_LAZY);
    JdkImage image;
    void* (*open)(const char* path, int32_t* error) = nullptr;
    if (library == nullptr || !Bind(library, "JIMAGE_Open", open) ||
        !Bind(library, "JIMAGE_FindResource", image.find_) ||
        !Bind(library, "JIMAGE_GetResource", image.read_)) {
      return std::nullopt;
    }
    int32_t error = 0;
    image.image_ = open((java_home + "/lib/modules").c_str(), &error);
    if (image.image_ == nullptr || !image.ReadBaseClass("java/lang/Object").starts_with(kMagic))
      return std::nullopt;
    return image;
  }

  // Empty if java.base has no such class.
  std::string ReadBaseClass(std::string_view internal_name) const {
    int64_t size = 0;
    const std::string name = std::string(internal_name) + ".class";
    const int64_t location = find_(image_, "java.base", "", name.c_str(), &size);
    if (location == 0) return {};
    std::string bytes(size, '\0');
    if (read_(image_, location, bytes.data(), size) != size) return {};
    return bytes;
  }

 private:
  static constexpr std::string_view kMagic = "\xca\xfe\xba\xbe";

  template <typename Function>
  static bool Bind(void* library, const char* name, Function*& function) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    return function != nullptr;
  }

  void* image_ = nullptr;  // shared with the JVM, and never closed
  int64_t (*find_)(void* image, const char* module, const char* version, const char* name,
                   int64_t* size) = nullptr;
  int64_t (*read_)(void* image, int64_t location, char* buffer, int64_t size) = nullptr;
};

}  // namespace startrail
