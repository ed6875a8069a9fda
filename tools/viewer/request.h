// Reads the page's requests and layouts. Each function throws on JSON of the wrong shape.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "tools/viewer/fitting.h"

namespace startrail::viewer {

// One panel's question to one source.
struct Question {
  Declaration view;
  Settings wanted;
  Selection filter;
  std::optional<Selection> highlight;
  const std::vector<std::string>* rows = nullptr;
};

nlohmann::json ParseRequest(const std::string& text);
// What the page's views declare.
const nlohmann::json& Declared();
// Of a request or a layout, for the source with that number: each trace has its own phases.
Selection ReadSelection(const nlohmann::json& request, size_t source = 0);
Question ReadQuestion(const nlohmann::json& panel, const Selection& selection);

}  // namespace startrail::viewer
