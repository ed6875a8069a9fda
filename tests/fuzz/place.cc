// A place is refused as none, or is whole.
#include "tools/walk/place.h"

#include "absl/strings/match.h"
#include "tests/fuzz/fuzzer.h"

namespace startrail {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string text(AsText(data, size));
  const absl::StatusOr<Place> place = ParsePlace(text);
  Require(place.ok() == ParsePlace(" " + text + "\n").ok(), "space around a place does not matter");
  if (!place.ok()) {
    Require(absl::StrContains(place.status().message(), "is no place"), "an error says so");
  } else if (place->kind != Place::kEnd && place->kind != Place::kTime) {
    Require(!place->name.empty() && absl::StrContains(text, place->name), "its name is as typed");
    Require(place->number != 0, "its number counts from 1");
  }
  return 0;
}

}  // namespace startrail
