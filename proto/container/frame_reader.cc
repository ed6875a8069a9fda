#include "proto/container/frame_reader.h"

#include <algorithm>
#include <utility>

namespace startrail {
namespace {

Compression DetectCompression(std::string_view start) {
  const auto begins_like = [&](std::string_view magic) {
    return !start.empty() && magic.starts_with(start.substr(0, magic.size()));
  };
  // pzstd starts with a skippable frame.
  if (begins_like(FrameMagic(Compression::kZstd)) || start.starts_with("\x50\x2a\x4d\x18")) {
    return Compression::kZstd;
  }
  return begins_like("\x1f\x8b") ? Compression::kGzip : Compression::kNone;
}

}  // namespace

FrameReader::FrameReader(InputBuffer& input)
    : input_(input),
      compression_(DetectCompression(input.Peek(FrameMagic(Compression::kZstd).size()))),
      decompressor_(Decompressor::Create(compression_)) {}

size_t FrameReader::Read(std::span<char> out) {
  while (!damage_ && place_ != Place::kEnd) {
    if (place_ == Place::kAfterFrame) {
      CheckSeal();
    } else if (place_ == Place::kBeforeFrame) {
      place_ = input_.Peek(1).empty() ? Place::kEnd : Place::kInFrame;
      frame_offset_ = input_.offset();
      decompressor_->StartFrame();
      checksum_.Take();
    } else if (const size_t produced = ReadFrame(out); produced > 0) {
      return produced;
    }
  }
  return 0;
}

std::optional<Damage> FrameReader::TakeDamage() { return std::exchange(damage_, std::nullopt); }

size_t FrameReader::ReadFrame(std::span<char> out) {
  // The decompressor may hold output back, so it is asked before waiting for more input.
  const std::string_view in = input_.Peek(0);
  const Decompressor::Step step = decompressor_->Decompress(in, out);
  if (compression_ != Compression::kNone) checksum_.Add(in.substr(0, step.consumed));
  input_.Skip(step.consumed);
  if (step.error != nullptr) {
    damage_ = {frame_offset_,
               std::string("the frame that starts here does not decompress (") + step.error + ")"};
    place_ = FindNextFrame() ? Place::kBeforeFrame : Place::kEnd;
  } else if (step.frame_ended) {
    place_ = Place::kAfterFrame;
  } else if (step.produced == 0 && input_.Peek(1).empty()) {
    if (compression_ != Compression::kNone && FindNextFrame()) {
      damage_ = {frame_offset_, "the frame that starts here runs into the next"};
      place_ = Place::kBeforeFrame;
    } else {
      cut_ = compression_ != Compression::kNone;
      place_ = Place::kEnd;
    }
  }
  return step.produced;
}

void FrameReader::CheckSeal() {
  place_ = Place::kBeforeFrame;
  const std::string seal = MakeSeal(compression_, checksum_.Take());
  const std::string_view found = input_.Peek(seal.size()).substr(0, seal.size());
  if (found.size() < seal.size() && seal.starts_with(found)) {
    cut_ = seen_seal_ || !found.empty();
    input_.Skip(found.size());
    return;
  }
  if (found.starts_with(SealMagic(compression_))) {
    seen_seal_ = true;
    if (found != seal) damage_ = {frame_offset_, "the frame that starts here fails its checksum"};
    input_.Skip(found.size());
  } else if (!unsealed_frame_) {
    unsealed_frame_ = frame_offset_;
  }
  if (seen_seal_ && unsealed_frame_) {
    damage_ = {*unsealed_frame_, "the frame that starts here has lost its checksum"};
    unsealed_frame_.reset();
  }
}

bool FrameReader::FindNextFrame() {
  // A bad length makes a frame swallow its successors, so the search starts inside it. To keep
  // the time linear on any input, no more is read again than was read once.
  const uint64_t reached = input_.offset();
  if (reached == frame_offset_) {
    input_.Skip(std::min<size_t>(1, input_.Peek(1).size()));
  } else if (reread_bytes_ <= reached + InputBuffer::kMaxStepBack) {
    input_.StepBackTo(frame_offset_ + 1);
    reread_bytes_ += reached - input_.offset();
  }
  const std::string_view magic = FrameMagic(compression_);
  while (true) {
    const std::string_view bytes = input_.Peek(magic.size());
    if (bytes.size() < magic.size()) {
      input_.Skip(bytes.size());
      return false;
    }
    const size_t found = bytes.find(magic);
    input_.Skip(std::min(found, bytes.size() - magic.size() + 1));
    if (found != std::string_view::npos) return true;
  }
}

}  // namespace startrail
