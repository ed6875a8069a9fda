// Answers the page's questions about some sources. The server and `render` both ask here.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/sources/source_path.h"
#include "tools/viewer/source.h"

namespace startrail::viewer {

class Workspace {
 public:
  static constexpr size_t kMaxPanels = 100;

  Workspace(std::vector<std::unique_ptr<Source>> sources, SourcePath source_path)
      : sources_(std::move(sources)), source_path_(std::move(source_path)) {}

  // Reads each trace once. Until it returns, only "status" is answered.
  void Load(const TraceIndex::Replayer& replay);

  // The request and the answer are JSON, as page/src/api.ts describes. Any thread may ask.
  absl::StatusOr<std::string> Answer(const std::string& question, const std::string& request);

  static absl::Status CheckLayout(const std::string& layout);
  // A page that holds the answers for a layout, or for the overview if that is empty.
  absl::StatusOr<std::string> Render(const std::string& layout);
  // A sentence for each trace in which the selection of a checked layout matches nothing.
  std::vector<std::string> Unmatched(const std::string& layout);

 private:
  std::string Status() const;

  std::vector<std::unique_ptr<Source>> sources_;
  SourcePath source_path_;
  std::atomic<bool> loaded_ = false;
};

}  // namespace startrail::viewer
