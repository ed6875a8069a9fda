// startrail export lcov: line, branch and method coverage, as genhtml reads it.
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "classfile/names.h"
#include "tools/analyses/branch_counts.h"
#include "tools/analyses/costs.h"
#include "tools/analyzer/escape.h"
#include "tools/exports/exporter.h"
#include "tools/exports/lcov_consistency.h"
#include "tools/exports/source_coverage.h"

namespace startrail {
namespace {

namespace fs = std::filesystem;

// The compiler's glue borrows the line of a class's header or of a switch on an enum, and would
// make it look covered. Other synthetic methods, such as lambdas, hold the programmer's code.
bool IsGlue(const ClassFile& file, std::string_view method, uint64_t access_flags) {
  constexpr uint64_t kBridge = 0x40;
  if (method == "<clinit>") return (file.access_flags & kAccSynthetic) != 0;
  return (access_flags & kAccSynthetic) != 0 &&
         ((access_flags & kBridge) != 0 || method == "<init>" || method == "$values" ||
          method == "$deserializeLambda$" || method.starts_with("access$"));
}

class LcovExporter : public Exporter {
  Traits traits() const override { return {.smaller = "--library"}; }

  void Declare(Arguments& arguments) override {
    arguments.Add("--sources", sources_,
                  "A root of source files. Files that are in none are left out; may be repeated");
    arguments.Add("--classes", class_folders_,
                  "A folder of class files, to add those that were never loaded; likewise");
    spaces_.Declare(arguments);
  }

  absl::Status Resolve() override {
    for (const std::vector<std::string>* folders : {&sources_, &class_folders_}) {
      for (const std::string& folder : *folders) {
        if (std::error_code error; fs::is_directory(folder, error)) continue;
        return absl::NotFoundError(folder + " is not a folder");
      }
    }
    return absl::OkStatus();
  }

  Space space() const { return spaces_.given().value_or(Space::kApp); }
  PrintFilter filter() const override { return {.space = space(), .rule = spaces_.rule()}; }
  std::vector<Need> events() const override { return {kNeedInstructions}; }

  absl::Status Prepare(const Schema& schema, Analysis& analysis, ExportOutput& /*out*/) override {
    analysis.UseProfile();
    branches_ = &analysis.Use<BranchCounts>();
    return CheckMeasure(schema, kByBytecodes, {.of_profile = true});
  }

  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override {
    AddLoaded(trace.program, code.profile, &code.methods);
  }
  void Add(const Program& program, const Profile& profile) override {
    AddLoaded(program, profile, /*only=*/nullptr);
    read_folders_ = AddUnloaded(program);
  }

  absl::Status Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
                      ExportOutput& out) override {
    if (!read_folders_.ok()) return read_folders_;
    std::vector<std::string> missing;
    std::vector<std::string> unreached;
    for (const auto& [name, counted] : coverage_) {
      const std::string path = Find(name);
      if (path.empty()) {
        missing.push_back(name);
        continue;
      }
      FileCoverage file = counted;
      for (const uint32_t line : DropUnreachedChoices(file)) {
        unreached.push_back(absl::StrCat(name, ":", line));
      }
      MoveUncalledFunctions(file);
      WriteFile(path, file, out);
    }
    if (!unreached.empty()) {
      out.Note(
          absl::StrCat("lines that ran without reaching any of their branches, which lcov "
                       "takes only without those branches: ",
                       unreached.size(), ", such as ", unreached.front()));
    }
    if (!missing.empty()) {
      out.Note(absl::StrCat("files left out, as --sources does not have them: ", missing.size(),
                            ", such as ", missing.front()));
    }
    if (!without_lines_.empty()) {
      out.Note(absl::StrCat("methods left out, as they have no line numbers: ",
                            without_lines_.size(), ", such as ", *without_lines_.begin()));
    }
    if (missing.size() < coverage_.size()) return absl::OkStatus();
    return absl::NotFoundError(
        !missing.empty() ? "--sources has none of the source files, such as " + missing.front()
        : without_lines_.empty()
            ? "the trace has no bytecode in " + SpaceName(space()) + "; see the spec's scope"
            : "no traced class of this space has line numbers; was it compiled -g:none?");
  }

  bool Selects(const ClassInfo& info) const { return spaces_.rule().Contains(space(), info); }

  void AddCode(const std::string& name, const ClassFile& file, const Code& code,
               const MethodRuns& runs) {
    if (!AddMethod(coverage_, name, file, code, runs)) without_lines_.insert(name);
  }

  // A method without instructions in its flow table would read as never run.
  void AddLoaded(const Program& program, const Profile& profile,
                 const absl::flat_hash_set<MethodId>* only) {
    for (const MethodId id : TracedMethods(program, /*with_instructions=*/true)) {
      if (only != nullptr && !only->contains(id)) continue;
      const ClassInfo& owner = program.ClassOf(id);
      const MethodCode* code = owner.hidden || !Selects(owner) ? nullptr : program.CodeOf(id);
      const MethodInfo& method = program.Method(id);
      if (code == nullptr || IsGlue(*code->file, method.name, method.access_flags)) continue;
      MethodRuns runs;
      if (const auto found = profile.methods.find(id); found != profile.methods.end()) {
        runs = {found->second.entries, found->second.counts,
                [&](size_t from, size_t to) { return branches_->Taken(id, from, to); }};
      }
      AddCode(program.FullName(id), *code->file, *code, runs);
    }
  }

  absl::Status AddUnloaded(const Program& program) {
    if (class_folders_.empty()) return absl::OkStatus();
    std::map<std::string, std::string> unloaded;  // class files, by name
    for (const std::string& folder : class_folders_) {
      std::error_code error;
      bool found = false;
      for (fs::recursive_directory_iterator entry(folder, error); entry != end(entry);
           entry.increment(error)) {
        if (entry->path().extension() != ".class" || !fs::is_regular_file(*entry)) continue;
        found = true;
        std::ifstream stream(entry->path(), std::ios::binary);
        const std::string bytes(std::istreambuf_iterator<char>(stream), {});
        const absl::StatusOr<ClassFile> file = ParseClassFile(bytes);
        if (!file.ok()) {
          return absl::InvalidArgumentError(
              absl::StrCat("cannot read ", entry->path().string(), ": ", file.status().message()));
        }
        unloaded.try_emplace(JavaName(file->name()), bytes);
      }
      if (error) return absl::UnknownError("cannot read " + folder + ": " + error.message());
      if (!found) return absl::NotFoundError("--classes " + folder + " holds no class file");
    }
    program.AnyClass([&](const ClassInfo& info) {
      unloaded.erase(info.name);
      return unloaded.empty();
    });
    for (const auto& [name, bytes] : unloaded) AddClass(*ParseClassFile(bytes));
    return absl::OkStatus();
  }

  void AddClass(const ClassFile& file) {
    ClassInfo info;
    info.name = JavaName(file.name());
    info.library = false;
    if (!Selects(info)) return;
    for (const Member& method : file.methods) {
      const Attribute* attribute = file.Find(method.attributes, "Code");
      if (attribute == nullptr || IsGlue(file, file.NameOf(method), method.access_flags)) continue;
      const absl::StatusOr<Code> code = ParseCode(attribute->bytes);
      if (!code.ok()) continue;
      AddCode(info.name + "." + ToUtf8(file.NameOf(method)) + ToUtf8(file.DescriptorOf(method)),
              file, *code, {});
    }
  }

  // Empty if there are roots, and none has the file.
  std::string Find(const std::string& name) const {
    if (sources_.empty()) return name;
    for (const std::string& root : sources_) {
      std::error_code error;
      const fs::path path = fs::absolute(absl::StrCat(root, "/", name), error).lexically_normal();
      if (fs::is_regular_file(path, error)) return path;
    }
    return "";
  }

  static void WriteFile(const std::string& path, const FileCoverage& file, ExportOutput& out) {
    // genhtml puts paths into its pages as they are.
    std::string text = "TN:\nSF:" + EscapeTextAnd(path, "<>\"") + "\n";
    uint64_t hit = 0;
    for (const auto& [name, function] : file.functions) {
      absl::StrAppend(&text, "FN:", function.line, ",", EscapeTextAnd(name, ","), "\n");
    }
    for (const auto& [name, function] : file.functions) {
      absl::StrAppend(&text, "FNDA:", function.calls, ",", EscapeTextAnd(name, ","), "\n");
      hit += function.calls != 0 ? 1 : 0;
    }
    absl::StrAppend(&text, "FNF:", file.functions.size(), "\nFNH:", std::exchange(hit, 0), "\n");
    AppendBranches(file, text);
    for (const auto& [line, count] : file.lines) {
      absl::StrAppend(&text, "DA:", line, ",", count, "\n");
      hit += count != 0 ? 1 : 0;
    }
    absl::StrAppend(&text, "LF:", file.lines.size(), "\nLH:", hit, "\nend_of_record\n");
    out.Write(text);
  }

  static void AppendBranches(const FileCoverage& file, std::string& text) {
    uint64_t found = 0;
    uint64_t hit = 0;
    std::map<uint32_t, uint32_t> blocks;  // by line
    for (const auto& [key, choice] : file.choices) {
      const uint32_t line = std::get<0>(key);
      const uint32_t block = blocks[line]++;
      for (size_t way = 0; way < choice.ways.size(); ++way, ++found) {
        absl::StrAppend(&text, "BRDA:", line, ",", block, ",", way, ",",
                        choice.executions == 0 ? "-" : std::to_string(choice.ways[way]), "\n");
        hit += choice.ways[way] != 0 ? 1 : 0;
      }
    }
    absl::StrAppend(&text, "BRF:", found, "\nBRH:", hit, "\n");
  }

  std::vector<std::string> sources_;
  std::vector<std::string> class_folders_;
  const BranchCounts* branches_ = nullptr;
  absl::Status read_folders_;
  SourceCoverage coverage_;
  std::set<std::string> without_lines_;
};

const RegisterExporter<LcovExporter> kLcov(
    "lcov", "The application's line, branch and method coverage, for genhtml");

}  // namespace
}  // namespace startrail
