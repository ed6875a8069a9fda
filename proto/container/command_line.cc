#include "proto/container/command_line.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"

namespace startrail {
namespace {

using Names = std::initializer_list<std::string_view>;

constexpr std::string_view kMask = "***";
constexpr std::string_view kLeftOut = "...";
constexpr size_t kNone = std::string_view::npos;

bool IsOneOf(std::string_view word, Names names) {
  return std::ranges::find(names, word) != names.end();
}

bool StartsWithOneOf(std::string_view word, Names prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return word.starts_with(prefix); });
}

bool IsNameCharacter(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.'; }

// Short names count only as a whole part of the name, so that monkey and author are no secrets.
bool NamesSecret(std::string_view name) {
  if (name.starts_with("-D")) name.remove_prefix(2);
  std::string parts = ".";
  for (size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && absl::ascii_isupper(name[i]) && absl::ascii_islower(name[i - 1])) parts += '.';
    parts += absl::ascii_isalpha(name[i]) ? absl::ascii_tolower(name[i]) : '.';
  }
  parts += '.';
  const Names marks = {"passw",     "pass.word", "phrase.",   "secret",     "credential",
                       "token.",    "apikey",    "accesskey", "privatekey", "licensekey",
                       "storepass", "keypass",   ".pass.",    ".pwd.",      ".pw.",
                       ".key.",     ".auth.",    ".creds.",   ".cookie.",   ".pin.",
                       ".sig.",     ".bearer.",  ".dsn.",     ".jwt.",      ".authorization."};
  return std::ranges::any_of(marks, [&](auto mark) { return parts.find(mark) != kNone; });
}

// After NAME=, "NAME": or NAME: with a space. A bare colon joins the entries of a class path.
size_t FindNamedSecret(std::string_view word) {
  size_t name = 0;
  for (size_t i = 0; i + 1 < word.size(); ++i) {
    if (IsNameCharacter(word[i])) continue;
    for (const std::string_view separator : {"=", ": ", "\":", "':"}) {
      if (word.substr(i).starts_with(separator) && NamesSecret(word.substr(name, i - name))) {
        return i + separator.size();
      }
    }
    name = i + 1;
  }
  return kNone;
}

// Tokens that their issuers make recognisable, and private keys.
size_t FindKnownToken(std::string_view word) {
  constexpr size_t kShortest = 20;
  if (const size_t key = word.find("-----BEGIN "); key != kNone) return key;
  for (size_t start = 0; start < word.size(); ++start) {
    const std::string_view rest = word.substr(start);
    const std::string_view run(rest.begin(), std::ranges::find_if_not(rest, IsNameCharacter));
    if (run.size() >= kShortest &&
        StartsWithOneOf(run, {"AKIA", "ASIA", "AIza", "eyJ", "ghp_", "gho_", "ghs_", "github_pat_",
                              "glpat-", "sk-", "sk_live_", "xoxb-", "xoxp-"})) {
      return start;
    }
    start += run.size();
  }
  return kNone;
}

// In scheme://user:password@host, and in Oracle's jdbc:oracle:thin:user/password@host.
void MaskUserInfo(std::string& word) {
  const size_t at = word.rfind('@');
  for (const auto& [before_user, separator] : {std::pair("://", ':'), std::pair("oracle:", '/')}) {
    const size_t user = word.find(before_user);
    if (at == kNone || user > at) continue;
    size_t secret = word.find(separator, user + 3);
    if (secret > at && separator == ':') secret = user + 2;  // a token in place of the user
    if (secret > at) continue;
    word.replace(secret + 1, at - secret - 1, kMask);
    return;
  }
}

bool TakesNextWord(std::string_view flag) {
  return IsOneOf(
      flag, {"-cp", "-classpath", "--class-path", "-p", "--module-path", "--upgrade-module-path",
             "--add-modules", "--limit-modules", "--add-reads", "--add-exports", "--add-opens",
             "--patch-module", "--enable-native-access", "--source"});
}

bool IsJvmFlag(std::string_view flag) {
  return StartsWithOneOf(flag, {"-X", "-ea", "-da", "-esa", "-dsa", "-enable", "-disable",
                                "-verbose", "-server", "-client", "-noverify", "--enable-preview",
                                "--illegal-", "--sun-misc-", "--finalization="}) ||
         TakesNextWord(flag.substr(0, flag.find('=')));
}

std::string ShareableFlag(const std::string& flag) {
  const size_t value = flag.find(flag.starts_with("-Xrun") ? ':' : '=');
  if (value == kNone) return flag;
  // A flag such as -XX:OnError takes a whole command.
  const bool is_free_text =
      flag.starts_with("-Xrun") || !IsJvmFlag(flag) ||
      (flag.starts_with("-XX:") && !std::ranges::all_of(flag.substr(value + 1), IsNameCharacter));
  return is_free_text ? flag.substr(0, value + 1).append(kLeftOut) : flag;
}

bool LooksLikeMain(std::string_view word) {
  const std::string_view simple = word.substr(word.rfind('.') + 1);
  return word.ends_with(".jar") || word.ends_with(".java") ||
         (!simple.empty() && absl::ascii_isupper(simple[0]) &&
          std::ranges::all_of(word, [](char c) { return IsNameCharacter(c) || c == '/'; }));
}

struct JavaCommand {
  std::vector<std::string> shareable;
  std::string main;
};

JavaCommand ParseJavaCommand(const std::vector<std::string>& words) {
  if (words.empty()) return {};
  const std::string launcher = words[0].substr(words[0].rfind('/') + 1);
  JavaCommand command{{launcher}, launcher};
  // The words of any other launcher are its own arguments.
  if (launcher != "java") return command;
  // Traces of release 1 lack a main class that an argument file gave, so what follows is in doubt.
  bool in_doubt = false;
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i];
    const bool has_next = i + 1 < words.size();
    if (word.starts_with('@')) {
      in_doubt = true;
      command.shareable.push_back(word);
    } else if (IsOneOf(word, {"-jar", "-m", "--module"}) && has_next) {
      command.shareable.insert(command.shareable.end(), {word, command.main = words[i + 1]});
      break;
    } else if (word.starts_with("--module=")) {
      command.main = word.substr(word.find('=') + 1);
      command.shareable.push_back(word);
      break;
    } else if (!word.starts_with('-')) {
      if (!in_doubt || LooksLikeMain(word)) command.shareable.push_back(command.main = word);
      break;
    } else if (in_doubt && !IsJvmFlag(word) && !StartsWithOneOf(word, {"-D", "-agent", "-javaa"})) {
      break;
    } else {
      command.shareable.push_back(ShareableFlag(word));
      if (TakesNextWord(word) && has_next) command.shareable.push_back(words[++i]);
    }
  }
  return command;
}

}  // namespace

std::vector<std::string> MaskSecrets(std::vector<std::string> words) {
  bool is_secret = false;
  for (std::string& word : words) {
    if (std::exchange(is_secret, false) && !word.starts_with("--")) {
      word = kMask;
      continue;
    }
    MaskUserInfo(word);
    // To the word's end, as a password may hold any separator.
    const size_t secret = std::min(FindNamedSecret(word), FindKnownToken(word));
    if (secret < word.size()) word.replace(secret, kNone, kMask);
    is_secret = word.starts_with('-') && !word.starts_with("-D") &&
                std::ranges::all_of(word, IsNameCharacter) && NamesSecret(word);
  }
  return words;
}

void RestoreMain(std::vector<std::string>& words, std::string_view java_command) {
  if (std::ranges::none_of(words, [](const auto& word) { return word.starts_with('@'); })) return;
  size_t arguments = words.size();
  for (; arguments > 1; --arguments) {
    const std::string& word = words[arguments - 1];
    if (java_command == word) return;
    if (!java_command.ends_with(" " + word)) break;
    java_command.remove_suffix(word.size() + 1);
  }
  if (java_command.empty() || !words[arguments - 1].starts_with('@')) return;
  words.emplace(words.begin() + static_cast<ptrdiff_t>(arguments),
                java_command.substr(0, java_command.find(' ')));
}

std::string ShareableCommandLine(const std::vector<std::string>& words) {
  return absl::StrJoin(ParseJavaCommand(words).shareable, " ");
}

std::string MainOf(const std::vector<std::string>& words) { return ParseJavaCommand(words).main; }

}  // namespace startrail
