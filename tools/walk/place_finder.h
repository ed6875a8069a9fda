// Finds the moment that a PLACE names, by replaying only a few sections.
#pragma once

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/analyzer/model/space.h"
#include "tools/analyzer/seek/cursor.h"
#include "tools/walk/place.h"

namespace startrail {

// A time and the end have one for each thread that has a stack there, and other places just one.
// Fails if the run has no such place.
absl::StatusOr<std::vector<Moment>> FindMoments(IndexedRun& run, const Place& place);

// Of several threads, takes the first that is in the application. Without a place, takes the first
// call of the application's main method, or else of any of its methods.
absl::StatusOr<Cursor> FindOne(IndexedRun& run, const std::optional<Place>& place,
                               const SpaceRule& spaces);

// The next or the previous throw that is no rethrow, on any thread.
std::optional<Moment> FindThrow(IndexedRun& run, Moment from, bool backwards);

}  // namespace startrail
