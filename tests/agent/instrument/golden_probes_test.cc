// The probes that each method of golden/Samples.java gets under each preset, against the listings
// in that folder. docs/design/probes.md says how to read them.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "agent/instrument/class_rewriter.h"
#include "tests/agent/instrument/listing.h"
#include "tests/end_to_end/harness/golden.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

constexpr const char* kGoldenFolder = "tests/agent/instrument/golden/";
// These stand out among the other numbers of a listing.
constexpr Token kSampleToken = 100;
constexpr MethodId kSampleMethod{77};
constexpr OpaqueCallee kOpaqueSample{.first_token = 200};

// The class of the samples with this one method, marked.
std::string SampleClass(const std::string& name) {
  const std::string bytes = ReadFile(BuildPath("java/probe_samples/Samples.class"));
  ClassFile file = ParseClassFile(bytes).value();
  std::erase_if(file.methods, [&](const Member& method) { return file.NameOf(method) != name; });
  MarkInstructions(file, file.methods.at(0));
  return WriteClassFile(file);
}

std::string ListUnder(const char* preset, const std::string& bytes) {
  const Spec spec = LoadSpec(preset).value();
  const ProbeSelection selection = ProbeSelection::Of(spec);
  OpaqueCallee callee = kOpaqueSample;
  callee.slow = selection.DetailsCalls();
  const auto reserve = [](MethodId /*method*/, uint32_t /*count*/) { return kSampleToken; };
  const auto find_callee = [&](const ClassFile& /*caller*/, Opcode /*opcode*/,
                               const MemberRef& called) {
    return called.name == "opaque" ? &std::as_const(callee) : nullptr;
  };
  ClassFile file = ParseClassFile(bytes).value();
  const Code original = CodeOf(file, file.methods[0]);
  const RewrittenClass result = RewriteClass(file, {.spec = spec,
                                                    .selection = selection,
                                                    .first_method = kSampleMethod,
                                                    .privileged = true,
                                                    .can_forget_intrinsics = false,
                                                    .reserve = reserve,
                                                    .find_callee = find_callee,
                                                    .traces_all_methods = true});
  if (!result.changed) return "no probes\n";
  // A pool does not give out the constants that were added to it.
  const std::string rewritten = WriteClassFile(file);
  const ClassFile loaded = ParseClassFile(rewritten).value();
  return ListCode(loaded, loaded.methods[0]) +
         ListFlowTable(original, kSampleToken, result.methods.at(0).rewritten.nodes);
}

std::string FileNameOf(std::string method) {
  std::erase_if(method, [](char c) { return c == '<' || c == '>'; });
  return method;
}

class GoldenProbes : public testing::TestWithParam<const char*> {};

TEST_P(GoldenProbes, AreThoseOfTheListing) {
  const std::string bytes = SampleClass(GetParam());
  // Presets that give the same code share a section.
  struct Section {
    std::string presets;
    std::string listing;
  };
  std::vector<Section> sections;
  for (const char* preset :
       {"calls", "bytecode", "alloc", "metrics", "lifetimes", "locks", "all"}) {
    const std::string listing = ListUnder(preset, bytes);
    const auto same = std::ranges::find(sections, listing, &Section::listing);
    if (same == sections.end()) {
      sections.push_back({preset, listing});
    } else {
      absl::StrAppend(&same->presets, ", ", preset);
    }
  }
  const ClassFile file = ParseClassFile(bytes).value();
  std::string text = "== original\n" + ListCode(file, file.methods[0]);
  for (const Section& section : sections) {
    absl::StrAppend(&text, "\n== ", section.presets, "\n", section.listing);
  }
  EXPECT_TRUE(EqualsGolden(kGoldenFolder + FileNameOf(GetParam()) + ".txt", text));
}

INSTANTIATE_TEST_SUITE_P(, GoldenProbes,
                         testing::Values("straight", "branches", "loop", "choice", "calls",
                                         "allocations", "handler", "staticField", "lockedBlock",
                                         "lockedMethod", "opaque", "opaqueCall", "<init>",
                                         "<clinit>"),
                         [](const auto& method) { return FileNameOf(method.param); });

}  // namespace
}  // namespace startrail
