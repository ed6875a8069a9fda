#include "proto/container/read_ahead.h"

#include <fcntl.h>
#include <sys/eventfd.h>

#include <new>
#include <utility>

namespace startrail {
namespace {

constexpr size_t kMaxQueuedBytes = size_t{4} << 20;
constexpr size_t kMaxSpares = 32;
constexpr size_t kMaxSpareBytes = size_t{2} << 20;

size_t Cost(const ReadAhead::Event& event) {
  const auto* packet = std::get_if<SoundPacket>(&event);
  return sizeof event + (packet != nullptr ? packet->body.capacity() : 0);
}

}  // namespace

ReadAhead::ReadAhead(std::vector<TraceInput::Source> sources, bool seen_header)
    : cancel_(eventfd(0, EFD_CLOEXEC)),
      seen_header_(seen_header),
      thread_(&ReadAhead::Run, this, std::move(sources)) {}

ReadAhead::~ReadAhead() {
  {
    const std::lock_guard lock(mutex_);
    cancelled_ = true;
  }
  has_room_.notify_one();
  eventfd_write(cancel_.get(), 1);
  thread_.join();
}

std::optional<ReadAhead::Event> ReadAhead::Next() {
  std::unique_lock lock(mutex_);
  has_event_.wait(lock, [&] { return !events_.empty() || finished_; });
  if (events_.empty()) return std::nullopt;
  Event event = std::move(events_.front());
  events_.pop_front();
  queued_bytes_ -= Cost(event);
  // Waking the thread for every packet would cost more than the packet.
  if (queued_bytes_ <= kMaxQueuedBytes / 2) has_room_.notify_one();
  return event;
}

void ReadAhead::Recycle(PacketBody body) {
  const std::lock_guard lock(mutex_);
  if (spares_.size() < kMaxSpares && body.capacity() <= kMaxSpareBytes) {
    spares_.push_back(std::move(body));
  }
}

void ReadAhead::Run(std::vector<TraceInput::Source> sources) {
  try {
    for (TraceInput::Source& source : sources) {
      if (!ReadSource(std::move(source))) break;
    }
  } catch (const std::bad_alloc&) {
    Push(absl::ResourceExhaustedError("out of memory while reading the trace"));
  }
  const std::lock_guard lock(mutex_);
  finished_ = true;
  has_event_.notify_one();
}

bool ReadAhead::ReadSource(TraceInput::Source source) {
  if (!source.descriptor.valid()) {
    source.descriptor = FileDescriptor(open(source.name.c_str(), O_RDONLY | O_CLOEXEC));
    if (!source.descriptor.valid()) return Push(SystemError("cannot open " + source.name));
  }
  source.options.cancel = cancel_.get();
  PacketReader reader(source.descriptor.get(), std::move(source.options), source.skipped);
  if (!Push(SourceStart{source.name, reader.compression(), source.file})) return false;
  while (true) {
    PacketEvent event = reader.Next(TakeSpare());
    const auto* packet = std::get_if<SoundPacket>(&event);
    if (packet == nullptr && !seen_header_ && !reader.ResemblesTrace()) {
      return Push(absl::InvalidArgumentError(source.name + " is not a Startrail trace"));
    }
    if (packet != nullptr && !seen_header_ && packet->kind() != PacketKind::kHeader) {
      return Push(Damage{packet->offset, "the header is missing"});
    }
    seen_header_ |= packet != nullptr;
    const bool last = !seen_header_ || std::holds_alternative<InputEnd>(event);
    if (!std::visit([&](auto& item) { return Push(std::move(item)); }, event)) return false;
    if (last) return true;
  }
}

bool ReadAhead::Push(Event event) {
  std::unique_lock lock(mutex_);
  queued_bytes_ += Cost(event);
  events_.push_back(std::move(event));
  has_event_.notify_one();
  has_room_.wait(lock, [&] { return queued_bytes_ < kMaxQueuedBytes || cancelled_; });
  return !cancelled_;
}

PacketBody ReadAhead::TakeSpare() {
  const std::lock_guard lock(mutex_);
  if (spares_.empty()) return {};
  PacketBody spare = std::move(spares_.back());
  spares_.pop_back();
  return spare;
}

}  // namespace startrail
