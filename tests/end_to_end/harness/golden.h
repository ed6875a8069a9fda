// Compares a text with a file of the source tree. With STARTRAIL_UPDATE_GOLDEN set in the
// environment it writes the file instead, and `git diff` then shows what to review.
#pragma once

#include <string>
#include <string_view>

#include "gtest/gtest.h"

namespace startrail {

// `relative` is below the root of the source tree. A failure has the lines that differ.
testing::AssertionResult EqualsGolden(std::string_view relative, const std::string& actual);

}  // namespace startrail
