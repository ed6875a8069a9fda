// A class file that parses is written back as it was, and still parses with probes in it.
#include "classfile/class_file.h"

#include <array>

#include "agent/instrument/class_rewriter.h"
#include "tests/fuzz/fuzzer.h"

namespace startrail {
namespace {

void Rewrite(std::string_view bytes, const Spec& spec) {
  ClassFile file = *ParseClassFile(bytes);
  Token next = 1;
  const auto reserve = [&](MethodId /*method*/, uint32_t count) {
    return std::exchange(next, next + count);
  };
  const auto no_callee = [](const auto&...) -> const OpaqueCallee* { return nullptr; };
  const RewrittenClass result =
      RewriteClass(file, {spec, ProbeSelection::Of(spec), MethodId{1}, bytes.size() % 2 == 0, true,
                          reserve, no_callee});
  FlowTables tables;
  for (const MethodOutcome& method : result.methods) {
    if (method.rewritten.nodes.empty()) continue;
    Require(tables
                .Add(MethodId{1 + method.index}, method.rewritten.first_token,
                     EncodeFlowNodes(method.rewritten.nodes))
                .ok(),
            "a reader takes the flow table");
  }
  if (result.changed) Require(ParseClassFile(WriteClassFile(file)).ok(), "the new class parses");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const std::array specs = {*LoadSpec("calls"), *LoadSpec("metrics"), *LoadSpec("all")};
  const std::string_view bytes = AsText(data, size);
  const absl::StatusOr<ClassFile> file = ParseClassFile(bytes);
  if (!file.ok()) return 0;
  Require(WriteClassFile(*file) == bytes, "an unchanged class keeps its bytes");
  for (const Spec& spec : specs) Rewrite(bytes, spec);
  return 0;
}

}  // namespace startrail
