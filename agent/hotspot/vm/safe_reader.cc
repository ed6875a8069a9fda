#include "agent/hotspot/vm/safe_reader.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <vector>

namespace startrail {

absl::StatusOr<SafeReader> SafeReader::Open() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return SystemError("cannot make a pipe");
  SafeReader reader;
  reader.out_of_pipe_ = FileDescriptor(ends[0]);
  reader.into_pipe_ = FileDescriptor(ends[1]);
  reader.pipe_bytes_ = std::max(fcntl(ends[1], F_GETPIPE_SZ), PIPE_BUF);
  return reader;
}

bool SafeReader::Copy(std::span<const char* const> places, size_t bytes, char* out) const {
  std::vector<iovec> pieces;
  pieces.reserve(places.size());
  for (const char* place : places) pieces.push_back({const_cast<char*>(place), bytes});
  const size_t total = places.size() * bytes;
  const ssize_t written = writev(into_pipe_.get(), pieces.data(), static_cast<int>(pieces.size()));
  // Also after a failure, which may have left a part in the pipe.
  const ssize_t copied = read(out_of_pipe_.get(), out, total);
  return written == copied && static_cast<size_t>(copied) == total;
}

void SafeReader::Gather(std::span<const char* const> places, size_t bytes, char* out) const {
  const size_t batch_size = std::clamp<size_t>(pipe_bytes_ / bytes, 1, IOV_MAX);
  for (size_t first = 0; first < places.size(); first += batch_size) {
    const size_t end = std::min(first + batch_size, places.size());
    if (Copy(places.subspan(first, end - first), bytes, out + first * bytes)) continue;
    for (size_t i = first; i < end; ++i) {
      char* to = out + i * bytes;
      if (!Copy(places.subspan(i, 1), bytes, to)) std::memset(to, 0, bytes);
    }
  }
}

}  // namespace startrail
