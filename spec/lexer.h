// Cuts the text of a spec into tokens, on demand.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "spec/diagnostics.h"

namespace startrail {

struct SpecToken {
  enum class Kind : uint8_t { kWord, kString, kPunctuation, kEnd };

  Kind kind = Kind::kEnd;
  std::string text;  // a string without its quotes and escapes
  Location location;

  bool Is(char punctuation) const { return kind == Kind::kPunctuation && text[0] == punctuation; }
  // Ignores letter case.
  bool Is(std::string_view keyword) const;
  // "expected WHAT, found ...", at this token.
  absl::Status Unexpected(std::string_view what) const;
};

class SpecLexer {
 public:
  // Both must outlive the lexer and its tokens.
  SpecLexer(std::string_view file_name, std::string_view text) : next_{file_name, text} {}

  absl::StatusOr<SpecToken> Next() { return Read(false); }
  // A string, or a word that may be a Java name or a path, as in java/util/* or a.B::run. The error
  // for anything else says that `what` was expected.
  absl::StatusOr<SpecToken> NextName(std::string_view what);
  // Takes the punctuation if it comes next.
  bool Accept(char punctuation);

 private:
  std::string_view Rest() const { return next_.text.substr(next_.offset); }
  // Stops at a comment that is never closed.
  void SkipSpaceAndComments();
  absl::StatusOr<SpecToken> Read(bool java_name);
  absl::StatusOr<SpecToken> ReadString();

  Location next_;
};

// yes/no, on/off or true/false, in any letter case.
std::optional<bool> ParseBool(std::string_view word);
// The cause to give for a word that ParseBool refuses.
std::string NotABool(std::string_view word);

// A whole number from 1.
absl::Status ParseCount(const SpecToken& word, uint64_t& count);

// The string token that reads back as `text`.
std::string StringLiteral(std::string_view text);

}  // namespace startrail
