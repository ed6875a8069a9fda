// One line on stderr that says how far long work has come. It shows only on a terminal, and only
// once the work has taken half a second. Any thread may call these.
#pragma once

#include <cstdint>
#include <string_view>

namespace startrail {

// Cheap enough to call for every packet. `done` and `total` are bytes; 0 stands for unknown. The
// line stays, with a running clock, until the next call, EndProgress, a Warn or the first output.
void ShowProgress(std::string_view task, uint64_t done = 0, uint64_t total = 0);

// For ReadOptions::on_progress.
void ShowReadingProgress(uint64_t done, uint64_t total);

// Erases the line. A later ShowProgress brings it back.
void EndProgress();

// Erases it for good, as it would get in the way of results on the terminal or in a pager.
void ForbidProgress();

// Safe in a signal handler.
void EraseProgressLine();

}  // namespace startrail
