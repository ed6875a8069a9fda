// Parses one spec file into a builder.
//
//   file     = { "use" NAME ";" | "default" fields | "event" GLOB fields
//              | "scope" "{" { rule } "}" | ("heapdump" | "values") "{" { "method" names } "}"
//              | "window" "{" { side } "}" }
//   side     = ("start" | "stop" | "during") ":" edge ";" | "each" ":" "call" "of" names
//   fields   = "{" { GLOB ":" BOOL ";" | "period" ":" N ";" } "}"
//   edge     = TIME | ("call" | "return") N "of" NAME | "throw" [ N "of" ] NAME | "manual"
//   rule     = ("include" | "exclude") ("class" | "method" | "thread") names
//   names    = NAME { "," NAME } ";"
//
// The ";" before a "}" is optional.
#include <algorithm>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "spec/lexer.h"
#include "spec/selection.h"
#include "spec/spec_builder.h"

namespace startrail {
namespace {

using Kind = SpecToken::Kind;

absl::Status CheckKeyword(const SpecToken& token, const std::vector<std::string_view>& keywords) {
  if (std::ranges::any_of(keywords, [&](std::string_view word) { return token.Is(word); })) {
    return absl::OkStatus();
  }
  if (token.kind == Kind::kWord) {
    return token.location.Error("unknown keyword " + Quote(token.text) +
                                SuggestName(token.text, keywords));
  }
  std::string choices;
  for (const std::string_view word : keywords) {
    choices += (choices.empty() ? "" : " or ") + Quote(word);
  }
  return token.Unexpected(choices);
}

}  // namespace

class SpecParser {
 public:
  SpecParser(std::string_view file_name, std::string_view text, bool is_preset,
             SpecBuilder& builder)
      : lexer_(file_name, text),
        folder_(std::filesystem::path(file_name).parent_path()),
        is_preset_(is_preset),
        builder_(builder) {}

  absl::Status Parse() {
    while (true) {
      const absl::StatusOr<SpecToken> token = lexer_.Next();
      if (!token.ok()) return token.status();
      if (token->kind == Kind::kEnd) break;
      if (token->Is(';')) continue;
      if (absl::Status status = ParseStatement(*token); !status.ok()) return status;
    }
    if (const char* conflict = FindConflict(builder_.window_); conflict && last_window_rule_)
      return last_window_rule_->Error(conflict);
    return absl::OkStatus();
  }

 private:
  using TokenHandler = std::function<absl::Status(const SpecToken&)>;

  absl::Status ParseStatement(const SpecToken& keyword) {
    if (keyword.Is("use")) return ParseUse();
    if (keyword.Is("default")) return ParseDefault();
    if (keyword.Is("event")) return ParseEvent();
    if (keyword.Is("scope")) return ParseBlock(std::bind_front(&SpecParser::ParseScopeRule, this));
    if (keyword.Is("window"))
      return ParseBlock(std::bind_front(&SpecParser::ParseWindowRule, this));
    if (keyword.Is("heapdump")) {
      return ParseBlock(std::bind_front(&SpecParser::ParseHeapDumpRule, this));
    }
    if (keyword.Is("values"))
      return ParseBlock(std::bind_front(&SpecParser::ParseValuesRule, this));
    if (keyword.Is("include") || keyword.Is("exclude")) {
      return keyword.location.Error(Quote(keyword.text) +
                                    " belongs in a scope block; 'use' builds on another spec");
    }
    return CheckKeyword(keyword,
                        {"event", "default", "use", "scope", "window", "heapdump", "values"});
  }

  absl::Status ParseUse() {
    const absl::StatusOr<SpecToken> name = lexer_.NextName("a preset or a file");
    if (!name.ok()) return name.status();
    if (absl::Status status = Expect(';'); !status.ok()) return status;
    return builder_.Load(*name, folder_);
  }

  absl::Status ParseDefault() {
    defaults_.clear();
    if (absl::Status status = ParseSettings(defaults_); !status.ok()) return status;
    return Selection::CheckDefaults(defaults_);
  }

  absl::Status ParseEvent() {
    const absl::StatusOr<SpecToken> glob = lexer_.Next();
    if (!glob.ok()) return glob.status();
    if (glob->kind != Kind::kWord) return glob->Unexpected("the name of an event");
    std::vector<Setting> settings;
    if (absl::Status status = ParseSettings(settings); !status.ok()) return status;
    return builder_.selection_.Apply(*glob, settings, defaults_, is_preset_);
  }

  absl::Status ParseScopeRule(const SpecToken& verb) {
    if (absl::Status status = CheckKeyword(verb, {"include", "exclude"}); !status.ok())
      return status;
    Scope::Rules& rules = verb.Is("include") ? builder_.scope_.include : builder_.scope_.exclude;
    const absl::StatusOr<SpecToken> kind = lexer_.Next();
    if (!kind.ok()) return kind.status();
    if (absl::Status status = CheckKeyword(*kind, {"class", "method", "thread"}); !status.ok()) {
      return status;
    }
    return ParseNames([&](const SpecToken& name) {
      if (kind->Is("method")) return rules.methods.Add(name);
      if (kind->Is("class")) {
        rules.methods.patterns.push_back({.class_glob = name.text});
      } else {
        rules.thread_globs.push_back(name.text);
      }
      return absl::OkStatus();
    });
  }

  absl::Status ParseHeapDumpRule(const SpecToken& kind) {
    if (absl::Status status = CheckKeyword(kind, {"method"}); !status.ok()) return status;
    return ParseNames([&](const SpecToken& name) { return builder_.heap_dump_methods_.Add(name); });
  }

  absl::Status ParseValuesRule(const SpecToken& kind) {
    if (absl::Status status = CheckKeyword(kind, {"method"}); !status.ok()) return status;
    return ParseNames([&](const SpecToken& name) { return builder_.AddValues(name); });
  }

  absl::Status ParseWindowRule(const SpecToken& side) {
    if (absl::Status status = CheckKeyword(side, {"start", "stop", "during", "each"});
        !status.ok()) {
      return status;
    }
    if (absl::Status status = Expect(':'); !status.ok()) return status;
    last_window_rule_ = side.location;
    if (side.Is("each")) return ParseEach();
    const absl::StatusOr<WindowEdge> edge = ParseWindowEdge(lexer_);
    if (!edge.ok()) return edge.status();
    Window& window = builder_.window_;
    if (side.Is("during")) {
      if (edge->kind != WindowEdge::Kind::kCall) {
        return side.location.Error("'during' takes a call, as in 'call 5 of a.B.run'");
      }
      window.start = window.stop = *edge;
      window.stop->kind = WindowEdge::Kind::kReturn;
    } else {
      (side.Is("start") ? window.start : window.stop) = *edge;
    }
    return absl::OkStatus();
  }

  absl::Status ParseEach() {
    for (const std::string_view word : {"call", "of"}) {
      const absl::StatusOr<SpecToken> token = lexer_.Next();
      if (!token.ok()) return token.status();
      if (!token->Is(word)) return token->Unexpected("'call of METHOD'");
    }
    return ParseNames([&](const SpecToken& name) { return builder_.window_.each.Add(name); });
  }

  absl::Status ParseSettings(std::vector<Setting>& settings) {
    return ParseBlock([&](const SpecToken& field) {
      if (field.kind != Kind::kWord) return field.Unexpected("a field or '}'");
      if (field.Is("event") || field.Is("default")) return field.Unexpected("'}'");
      if (absl::Status status = Expect(':'); !status.ok()) return status;
      const absl::StatusOr<SpecToken> word = lexer_.Next();
      if (!word.ok()) return word.status();
      if (field.Is(kPeriodSetting)) {
        settings.push_back({field});
        return ParseCount(*word, settings.back().period);
      }
      if (word->kind != Kind::kWord) return word->Unexpected("yes or no");
      const std::optional<bool> value = ParseBool(word->text);
      if (!value) return word->location.Error(NotABool(word->text));
      settings.push_back({field, *value});
      return absl::OkStatus();
    });
  }

  // Hands the first token of each item to `parse_item`, which reads up to the semicolon.
  absl::Status ParseBlock(const TokenHandler& parse_item) {
    if (absl::Status status = Expect('{'); !status.ok()) return status;
    while (!lexer_.Accept('}')) {
      if (lexer_.Accept(';')) continue;
      const absl::StatusOr<SpecToken> first = lexer_.Next();
      if (!first.ok()) return first.status();
      if (first->kind == Kind::kEnd) return first->Unexpected("'}'");
      if (absl::Status status = parse_item(*first); !status.ok()) return status;
      if (lexer_.Accept('}')) break;
      if (absl::Status status = Expect(';'); !status.ok()) return status;
    }
    return absl::OkStatus();
  }

  absl::Status ParseNames(const TokenHandler& add) {
    lexer_.Accept(':');  // a slip that the other blocks invite
    do {
      const absl::StatusOr<SpecToken> name = lexer_.NextName("a name or a glob");
      if (!name.ok()) return name.status();
      if (absl::Status status = add(*name); !status.ok()) return status;
    } while (lexer_.Accept(','));
    return absl::OkStatus();
  }

  absl::Status Expect(char punctuation) {
    if (lexer_.Accept(punctuation)) return absl::OkStatus();
    const absl::StatusOr<SpecToken> token = lexer_.Next();
    return token.ok() ? token->Unexpected(Quote({&punctuation, 1})) : token.status();
  }

  SpecLexer lexer_;
  std::filesystem::path folder_;
  bool is_preset_;
  SpecBuilder& builder_;
  std::optional<Location> last_window_rule_;
  std::vector<Setting> defaults_;  // a default block reaches no other file
};

absl::Status SpecBuilder::ParseText(std::string_view text, std::string_view file_name,
                                    bool is_preset) {
  return SpecParser(file_name, text, is_preset, *this).Parse();
}

}  // namespace startrail
