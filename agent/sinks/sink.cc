#include "agent/sinks/sink.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "agent/sinks/trace_file.h"
#include "proto/container/part_names.h"

namespace startrail {
namespace {

constexpr size_t kWriteBytes = size_t{64} << 10;
constexpr int kPipeBytes = 1 << 20;
constexpr int kForever = -1;
constexpr int kDrainPatienceMillis = 5000;

}  // namespace

Sink::Sink(Destination destination, const OutputOptions& options, MemoryMeter& meter)
    : destination_(std::move(destination)),
      keep_parts_(options.keep_parts),
      never_waits_(options.drop_when_full),
      meter_(meter) {
  const int descriptor = destination_.descriptor.get();
  // Fails harmlessly on anything but a pipe.
  fcntl(descriptor, F_SETPIPE_SZ, kPipeBytes);
  if (never_waits_) fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) | O_NONBLOCK);
}

void Sink::Write(std::string_view bytes) {
  if (!status_.ok()) return;
  if (bytes.size() >= kWriteBytes && !never_waits_) {
    Flush();
    Send(bytes, kForever);
    return;
  }
  const size_t capacity = pending_.capacity();
  pending_.append(bytes);
  meter_.Change(capacity, pending_.capacity());
  unoffered_ += bytes.size();
  if (unoffered_ >= kWriteBytes) Flush();
}

void Sink::Flush() { SendPending(never_waits_ ? 0 : kForever); }

void Sink::Drain() {
  SendPending(never_waits_ ? kDrainPatienceMillis : kForever);
  if (backlog() > 0) {
    Fail(absl::DeadlineExceededError("cannot write the end of the trace to " + destination_.name +
                                     ": its reader took nothing for 5 seconds"));
  }
}

void Sink::NextPart() {
  Drain();
  if (!status_.ok()) return;
  std::string path = PartPath(destination_.split_path, ++part_);
  absl::StatusOr<FileDescriptor> file = CreatePart(path);
  if (!file.ok()) return Fail(file.status());
  destination_.descriptor = *std::move(file);
  destination_.name = std::move(path);
  if (keep_parts_ != 0 && part_ > keep_parts_) {
    unlink(PartPath(destination_.split_path, part_ - keep_parts_).c_str());
  }
}

void Sink::HangUp() {
  struct stat status {};
  if (fstat(destination_.descriptor.get(), &status) == 0 && S_ISREG(status.st_mode)) return;
  destination_.descriptor = FileDescriptor();
}

void Sink::Close() {
  destination_ = Destination();
  pending_.clear();
  pending_.shrink_to_fit();
  sent_ = 0;
}

size_t Sink::Send(std::string_view bytes, int patience_millis) {
  const int descriptor = destination_.descriptor.get();
  size_t sent = 0;
  while (sent < bytes.size() && status_.ok()) {
    const ssize_t written = write(descriptor, bytes.data() + sent, bytes.size() - sent);
    if (written > 0) {
      sent += written;
    } else if (written < 0 && errno == EAGAIN) {
      pollfd wait{descriptor, POLLOUT, 0};
      if (patience_millis == 0 || poll(&wait, 1, patience_millis) == 0) break;
    } else if (written == 0 || errno != EINTR) {
      const int error = written == 0 ? ENOSPC : errno;
      Fail(SystemError("cannot write the trace to " + destination_.name, error));
    }
  }
  return sent;
}

void Sink::SendPending(int patience_millis) {
  sent_ += Send(std::string_view(pending_).substr(sent_), patience_millis);
  unoffered_ = 0;
  if (sent_ >= pending_.size() / 4) pending_.erase(0, std::exchange(sent_, 0));
}

}  // namespace startrail
