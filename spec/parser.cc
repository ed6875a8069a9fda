#include "spec/parser.h"

#include <algorithm>
#include <optional>
#include <string>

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

absl::Status AddMethod(const SpecToken& name, MethodSet& methods) {
  const std::string& text = name.text;
  if (text.find('(') != std::string::npos) {
    return name.location.Error("a method is named without its parameters, as in " +
                               Quote(text.substr(0, text.find('('))));
  }
  const size_t colons = text.rfind("::");
  const size_t class_end = colons != std::string::npos ? colons : text.rfind('.');
  const size_t method_start = class_end + (colons != std::string::npos ? 2 : 1);
  if (class_end == std::string::npos) {
    return name.location.Error("a method needs its class; for any class, write " +
                               Quote("*." + text));
  }
  if (class_end == 0 || method_start == text.size()) return name.Unexpected("CLASS.METHOD");
  methods.patterns.push_back({text.substr(0, class_end), text.substr(method_start)});
  return absl::OkStatus();
}

}  // namespace

SpecParser::SpecParser(std::string_view file_name, std::string_view text, bool is_preset,
                       SpecBuilder& builder)
    : lexer_(file_name, text),
      folder_(std::filesystem::path(file_name).parent_path()),
      is_preset_(is_preset),
      builder_(builder) {}

absl::Status SpecParser::Parse() {
  while (true) {
    const absl::StatusOr<SpecToken> token = lexer_.Next();
    if (!token.ok() || token->kind == Kind::kEnd) return token.status();
    if (token->Is(';')) continue;
    if (absl::Status status = ParseStatement(*token); !status.ok()) return status;
  }
}

absl::Status SpecParser::ParseStatement(const SpecToken& keyword) {
  if (keyword.Is("use")) return ParseUse();
  if (keyword.Is("default")) return ParseDefault();
  if (keyword.Is("event")) return ParseEvent();
  if (keyword.Is("scope")) return ParseBlock(std::bind_front(&SpecParser::ParseScopeRule, this));
  if (keyword.Is("heapdump")) {
    return ParseBlock(std::bind_front(&SpecParser::ParseHeapDumpRule, this));
  }
  if (keyword.Is("include") || keyword.Is("exclude")) {
    return keyword.location.Error(Quote(keyword.text) +
                                  " belongs in a scope block; 'use' builds on another spec");
  }
  return CheckKeyword(keyword, {"event", "default", "use", "scope", "heapdump"});
}

absl::Status SpecParser::ParseUse() {
  const absl::StatusOr<SpecToken> name = ExpectName("a preset or a file");
  if (!name.ok()) return name.status();
  if (absl::Status status = Expect(';'); !status.ok()) return status;
  return builder_.Load(*name, folder_);
}

absl::Status SpecParser::ParseDefault() {
  defaults_.clear();
  if (absl::Status status = ParseSettings(defaults_); !status.ok()) return status;
  return Selection::CheckDefaults(defaults_);
}

absl::Status SpecParser::ParseEvent() {
  const absl::StatusOr<SpecToken> glob = lexer_.Next();
  if (!glob.ok()) return glob.status();
  if (glob->kind != Kind::kWord) return glob->Unexpected("the name of an event");
  std::vector<Setting> settings;
  if (absl::Status status = ParseSettings(settings); !status.ok()) return status;
  return builder_.selection_.Apply(*glob, settings, defaults_, is_preset_);
}

absl::Status SpecParser::ParseScopeRule(const SpecToken& verb) {
  if (absl::Status status = CheckKeyword(verb, {"include", "exclude"}); !status.ok()) return status;
  Scope::Rules& rules = verb.Is("include") ? builder_.scope_.include : builder_.scope_.exclude;
  const absl::StatusOr<SpecToken> kind = lexer_.Next();
  if (!kind.ok()) return kind.status();
  if (absl::Status status = CheckKeyword(*kind, {"class", "method", "thread"}); !status.ok()) {
    return status;
  }
  return ParseNames([&](const SpecToken& name) {
    if (kind->Is("method")) return AddMethod(name, rules.methods);
    if (kind->Is("class")) {
      rules.methods.patterns.push_back({.class_glob = name.text});
    } else {
      rules.thread_globs.push_back(name.text);
    }
    return absl::OkStatus();
  });
}

absl::Status SpecParser::ParseHeapDumpRule(const SpecToken& kind) {
  if (absl::Status status = CheckKeyword(kind, {"method"}); !status.ok()) return status;
  return ParseNames(
      [&](const SpecToken& name) { return AddMethod(name, builder_.heap_dump_methods_); });
}

absl::Status SpecParser::ParseSettings(std::vector<Setting>& settings) {
  return ParseBlock([&](const SpecToken& field) {
    if (field.kind != Kind::kWord) return field.Unexpected("a field or '}'");
    if (field.Is("event") || field.Is("default")) return field.Unexpected("'}'");
    if (absl::Status status = Expect(':'); !status.ok()) return status;
    const absl::StatusOr<SpecToken> word = lexer_.Next();
    if (!word.ok()) return word.status();
    if (word->kind != Kind::kWord) return word->Unexpected("yes or no");
    const std::optional<bool> value = ParseBool(word->text);
    if (!value) return word->location.Error(NotABool(word->text));
    settings.push_back({field, *value});
    return absl::OkStatus();
  });
}

absl::Status SpecParser::ParseBlock(const TokenHandler& parse_item) {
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

absl::Status SpecParser::ParseNames(const TokenHandler& add) {
  lexer_.Accept(':');  // a slip that the other blocks invite
  do {
    const absl::StatusOr<SpecToken> name = ExpectName("a name or a glob");
    if (!name.ok()) return name.status();
    if (absl::Status status = add(*name); !status.ok()) return status;
  } while (lexer_.Accept(','));
  return absl::OkStatus();
}

absl::StatusOr<SpecToken> SpecParser::ExpectName(std::string_view what) {
  absl::StatusOr<SpecToken> name = lexer_.NextName();
  if (!name.ok() || name->kind == Kind::kWord || name->kind == Kind::kString) return name;
  return name->Unexpected(what);
}

absl::Status SpecParser::Expect(char punctuation) {
  if (lexer_.Accept(punctuation)) return absl::OkStatus();
  const absl::StatusOr<SpecToken> token = lexer_.Next();
  return token.ok() ? token->Unexpected(Quote({&punctuation, 1})) : token.status();
}

}  // namespace startrail
