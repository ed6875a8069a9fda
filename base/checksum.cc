#include "base/checksum.h"

#include <xxhash.h>
#ifdef STARTRAIL_XXH3_DISPATCH
#include <xxh_x86dispatch.h>  // redirects the calls below
#endif

#include <new>

namespace startrail {

uint64_t ChecksumOf(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

Checksum::Checksum() : state_(XXH3_createState(), [](auto* state) { XXH3_freeState(state); }) {
  if (state_ == nullptr) throw std::bad_alloc();
  XXH3_64bits_reset(state_.get());
}

void Checksum::Add(std::string_view bytes) {
  if (!bytes.empty()) XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
}

uint64_t Checksum::Take() {
  const uint64_t checksum = XXH3_64bits_digest(state_.get());
  XXH3_64bits_reset(state_.get());
  return checksum;
}

}  // namespace startrail
