#include "agent/hotspot/vm/jdk_image.h"

#include <dlfcn.h>

namespace startrail {
namespace {

constexpr int kLastKnownImageVersion = 25;

template <typename Function>
bool Bind(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  return function != nullptr;
}

}  // namespace

std::optional<JdkImage> JdkImage::Open(const std::string& java_home, int java_version) {
  if (java_version > kLastKnownImageVersion) return std::nullopt;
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
  if (image.image_ == nullptr) return std::nullopt;
  return image;
}

std::string JdkImage::ReadBaseClass(std::string_view internal_name) const {
  int64_t size = 0;
  const std::string name = std::string(internal_name) + ".class";
  const int64_t location = find_(image_, "java.base", "", name.c_str(), &size);
  if (location == 0) return {};
  std::string bytes(size, '\0');
  if (read_(image_, location, bytes.data(), size) != size) return {};
  return bytes;
}

}  // namespace startrail
