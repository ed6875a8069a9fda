#include "proto/container/compression.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <bit>
#include <new>

#include "base/resource_limits.h"

namespace startrail {
namespace {

using namespace std::string_view_literals;  // NOLINT(google-build-using-namespace)

// On a flow, level 3 is as fast as level 1, and level 6 a third as fast.
constexpr int kDefaultZstdLevel = 3;
// Programs repeat themselves over long distances.
constexpr int kZstdWindowLog = 24;
constexpr int kGzipWindowBits = 15 + 16;  // the 16 asks for a gzip wrapper
constexpr int kGzipMemoryLevel = 8;
constexpr size_t kOutputBytes = size_t{64} << 10;

class Copier final : public Compressor {
 public:
  void Compress(std::string_view bytes, Then /*then*/, ByteSink& out) override { out.Write(bytes); }
};

class ZstdCompressor final : public Compressor {
 public:
  explicit ZstdCompressor(int level) {
    if (context_ == nullptr) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level);
    const int halvings = std::countr_zero(ResourceLimits::Own().buffer_divisor());
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_windowLog, kZstdWindowLog - halvings);
  }

  void Compress(std::string_view bytes, Then then, ByteSink& out) override {
    const ZSTD_EndDirective directive = then == Then::kGoOn    ? ZSTD_e_continue
                                        : then == Then::kFlush ? ZSTD_e_flush
                                                               : ZSTD_e_end;
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    size_t left = 0;
    do {
      ZSTD_outBuffer buffer{output_.data(), output_.size(), 0};
      left = ZSTD_compressStream2(context_.get(), &buffer, &in, directive);
      if (ZSTD_isError(left) != 0) throw std::bad_alloc();
      out.Write({output_.data(), buffer.pos});
    } while (in.pos < in.size || (then != Then::kGoOn && left != 0));
  }

 private:
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::array<char, kOutputBytes> output_{};
};

class GzipCompressor final : public Compressor {
 public:
  GzipCompressor() {
    if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, kGzipWindowBits, kGzipMemoryLevel,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~GzipCompressor() override { deflateEnd(&stream_); }

  void Compress(std::string_view bytes, Then then, ByteSink& out) override {
    const int flush = then == Then::kGoOn    ? Z_NO_FLUSH
                      : then == Then::kFlush ? Z_SYNC_FLUSH
                                             : Z_FINISH;
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = bytes.size();
    int result = Z_OK;
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(output_.data());
      stream_.avail_out = output_.size();
      result = deflate(&stream_, flush);
      out.Write({output_.data(), output_.size() - stream_.avail_out});
    } while (stream_.avail_out == 0 && result != Z_STREAM_END);
    if (then == Then::kEndFrame) deflateReset(&stream_);
  }

 private:
  z_stream stream_{};
  std::array<char, kOutputBytes> output_{};
};

class ZstdDecompressor final : public Decompressor {
 public:
  ZstdDecompressor() {
    if (context_ == nullptr) throw std::bad_alloc();
  }

  void StartFrame() override { ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only); }

  Step Decompress(std::string_view in, std::span<char> out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const size_t result = ZSTD_decompressStream(context_.get(), &to, &from);
    return {from.pos, to.pos, result == 0,
            ZSTD_isError(result) != 0 ? ZSTD_getErrorName(result) : nullptr};
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class GzipDecompressor final : public Decompressor {
 public:
  GzipDecompressor() {
    if (inflateInit2(&stream_, kGzipWindowBits) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecompressor() override { inflateEnd(&stream_); }

  void StartFrame() override { inflateReset(&stream_); }

  Step Decompress(std::string_view in, std::span<char> out) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = out.size();
    const int result = inflate(&stream_, Z_NO_FLUSH);
    Step step{in.size() - stream_.avail_in, out.size() - stream_.avail_out, result == Z_STREAM_END};
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
      step.error = stream_.msg != nullptr ? stream_.msg : zError(result);
    }
    return step;
  }

 private:
  z_stream stream_{};
};

class CopyingDecompressor final : public Decompressor {
 public:
  void StartFrame() override {}

  Step Decompress(std::string_view in, std::span<char> out) override {
    const size_t size = in.copy(out.data(), out.size());
    return {size, size};
  }
};

}  // namespace

std::unique_ptr<Compressor> Compressor::Create(Compression compression,
                                               std::optional<int> zstd_level) {
  if (compression == Compression::kNone) return std::make_unique<Copier>();
  if (compression == Compression::kGzip) return std::make_unique<GzipCompressor>();
  return std::make_unique<ZstdCompressor>(zstd_level.value_or(kDefaultZstdLevel));
}

std::unique_ptr<Decompressor> Decompressor::Create(Compression compression) {
  if (compression == Compression::kNone) return std::make_unique<CopyingDecompressor>();
  if (compression == Compression::kGzip) return std::make_unique<GzipDecompressor>();
  return std::make_unique<ZstdDecompressor>();
}

std::string_view FrameMagic(Compression compression) {
  return compression == Compression::kZstd ? "\x28\xb5\x2f\xfd"sv : "\x1f\x8b\x08\x00"sv;
}

std::string_view SealMagic(Compression compression) {
  // A skippable frame of 12 bytes, or the start of a member with an extra field of 12 bytes.
  return compression == Compression::kZstd ? "\x5e\x2a\x4d\x18\x0c\0\0\0seal"sv
                                           : "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x0c\0St\x08\0"sv;
}

std::string MakeSeal(Compression compression, uint64_t checksum) {
  std::string seal(SealMagic(compression));
  seal.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
  // An empty last block, and the CRC and length of nothing.
  if (compression == Compression::kGzip) seal.append("\x03\0\0\0\0\0\0\0\0\0"sv);
  return seal;
}

}  // namespace startrail
