// The native methods of OtherLibraries.
#include <google/protobuf/wrappers.pb.h>
#include <jni.h>
#include <zstd.h>

#include <string>

extern "C" JNIEXPORT jstring JNICALL Java_OtherLibraries_versions(JNIEnv* jni, jclass /*type*/) {
  constexpr int kMinor = GOOGLE_PROTOBUF_VERSION / 1000;
  const std::string text = "protobuf " + std::to_string(kMinor / 1000) + "." +
                           std::to_string(kMinor % 1000) + ", zstd " + ZSTD_versionString();
  return jni->NewStringUTF(text.c_str());
}

extern "C" JNIEXPORT jlong JNICALL Java_OtherLibraries_roundTrip(JNIEnv* /*jni*/, jclass /*type*/,
                                                                 jlong number) {
  google::protobuf::Int64Value message;
  message.set_value(number);
  std::string bytes = message.SerializeAsString();
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
  bytes.assign(bytes.size(), '\0');
  ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size());
  return message.ParseFromString(bytes) ? message.value() : -1;
}
