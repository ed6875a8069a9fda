// Puts a spec together from presets, files and single events. Later ones override earlier ones.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "spec/lexer.h"
#include "spec/selection.h"
#include "spec/spec.h"

namespace startrail {

inline constexpr size_t kMaxSpecBytes = size_t{1} << 20;

class SpecBuilder {
 public:
  // Adds a preset or a file, whose path starts at `folder`. If it cannot be read, the error is
  // placed at `name`.
  absl::Status Load(const SpecToken& name, const std::filesystem::path& folder = {});
  absl::Status Parse(std::string_view bytes, std::string_view file_name);
  // Records the events that match, with all their fields.
  absl::Status RecordEvents(const SpecToken& glob);
  // Records the events that make up a heap dump, whole, whatever else was said about them.
  absl::Status RecordHeapDumps();

  // The same as a rule of a scope block. The glob names classes, or methods if it ends like one.
  absl::Status AddToScope(const SpecToken& glob, bool include);
  // The same as a rule of a values block. A name without a class is that of a method in any.
  absl::Status AddValues(const SpecToken& method);
  // Takes METHOD#N, METHOD for its first call, METHOD#each or "manual".
  absl::Status SetWindow(const SpecToken& place);

  absl::StatusOr<Spec> Build();

 private:
  friend class SpecParser;

  // In parser.cc.
  absl::Status ParseText(std::string_view text, std::string_view file_name, bool is_preset);

  Selection selection_;
  Scope scope_;
  Window window_;
  MethodSet heap_dump_methods_;
  MethodSet values_;
  size_t loads_ = 0;
  std::string first_file_;  // empty if there are only presets and options
};

}  // namespace startrail
