// startrail export callgrind: costs by line and by call site, as KCachegrind reads them.
#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/container/command_line.h"
#include "tools/analyses/app_frames.h"
#include "tools/analyses/call_sites.h"
#include "tools/analyses/source_places.h"
#include "tools/analyzer/escape.h"
#include "tools/exports/exporter.h"

namespace startrail {
namespace {

// The profile by function, in an order that does not depend on ids.
class CallgrindProfile {
 public:
  struct Function {
    std::string object;  // its space
    std::string file;
    std::string name;
    uint32_t first_line = 0;
    std::map<uint32_t, Costs> own = {};                            // by line
    std::map<std::pair<uint32_t, std::string>, Costs> calls = {};  // by line and callee's key
  };

  CallgrindProfile(const Program& program, SpaceRule spaces)
      : program_(program), spaces_(std::move(spaces)) {}

  void Add(const Profile& profile, CallSites& sites) {
    for (const auto& [id, counted] : profile.methods) {
      const Method& method = MethodOf(id);
      for (size_t i = 0; i < counted.counts.size(); ++i) {
        if (counted.counts[i] != 0)
          method.function->own[method.lines[i]].bytecodes += counted.counts[i];
      }
    }
    for (const AllocationProfile& made : profile.allocations) {
      MethodOf(made.site.method).function->own[LineOf(made.site)] +=
          {.objects = made.objects, .bytes = made.bytes};
    }
    for (const auto& [edge, costs] : sites.TakeEdges()) {
      const Path& path = program_.tables()[edge.first];
      const std::pair key(LineOf({path.method, path.offset}), MethodOf(edge.second).key);
      MethodOf(path.method).function->calls[key] += costs;
    }
    methods_.clear();
  }

  const std::map<std::string, Function>& functions() const { return functions_; }

 private:
  struct Method {
    std::string key;
    Function* function = nullptr;
    std::vector<uint32_t> lines;
  };

  const Method& MethodOf(MethodId id) {
    const auto [known, added] = methods_.try_emplace(id);
    Method& method = known->second;
    if (!added) return method;
    const ClassInfo& owner = program_.ClassOf(id);
    const ClassFile* file = program_.FileOf(program_.Method(id).class_id);
    if (const MethodCode* code = program_.CodeOf(id))
      method.lines = LineNumbers(*code->file, *code);
    // The format tells functions apart by their names alone.
    method.key = ReadableMethod(StableName(owner), program_.Method(id));
    const Function function{
        SpaceName(spaces_.Contains(Space::kApp, owner) ? Space::kApp : Space::kLib),
        file == nullptr ? "???" : SourcePathOf(*file), method.key,
        method.lines.empty() ? 0 : method.lines.front()};
    method.function = &functions_.try_emplace(method.key, function).first->second;
    // A bridge has the name of the method that it leads to, and the line of its class.
    method.function->first_line = std::max(method.function->first_line, function.first_line);
    return method;
  }

  uint32_t LineOf(Site site) {
    const MethodCode* code = program_.CodeOf(site.method);
    const int index =
        code == nullptr ? -1 : IndexAt(code->instructions, static_cast<int64_t>(site.offset));
    return index < 0 ? 0 : MethodOf(site.method).lines[index];
  }

  const Program& program_;
  const SpaceRule spaces_;
  std::map<MethodId, Method> methods_;
  std::map<std::string, Function> functions_;
};

// A name is spelt out once, and from then on given by its number.
class NumberedNames {
 public:
  std::string Of(const std::string& name) {
    const auto [known, added] = numbers_.try_emplace(name, numbers_.size() + 1);
    return absl::StrCat("(", known->second, ")", added ? " " + EscapeText(name) : "", "\n");
  }

 private:
  absl::flat_hash_map<std::string, size_t> numbers_;
};

class CallgrindExporter : public Exporter {
  Traits traits() const override { return {.smaller = "--under or --thread"}; }
  void Declare(Arguments& arguments) override { spaces_.DeclareRule(arguments); }
  std::vector<Need> events() const override { return {kNeedInstructionOrder}; }

  absl::Status Prepare(const Schema& schema, Analysis& analysis, ExportOutput& /*out*/) override {
    if (absl::Status status = CheckBlame(schema); !status.ok()) return status;
    has_objects_ = IsRecorded(schema, "ObjectAlloc") && CheckMeasure(schema, kByAllocation).ok();
    analysis.UseProfile();
    sites_ = &analysis.Use<CallSites>();
    return absl::OkStatus();
  }

  std::string CostLine(const std::string& start, const Costs& costs) const {
    return has_objects_ ? absl::StrCat(start, " ", costs.bytecodes, " ", costs.objects, " ",
                                       costs.bytes, "\n")
                        : absl::StrCat(start, " ", costs.bytecodes, "\n");
  }

  bool TakesRetired() const override { return true; }
  void Add(const Program& program, const Profile& profile) override {
    if (!all_) all_.emplace(program, spaces_.rule());
    all_->Add(profile, *sites_);
  }

  absl::Status Finish(const TraceView& trace, const Profile& /*profile*/,
                      ExportOutput& out) override {
    const CallgrindProfile& all = *all_;
    Costs total;
    for (const auto& [key, function] : all.functions()) {
      for (const auto& [line, costs] : function.own) total += costs;
    }
    out.Write(absl::StrCat("# callgrind format\nversion: 1\ncreator: Startrail " STARTRAIL_VERSION,
                           "\ncmd: ", EscapeText(ShareableCommandLine(trace.header.command_line)),
                           "\npositions: line\nevents: Bytecodes",
                           has_objects_ ? " Objects Bytes\n" : "\n", CostLine("summary:", total)));
    NumberedNames objects;
    NumberedNames files;
    NumberedNames names;
    for (const auto& [key, function] : all.functions()) {
      out.Write("\nob=" + objects.Of(function.object));
      out.Write("fl=" + files.Of(function.file));
      out.Write("fn=" + names.Of(function.name));
      if (function.own.empty()) out.Write(CostLine("0", {}));
      for (const auto& [line, costs] : function.own)
        out.Write(CostLine(std::to_string(line), costs));
      for (const auto& [site, costs] : function.calls) {
        const CallgrindProfile::Function& callee = all.functions().at(site.second);
        out.Write("cob=" + objects.Of(callee.object));
        out.Write("cfi=" + files.Of(callee.file));
        out.Write("cfn=" + names.Of(callee.name));
        out.Write(absl::StrCat("calls=", costs.calls, " ", callee.first_line, "\n",
                               CostLine(std::to_string(site.first), costs)));
      }
    }
    return absl::OkStatus();
  }

  CallSites* sites_ = nullptr;
  std::optional<CallgrindProfile> all_;
  bool has_objects_ = false;
};

const RegisterExporter<CallgrindExporter> kCallgrind("callgrind",
                                                     "Costs by line and by call, for KCachegrind");

}  // namespace
}  // namespace startrail
