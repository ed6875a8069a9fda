#include "tools/heap_viewer/console.h"

#include <algorithm>
#include <array>

#include "base/utf8.h"

namespace startrail::viewer {

void Console::Write(Voice voice, std::string_view text) {
  std::string& begun = begun_[voice];
  for (const char byte : text) {
    const bool starts_character = !IsUtf8Continuation(byte);
    if (byte == '\n' || begun.size() >= kMaxLineBytes + (starts_character ? 0 : 3)) EndLine(voice);
    if (byte != '\n') begun += byte;
  }
}

void Console::Flush() {
  for (const auto& [voice, begun] : begun_) {
    if (!begun.empty()) EndLine(voice);
  }
}

void Console::EndLine(Voice voice) {
  lines_.emplace_back(voice, std::exchange(begun_[voice], {}));
  ++end_;
  if (lines_.size() > kMaxLines) lines_.pop_front();
}

void Console::NoteCommand(const std::string& command) {
  Write(Voice::kInput, command + "\n");
  if (commands_.empty() || commands_.back() != command) commands_.push_back(command);
  if (commands_.size() > kMaxCommands) commands_.pop_front();
}

std::vector<JsonObject> Console::LinesFrom(uint64_t number) const {
  constexpr std::array kVoices = {"output", "error", "input", "note"};
  std::vector<JsonObject> lines;
  for (number = std::max(number, first()); number < end_; ++number) {
    const auto& [voice, text] = lines_[number - first()];
    lines.emplace_back()
        .Add("number", number)
        .Add("voice", kVoices[static_cast<size_t>(voice)])
        .Add("text", text);
  }
  return lines;
}

}  // namespace startrail::viewer
