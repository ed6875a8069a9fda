// Parses one spec file into a builder.
//
//   file     = { "use" NAME ";" | "default" fields | "event" GLOB fields
//              | "scope" "{" { rule } "}" | "heapdump" "{" { "method" names } "}"
//              | "window" "{" { ("start" | "stop" | "during") ":" edge ";" } "}" }
//   fields   = "{" { GLOB ":" BOOL ";" | "period" ":" N ";" } "}"
//   edge     = TIME | ("call" | "return") N "of" NAME
//   rule     = ("include" | "exclude") ("class" | "method" | "thread") names
//   names    = NAME { "," NAME } ";"
//
// The ";" before a "}" is optional.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "spec/lexer.h"
#include "spec/selection.h"
#include "spec/spec_builder.h"

namespace startrail {

class SpecParser {
 public:
  SpecParser(std::string_view file_name, std::string_view text, bool is_preset,
             SpecBuilder& builder);

  absl::Status Parse();

 private:
  using TokenHandler = std::function<absl::Status(const SpecToken&)>;

  absl::Status ParseStatement(const SpecToken& keyword);
  absl::Status ParseUse();
  absl::Status ParseDefault();
  absl::Status ParseEvent();
  absl::Status ParseScopeRule(const SpecToken& verb);
  absl::Status ParseHeapDumpRule(const SpecToken& kind);
  absl::Status ParseWindowRule(const SpecToken& side);
  absl::Status ParseSettings(std::vector<Setting>& settings);
  // Hands the first token of each item to `parse_item`, which reads up to the semicolon.
  absl::Status ParseBlock(const TokenHandler& parse_item);
  absl::Status ParseNames(const TokenHandler& add);
  absl::Status Expect(char punctuation);

  SpecLexer lexer_;
  std::filesystem::path folder_;
  bool is_preset_;
  SpecBuilder& builder_;
  std::optional<Location> last_window_rule_;
  std::vector<Setting> defaults_;  // a default block reaches no other file
};

}  // namespace startrail
