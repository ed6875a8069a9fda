#include "tools/viewer/request.h"

#include <nlohmann/json.hpp>

#include "tools/viewer/page/bundle.h"

namespace startrail::viewer {
namespace {

using nlohmann::json;
using Names = std::vector<std::string>;

constexpr int kMaxJsonDepth = 16;

Declaration ReadDeclaration(const json& id) {
  for (const json& view : Declared()["views"]) {
    if (view["id"] != id) continue;
    Declaration out{
        view["query"], view.value("subjects", Names()), view.value("prefer", Names()), {}};
    const json declared = view.value("settings", json::array());
    for (const json& slot : declared) {
      out.slots.push_back({slot["key"], slot["property"], slot.value("prefer", Names()),
                           slot.value("only", Names()), slot.value("value", 0U),
                           slot.value("min", 0U), slot.value("max", 0U)});
    }
    return out;
  }
  throw std::invalid_argument("there is no view " + id.dump());
}

uint64_t ReadCount(const json& number) {
  return number.is_number_unsigned()
             ? number.get<uint64_t>()
             : static_cast<uint64_t>(std::clamp(number.get<double>(), 0.0, 1e19));
}

Settings ReadSettings(const json& panel) {
  Settings settings;
  const json given = panel.value("settings", json::object());
  for (const auto& [key, value] : given.get_ref<const json::object_t&>()) {
    if (value.is_string()) settings.texts[key] = value;
    if (value.is_number()) settings.numbers[key] = ReadCount(value);
  }
  return settings;
}

Selection::Entities ReadEntities(const json& entities) {
  return {entities.at("entity"), entities.value("dimension", ""), entities.value("names", Names()),
          entities.value("pattern", ""), entities.value("exclude", false)};
}

}  // namespace

json ParseRequest(const std::string& text) {
  return json::parse(text, [](int depth, json::parse_event_t, json&) {
    if (depth > kMaxJsonDepth) throw std::invalid_argument("it is nested too deeply");
    return true;
  });
}

const json& Declared() {
  static const json declared = json::parse(ViewDeclarations());
  return declared;
}

Selection ReadSelection(const json& request, size_t source) {
  const json given = request.value("selection", json::object());
  Selection selection;
  if (given.contains("time")) {
    const json& time = given["time"];
    const std::optional<Axis> axis = FindAxis(time.at("axis"));
    if (!axis) throw std::invalid_argument("there is no axis " + time["axis"].dump());
    const json ends = time.value("each", json::object()).value(std::to_string(source), time);
    selection.time = {*axis, ReadCount(ends.at("from")), ReadCount(ends.at("to")),
                      time.value("detail", false)};
  }
  if (given.contains("entities")) selection.entities = ReadEntities(given["entities"]);
  if (given.contains("search")) selection.search = ReadEntities(given["search"]);
  const std::string space = request.value("space", "whole");
  if (space != "whole" && space != "app") {
    throw std::invalid_argument("the space is whole or app, not " + json(space).dump());
  }
  selection.application_only = space == "app";
  return selection;
}

Question ReadQuestion(const json& panel, const Selection& selection) {
  Question question{ReadDeclaration(panel.at("view")), ReadSettings(panel), {}, {}};
  const std::string follow = panel.value("follow", "filter");
  const bool clicked = selection.entities && !selection.entities->names.empty();
  question.filter.application_only = selection.application_only;
  if (follow == "filter" || (follow == "mark" && !clicked)) {
    question.filter = selection;
  } else if (follow == "zoom" || follow == "mark") {
    question.filter.time = selection.time;
    if (follow == "mark") question.filter.entities = selection.search;
    if (selection.entities) question.highlight = selection;
  } else if (follow == "colour" && (selection.time || selection.entities)) {
    question.highlight = selection;
  }
  return question;
}

}  // namespace startrail::viewer
