// Where the stored bytes of a trace go.
#pragma once

#include <string>
#include <string_view>

namespace startrail {

// A sink that can fail keeps its own status, and ignores what comes after a failure.
class ByteSink {
 public:
  virtual ~ByteSink() = default;
  virtual void Write(std::string_view bytes) = 0;
};

class StringSink final : public ByteSink {
 public:
  void Write(std::string_view bytes) override { bytes_.append(bytes); }
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace startrail
