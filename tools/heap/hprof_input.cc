#include "tools/heap/hprof_input.h"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "absl/strings/str_cat.h"

namespace startrail {
namespace {

constexpr size_t kBufferBytes = size_t{256} << 10;
constexpr size_t kMaxTextBytes = 65535;

}  // namespace

HprofInput::HprofInput(const std::string& path)
    : path_(path), file_(gzopen(path.c_str(), "rbe"), gzclose), buffer_(kBufferBytes, '\0') {
  if (file_ == nullptr) {
    const int error = errno;
    status_ = absl::ErrnoToStatus(error, "cannot open " + path);
    return;
  }
  if (Text(hprof::kMagic.size()) != hprof::kMagic) {
    status_ = absl::InvalidArgumentError(path + " is not an HPROF file");
    return;
  }
  const uint64_t version = Number(1);
  if (version < '1' || version > '3' || Number(1) != 0) {
    Fail("only HPROF 1.0.1 to 1.0.3 can be read");
  }
  is_android_ = version == '3';
  const uint32_t id_size = U4();
  if (id_size != 4 && id_size != 8) Fail("ids have neither 4 nor 8 bytes");
  if (ok()) id_size_ = id_size;
  Skip(8);  // the time
}

void HprofInput::Fail(std::string_view problem) {
  if (!ok()) return;
  status_ =
      absl::DataLossError(absl::StrCat(path_, ": byte ", offset(), ": ", std::string(problem)));
  filled_ = at_;
}

void HprofInput::ReadMore() {
  if (!ok()) return;
  std::memmove(buffer_.data(), buffer_.data() + at_, filled_ - at_);
  buffer_offset_ += at_;
  filled_ -= at_;
  at_ = 0;
  const int count = gzread(file_.get(), buffer_.data() + filled_, kBufferBytes - filled_);
  if (count > 0) {
    filled_ += count;
    return;
  }
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_BUF_ERROR) Fail("the file is cut short");
  if (error != Z_OK) Fail(error == Z_ERRNO ? "reading failed" : "the gzip data is damaged");
}

bool HprofInput::Fill(size_t bytes) {
  ReadMore();
  if (filled_ - at_ < bytes) Fail("the file is cut short");
  return ok();
}

BasicType HprofInput::Type() {
  const uint64_t code = Number(1);
  if (IsBasicType(code)) return static_cast<BasicType>(code);
  Fail(absl::StrCat("unknown type ", code));
  return BasicType::kByte;
}

std::string HprofInput::Text(uint64_t bytes) {
  if (bytes > kMaxTextBytes) Fail(absl::StrCat("a name is over ", kMaxTextBytes, " bytes long"));
  if (filled_ - at_ < bytes && !Fill(bytes)) return "";
  at_ += bytes;
  return buffer_.substr(at_ - bytes, bytes);
}

void HprofInput::Skip(uint64_t bytes) {
  while (bytes > 0 && (at_ < filled_ || Fill(1))) {
    const size_t step = std::min<uint64_t>(bytes, filled_ - at_);
    at_ += step;
    bytes -= step;
  }
}

std::optional<HprofInput::Header> HprofInput::NextRecord() {
  if (at_ == filled_) ReadMore();
  if (at_ == filled_) return std::nullopt;
  Header header{offset(), static_cast<uint8_t>(Number(1)), U4()};
  const uint32_t length = U4();
  header.end = offset() + length;
  return ok() ? std::optional(header) : std::nullopt;
}

void HprofInput::EndRecord(const Header& header) {
  if (offset() > header.end) Fail("a record is longer than it says");
  if (ok()) Skip(header.end - offset());
}

}  // namespace startrail
