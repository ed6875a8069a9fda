#include "spec/lexer.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "spec/glob.h"

namespace startrail {
namespace {

constexpr std::string_view kPunctuation = "{};:,=";
constexpr std::array<std::string_view, 6> kBoolWords = {"yes", "no", "on", "off", "true", "false"};

bool EndsWord(std::string_view rest, bool java_name) {
  const char c = rest[0];
  if (absl::ascii_isspace(c) || c == '#' || c == '"' || rest.starts_with("//")) return true;
  if (java_name && (c == ':' || c == '/')) return false;
  return kPunctuation.find(c) != kPunctuation.npos || rest.starts_with("/*");
}

}  // namespace

bool SpecToken::Is(std::string_view keyword) const {
  return kind == Kind::kWord && SameIgnoringCase(text, keyword);
}

absl::Status SpecToken::Unexpected(std::string_view what) const {
  return location.Error("expected " + std::string(what) + ", found " +
                        (kind == Kind::kEnd ? "the end of the file" : Quote(text)));
}

absl::StatusOr<SpecToken> SpecLexer::NextName(std::string_view what) {
  using enum SpecToken::Kind;
  absl::StatusOr<SpecToken> name = Read(true);
  if (!name.ok() || name->kind == kWord || name->kind == kString) return name;
  return name->Unexpected(what);
}

bool SpecLexer::Accept(char punctuation) {
  SkipSpaceAndComments();
  if (!Rest().starts_with(punctuation)) return false;
  ++next_.offset;
  return true;
}

void SpecLexer::SkipSpaceAndComments() {
  for (std::string_view rest = Rest(); !rest.empty(); rest = Rest()) {
    if (absl::ascii_isspace(rest[0])) {
      ++next_.offset;
    } else if (rest.starts_with('#') || rest.starts_with("//")) {
      next_.offset += std::min(rest.find('\n'), rest.size());
    } else if (rest.starts_with("/*") && rest.find("*/", 2) != rest.npos) {
      next_.offset += rest.find("*/", 2) + 2;
    } else {
      return;
    }
  }
}

absl::StatusOr<SpecToken> SpecLexer::Read(bool java_name) {
  SkipSpaceAndComments();
  const std::string_view rest = Rest();
  SpecToken token{SpecToken::Kind::kEnd, "", next_};
  if (rest.empty()) return token;
  if (rest.starts_with("/*")) return next_.Error("this comment is never closed");
  if (rest.starts_with('"')) return ReadString();

  size_t length = 1;
  if (kPunctuation.find(rest[0]) != kPunctuation.npos) {
    token.kind = SpecToken::Kind::kPunctuation;
  } else {
    token.kind = SpecToken::Kind::kWord;
    while (length < rest.size() && !EndsWord(rest.substr(length), java_name)) ++length;
  }
  token.text = rest.substr(0, length);
  if (std::ranges::any_of(token.text, absl::ascii_iscntrl)) {
    return next_.Error("found a control character; is this a text file?");
  }
  next_.offset += length;
  return token;
}

absl::StatusOr<SpecToken> SpecLexer::ReadString() {
  SpecToken token{SpecToken::Kind::kString, "", next_};
  const std::string_view rest = Rest();
  for (size_t i = 1; i < rest.size() && rest[i] != '\n'; ++i) {
    if (rest[i] == '"') {
      next_.offset += i + 1;
      return token;
    }
    if (rest.substr(i, 2) == R"(\")" || rest.substr(i, 2) == R"(\\)") ++i;
    token.text += rest[i];
  }
  return next_.Error("this string is not closed on its line");
}

std::optional<bool> ParseBool(std::string_view word) {
  for (size_t i = 0; i < kBoolWords.size(); ++i) {
    if (SameIgnoringCase(word, kBoolWords[i])) return i % 2 == 0;
  }
  return std::nullopt;
}

std::string NotABool(std::string_view word) {
  return Quote(word) + " is neither yes nor no" + SuggestName(word, kBoolWords);
}

absl::Status ParseCount(const SpecToken& word, uint64_t& count) {
  if (absl::SimpleAtoi(word.text, &count) && count > 0) return absl::OkStatus();
  return word.Unexpected("a whole number from 1");
}

std::string StringLiteral(std::string_view text) {
  return '"' + absl::StrReplaceAll(std::string(text), {{"\"", "\\\""}, {"\\", "\\\\"}}) + '"';
}

}  // namespace startrail
