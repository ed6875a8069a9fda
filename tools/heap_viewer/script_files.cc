#include "tools/heap_viewer/script_files.h"

#include <fcntl.h>
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/file_descriptor.h"
#include "base/files.h"
#include "base/utf8.h"
#include "tools/heap_viewer/python_files.h"
#include "tools/output/output_file.h"

namespace startrail::viewer {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExampleFolder = "examples/";
constexpr size_t kMaxCommentBytes = 400;

absl::Status Refuse(const std::string& path, std::string_view why) {
  return absl::InvalidArgumentError(path + ": " + std::string(why));
}

// As PEP 263 has it, in the spelling of iconv.
std::string DeclaredCoding(const std::string& bytes) {
  static const RE2 declaration(R"(\A(?:[ \t]*(?:#.*)?\r?\n)?[ \t]*#.*?coding[:=][ \t]*([-\w.]+))",
                               RE2::Latin1);
  std::string coding;
  if (!RE2::PartialMatch(bytes, declaration, &coding)) return "UTF-8";
  absl::AsciiStrToUpper(&coding);
  return absl::StrReplaceAll(coding,
                             {{"LATIN-", "LATIN"}, {"LATIN_", "LATIN"}, {"_", "-"}, {"-SIG", ""}});
}

absl::StatusOr<std::string> Convert(const std::string& path, const std::string& text,
                                    const std::string& from, const std::string& to) {
  const std::optional<Recoded> result = Recode(text, from, to);
  if (!result) return Refuse(path, "the coding " + (to == "UTF-8" ? from : to) + " is not known");
  if (result->complete) return result->text;
  return Refuse(path,
                absl::StrCat("line ", std::ranges::count(result->text, '\n') + 1,
                             to == "UTF-8" ? " is not " + from : " cannot be written in " + to,
                             "; save the script as UTF-8, or declare its coding"));
}

absl::StatusOr<std::string> ReadBytes(const std::string& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) return SystemError(path, error.value());
  if (size > kMaxScriptBytes) return Refuse(path, "a script may take 1 MiB at most");
  absl::StatusOr<std::string> bytes = ReadFile(path, size);
  return bytes.ok() ? bytes : Explained(path, bytes.status());
}

}  // namespace

std::vector<std::string> ExampleScripts() {
  std::vector<std::string> paths;
  for (const auto& [path, text] : PythonFiles()) {
    if (!path.starts_with(kExampleFolder)) continue;
    paths.emplace_back(kExamplePrefix).append(path.substr(kExampleFolder.size()));
  }
  return paths;
}

absl::StatusOr<std::string> FindScript(const std::string& given) {
  if (!given.starts_with(kExamplePrefix)) {
    std::error_code error;
    const fs::path path = fs::canonical(given, error);
    if (error) return SystemError(given, error.value());
    if (!fs::is_regular_file(path, error)) return Refuse(given, "a script must be a file");
    return path.string();
  }
  std::string others;
  for (const std::string& path : ExampleScripts()) {
    if (path == given || path == given + ".py") return path;
    absl::StrAppend(&others, " ", path);
  }
  return Refuse(given, "there is no such example; there are" + others);
}

absl::StatusOr<std::string> ReadScript(const std::string& path) {
  if (path.starts_with(kExamplePrefix)) {
    const std::string file = std::string(kExampleFolder) + path.substr(kExamplePrefix.size());
    return std::string(PythonFiles().at(file));
  }
  absl::StatusOr<std::string> text = ReadBytes(path);
  if (!text.ok()) return text;
  if (text->starts_with("\xef\xbb\xbf")) text->erase(0, 3);
  const bool wide = text->starts_with("\xff\xfe") || text->starts_with("\xfe\xff");
  text = Convert(path, *text, wide ? "UTF-16" : DeclaredCoding(*text), "UTF-8");
  if (!text.ok()) return text;
  if (text->find('\0') != std::string::npos) return Refuse(path, "this is not a text file");
  return absl::StrReplaceAll(*text, {{"\r\n", "\n"}, {"\r", "\n"}});
}

absl::Status WriteScript(const std::string& path, const std::string& text) {
  if (path.starts_with(kExamplePrefix)) return Refuse(path, "an example can only be copied");
  const bool crlf = absl::StrContains(ReadBytes(path).value_or(""), "\r\n");
  const absl::StatusOr<std::string> bytes =
      Convert(path, crlf ? absl::StrReplaceAll(text, {{"\n", "\r\n"}}) : text, "UTF-8",
              DeclaredCoding(text));
  if (!bytes.ok()) return bytes.status();
  if (bytes->size() > kMaxScriptBytes) return Refuse(path, "a script may take 1 MiB at most");
  std::error_code error;
  const fs::file_status before = fs::status(path, error);
  const auto file = OutputFile::Create(path, OutputFile::Readers::kByUmask);
  if (!file.ok()) return file.status();
  (*file)->Write(*bytes);
  absl::Status status = (*file)->Commit();
  if (fs::exists(before)) fs::permissions(path, before.permissions(), error);
  return status;
}

std::string FirstComment(std::string_view text) {
  static const RE2 preamble(R"(\A(?:#!.*\n)?(?:#.*coding[:=].*\n)?)");
  static const RE2 comment(
      R"re((?m)^[ \t]*(?:[rRuU]?(?s:"{3}(.*?)"{3}|'{3}(.*?)'{3})|(#.*(?:\n[ \t]*#.*)*)))re");
  static const RE2 hashes(R"((?m)^[ \t]*#+)");
  static const RE2 later_paragraphs(R"((?s)\n\s*\n.*)");
  std::string rest(text);
  RE2::Replace(&rest, preamble, "");
  std::string double_quoted;
  std::string single_quoted;
  std::string lines;
  RE2::PartialMatch(rest, comment, &double_quoted, &single_quoted, &lines);
  RE2::GlobalReplace(&lines, hashes, "");
  std::string found = double_quoted + single_quoted + lines;
  absl::StripAsciiWhitespace(&found);
  RE2::Replace(&found, later_paragraphs, "");
  std::ranges::replace(found, '\n', ' ');
  absl::RemoveExtraAsciiWhitespace(&found);
  return found.size() > kMaxCommentBytes ? found.substr(0, kMaxCommentBytes) + "…" : found;
}

absl::StatusOr<ScriptFolder> ScriptFolder::Open(const std::string& path) {
  if (path.empty()) return ScriptFolder("");
  std::error_code error;
  fs::create_directories(path, error);
  const fs::path folder = error ? "" : fs::canonical(path, error);
  if (error) return SystemError("cannot keep scripts in " + path, error.value());
  return ScriptFolder(folder.string());
}

std::vector<std::string> ScriptFolder::List() const {
  std::vector<std::string> names = ListFolder(path_);
  std::erase_if(names,
                [&](auto& name) { return name.starts_with(kExamplePrefix) || !Find(name).ok(); });
  std::ranges::sort(names);
  return names;
}

absl::StatusOr<std::string> ScriptFolder::Find(const std::string& name) const {
  if (name.starts_with(kExamplePrefix)) return FindScript(name);
  if (!path_.empty() && name.ends_with(".py") && name.find_first_of("/\0", 0, 2) == name.npos) {
    absl::StatusOr<std::string> path = FindScript(fs::path(path_) / name);
    if (path.ok() && fs::path(*path).parent_path() == path_) return path;
  }
  return Refuse(name, "this is not a .py file in the folder that --scripts names");
}

absl::StatusOr<std::string> ScriptFolder::Create(std::string name, const std::string& text) const {
  if (path_.empty()) return Refuse(name, "start the viewer with --scripts FOLDER to make scripts");
  absl::StripAsciiWhitespace(&name);
  if (!name.ends_with(".py")) name += ".py";
  static const RE2 plain(R"([^./:\\\pC][^/:\\\pC]*)");
  if (!RE2::FullMatch(name, plain)) {
    return Refuse(name, "a name is not empty, does not start with a dot, and has no / \\ or :");
  }
  const std::string path = fs::path(path_) / name;
  const FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file.valid()) return SystemError("cannot make " + name);
  const absl::Status status = WriteScript(path, text);
  if (status.ok()) return path;
  unlink(path.c_str());
  return status;
}

}  // namespace startrail::viewer
