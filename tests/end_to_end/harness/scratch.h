// Files of the running test.
#pragma once

#include <string>
#include <string_view>

namespace startrail {

// The working folder of the processes that this test starts. It is removed if the test passes.
const std::string& ScratchFolder();

// A path in that folder that no earlier call gave.
std::string NewScratchPath(std::string_view suffix);

// Returns the path.
std::string WriteScratchFile(std::string_view name, std::string_view bytes);

// A file that cannot be read fails the test.
std::string ReadFile(const std::string& path);

}  // namespace startrail
