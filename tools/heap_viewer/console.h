// The last lines that scripts and commands have printed.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tools/viewer/queries/json.h"

namespace startrail::viewer {

enum class Voice : uint8_t { kOutput, kError, kInput, kNote };

class Console {
 public:
  static constexpr size_t kMaxLines = 1000;
  static constexpr size_t kMaxLineBytes = 4000;  // a longer one is broken
  static constexpr size_t kMaxCommands = 200;

  // A line appears once it has ended, or at Flush.
  void Write(Voice voice, std::string_view text);
  void Flush();
  void NoteCommand(const std::string& command);
  void Clear() { lines_.clear(); }

  // Lines are numbered from 0, and never anew.
  uint64_t first() const { return end_ - lines_.size(); }
  uint64_t end() const { return end_; }
  std::vector<JsonObject> LinesFrom(uint64_t number) const;
  const std::deque<std::string>& commands() const { return commands_; }

 private:
  void EndLine(Voice voice);

  std::deque<std::pair<Voice, std::string>> lines_;
  uint64_t end_ = 0;
  std::map<Voice, std::string> begun_;
  std::deque<std::string> commands_;
};

}  // namespace startrail::viewer
