// Scripts' text, and the one folder in which the page may open and make them.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace startrail::viewer {

// A path that starts with this names a script that is built in.
inline constexpr std::string_view kExamplePrefix = "example:";
inline constexpr size_t kMaxScriptBytes = size_t{1} << 20;

// As paths, such as "example:skip_minor.py".
std::vector<std::string> ExampleScripts();
// The path by which a script is known: absolute and without links, or that of an example.
absl::StatusOr<std::string> FindScript(const std::string& given);

// Gives UTF-8 with \n. The file may be UTF-16, start with a byte order mark, or declare its coding.
absl::StatusOr<std::string> ReadScript(const std::string& path);
// Keeps to the coding that the text declares, and to the line ends that the file had.
absl::Status WriteScript(const std::string& path, const std::string& text);
// The first docstring or run of comment lines, as one line.
std::string FirstComment(std::string_view text);

class ScriptFolder {
 public:
  // An empty path allows no file.
  static absl::StatusOr<ScriptFolder> Open(const std::string& path);

  const std::string& path() const { return path_; }
  // Its .py files, but no link that leads out.
  std::vector<std::string> List() const;
  // These give a path. Find takes a listed name or an example, and Create replaces no file.
  absl::StatusOr<std::string> Find(const std::string& name) const;
  absl::StatusOr<std::string> Create(std::string name, const std::string& text) const;

 private:
  explicit ScriptFolder(std::string path) : path_(std::move(path)) {}

  std::string path_;
};

}  // namespace startrail::viewer
