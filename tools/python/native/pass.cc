#include "tools/python/native/pass.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <exception>
#include <mutex>
#include <utility>

#include "base/file_descriptor.h"
#include "base/sockets.h"
#include "tools/analyzer/operations/coverage_notes.h"

namespace startrail::python {

// All that the two threads share.
class Channel {
 public:
  void Send(Message message) {
    std::unique_lock lock(mutex_);
    if (const auto* listening = std::get_if<Listening>(&message)) address_ = listening->address;
    changed_.wait(lock, [&] { return messages_.size() < kMaxMessages || cancelled_; });
    if (!cancelled_) messages_.push_back(std::move(message));
    changed_.notify_all();
  }

  std::optional<Message> Receive(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, patience, [&] { return !messages_.empty() || finished_; });
    if (cancelled_ || (messages_.empty() && finished_)) {
      return absl::CancelledError("the trace was closed");
    }
    if (messages_.empty()) return std::nullopt;
    Message message = std::move(messages_.front());
    messages_.pop_front();
    changed_.notify_all();
    return message;
  }

  void Assign(Job job) {
    Change([&] { job_ = std::move(job); });
  }
  // Empty if the pass is cancelled first.
  Job AwaitJob() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return job_ || cancelled_; });
    return cancelled_ ? Job() : job_;
  }

  void MarkOpened() {
    Change([&] { opened_ = true; });
  }
  void MarkFinished() {
    Change([&] { finished_ = true; });
  }
  bool AwaitFinished(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, patience, [&] { return finished_; });
  }

  // If the trace is not open yet, gives the address listened on, which is empty if there is none.
  std::optional<std::string> Cancel() {
    const std::lock_guard lock(mutex_);
    cancelled_ = true;
    changed_.notify_all();
    return opened_ ? std::nullopt : std::optional(address_);
  }
  bool cancelled() const { return cancelled_; }

 private:
  static constexpr size_t kMaxMessages = 4;

  template <typename Edit>
  void Change(Edit edit) {
    const std::lock_guard lock(mutex_);
    edit();
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Message> messages_;
  Job job_;
  std::string address_;
  std::atomic<bool> cancelled_ = false;
  bool opened_ = false;
  bool finished_ = false;
};

namespace {

constexpr std::chrono::milliseconds kClosingPatience(500);

absl::Status Read(const std::string& trace, bool only_this_part, Channel& channel) {
  const auto announce = [&](std::string_view address) {
    channel.Send(Listening{std::string(address)});
  };
  const absl::StatusOr<std::unique_ptr<TraceReader>> opened =
      TraceReader::Open(trace, {.only_this_part = only_this_part, .on_listening = announce});
  channel.MarkOpened();
  if (!opened.ok()) return opened.status();
  TraceReader& reader = **opened;
  channel.Send(reader.header());

  const Job job = channel.AwaitJob();
  if (!job) return absl::OkStatus();
  Outlet outlet(channel);
  const absl::StatusOr<Coverage> coverage = job(reader, outlet);
  if (!coverage.ok()) return coverage.status();
  outlet.Flush();
  channel.Send(Ending{coverage->problems, CoverageNotes(reader, *coverage),
                      reader.summary().footer.has_value()});
  return absl::OkStatus();
}

void Work(const std::string& trace, bool only_this_part, const std::shared_ptr<Channel>& channel) {
  // Signals are Python's business, and would only cut a wait short here.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  absl::Status status;
  try {
    status = Read(trace, only_this_part, *channel);
  } catch (const std::bad_alloc&) {
    status = absl::ResourceExhaustedError("out of memory");
  } catch (const std::exception& error) {
    status = absl::InternalError(error.what());
  }
  if (!status.ok()) channel->Send(std::move(status));
  channel->MarkFinished();
}

// A reader left waiting for a JVM would keep its socket, or take the next trace from its FIFO.
// Sending it something that is no trace makes it give up.
void EndWaitForSender(const std::string& trace, const std::string& address) {
  struct stat status {};
  if (!address.empty()) {
    const absl::StatusOr<FileDescriptor> socket = Connect(address, std::chrono::milliseconds(0));
    if (socket.ok()) send(socket->get(), "?", 1, MSG_NOSIGNAL);
  } else if (stat(trace.c_str(), &status) == 0 && S_ISFIFO(status.st_mode)) {
    const FileDescriptor writer(open(trace.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  }
}

}  // namespace

uint64_t Outlet::AddText(std::string_view text) {
  text_bytes_ += text.size();
  batch_.texts.emplace_back(text);
  return batch_.texts.size() - 1;
}

void Outlet::Retire(const RetiredCode& code) {
  Flush();
  for (const ClassId id : code.classes) batch_.retired_classes.push_back(static_cast<uint64_t>(id));
  for (const MethodId id : code.methods)
    batch_.retired_methods.push_back(static_cast<uint64_t>(id));
}

void Outlet::Flush() {
  if (batch_.empty()) return;
  const size_t capacity = batch_.cells.capacity();
  channel_.Send(std::exchange(batch_, {}));
  batch_.cells.reserve(capacity);
  text_bytes_ = 0;
}

bool Outlet::cancelled() const { return channel_.cancelled(); }

Pass::Pass(std::string trace, bool only_this_part)
    : trace_(std::move(trace)),
      channel_(std::make_shared<Channel>()),
      thread_(Work, trace_, only_this_part, channel_) {}

void Pass::Start(Job job) { channel_->Assign(std::move(job)); }

std::optional<Message> Pass::Next(std::chrono::milliseconds patience) {
  return channel_->Receive(patience);
}

void Pass::Close() {
  if (!thread_.joinable()) return;
  if (const std::optional<std::string> address = channel_->Cancel()) {
    EndWaitForSender(trace_, *address);
  }
  // A thread that waits on a silent stream ends when the stream next speaks or closes.
  if (channel_->AwaitFinished(kClosingPatience)) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

}  // namespace startrail::python
