#include <algorithm>
#include <string>
#include <string_view>

#include "agent/options/option_table.h"
#include "agent/options/options.h"
#include "proto/records/catalogue.h"
#include "spec/presets.h"

namespace startrail {
namespace {

constexpr size_t kLineWidth = 100;

// Wraps `text` at spaces, in a column of its own.
std::string Row(std::string_view name, size_t column, std::string_view text) {
  std::string row = "  " + std::string(name);
  row.resize(std::max(column, row.size() + 1), ' ');
  while (column + text.size() > kLineWidth) {
    const size_t space = text.rfind(' ', kLineWidth - column);
    if (space == std::string_view::npos) break;
    row.append(text.substr(0, space)).append("\n").append(column, ' ');
    text.remove_prefix(space + 1);
  }
  return row.append(text).append("\n");
}

}  // namespace

std::string AgentHelp() {
  std::string help = "Usage: java -agentpath:libstartrail.so=OPTION,OPTION... Main\n\nOptions:\n";
  AgentOptions unused;
  for (const OperationOption& option : OptionTable(unused)) {
    if (option.help.empty()) continue;
    const std::string name =
        option.name + (option.placeholder.empty() ? "" : "=" + option.placeholder);
    help += Row(name, 20, option.help);
  }
  help += "\nPresets:\n";
  for (const Preset& preset : Presets()) help += Row(preset.name, 14, preset.Summary());
  help += "\nEvents and their fields (each also has recorded, counted, period and env_id):\n";
  for (const RecordType& type : Catalogue()) {
    if (HoldsValues(RecordId{type.id})) continue;
    if (type.kind != RecordKind::kEvent) continue;
    std::string fields;
    for (const Field& field : type.fields) fields += (fields.empty() ? "" : " ") + field.name;
    help += Row(type.name, 28, fields);
  }
  return help;
}

}  // namespace startrail
