// HPROF stores no sizes, so each of its readers works them out.
#include <numeric>

#include "tests/end_to_end/heap/tables.h"

namespace startrail {
namespace {

// Gives the bytes of Layouts' own classes, by the JVM's histogram.
std::map<std::string, int64_t> RunLayouts(Argv flags, const std::string& hprof) {
  flags.insert(flags.begin(), {JdkTool("java"), "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"});
  flags.insert(flags.end(), {"-cp", BuildPath("java/heap_programs"), "Layouts", hprof});
  std::map<std::string, int64_t> sizes;
  for (const absl::string_view line : absl::StrSplit(RunProcess(flags).out, '\n')) {
    const Row cells = absl::StrSplit(line, ' ', absl::SkipEmpty());
    if (cells.size() < 4 || !Has(cells[3], "Layouts$")) continue;
    sizes[cells[3] == "[LLayouts$Leaf;" ? "Layouts$Leaf[]" : cells[3]] = std::stoll(cells[2]);
  }
  EXPECT_EQ(sizes.size(), 9);
  return sizes;
}

void ExpectSizes(const std::string& file, const std::map<std::string, int64_t>& sizes) {
  const ClassTotals totals = ByClass(Output({"heap", file}));
  for (const auto& [name, bytes] : sizes) EXPECT_EQ(totals.at(name)[1], bytes) << name;
}

// The size of a reference and the alignment, by the rules of Eclipse MAT's Pass1Parser and
// HprofParserHandlerImpl.
std::pair<int, uint64_t> LayoutByMatsRules(const std::string& path) {
  const std::string file = ReadFile(path);
  size_t at = 31;
  const auto take = [&](size_t bytes) {
    uint64_t value = 0;
    while (bytes-- > 0) value = value << 8 | static_cast<uint8_t>(file.at(at++));
    return value;
  };
  const auto width = [](uint64_t type) { return type == 2 ? 8 : 1 << (type & 3); };
  const std::map<uint64_t, int> rest_of_root = {{0xff, 0}, {1, 8}, {2, 8}, {3, 8},
                                                {5, 0},    {7, 0}, {8, 8}};
  int reference = 8;
  uint64_t alignment = 0;
  uint64_t last_id = 0;
  std::pair<uint64_t, uint64_t> last_array;
  while (at < file.size()) {
    const bool is_segment = take(5) >> 32 == 0x1c;
    const uint64_t length = take(4);
    const size_t end = at + length;
    while (is_segment && at < end) {
      const uint64_t tag = take(1);
      const uint64_t id = take(8);
      if (rest_of_root.contains(tag)) {
        at += rest_of_root.at(tag);
        continue;
      }
      if (last_id != 0)
        alignment = std::gcd(alignment, std::max(id, last_id) - std::min(id, last_id));
      last_id = id;
      if (tag == 0x20) {
        at += 58;
        for (uint64_t statics = take(2); statics > 0; --statics) take(width(take(9) & 0xff));
        const uint64_t fields = take(2);
        at += 9 * fields;
        continue;
      }
      at += tag == 0x21 ? 12 : 4;
      const uint64_t count = take(4);
      const uint64_t element = tag == 0x23 ? width(take(1)) : tag == 0x22 ? 8 : 1;
      at += element * count + (tag == 0x22 ? 8 : 0);
      if (tag != 0x22) continue;
      if (id > last_array.first && id < last_array.second) reference = 4;
      last_array = {id, id + 16 + 8 * count};
    }
    at = end;
  }
  return {reference, std::clamp<uint64_t>(alignment, 8, 256)};
}

TEST(HeapSizes, OfTheJvmsOwnFileAreThoseOfItsHistogram) {
  Argv unusual = {"-XX:-UseCompressedOops", "-XX:ObjectAlignmentInBytes=16"};
  if (JdkRelease() >= 25) unusual.emplace_back("-XX:+UseCompactObjectHeaders");
  for (const Argv& flags : {Argv(), unusual}) {
    const std::string file = NewScratchPath(".hprof");
    ExpectSizes(file, RunLayouts(flags, file));
  }
}

TEST(HeapSizes, OfAnExportFollowTheJvmsLayout) {
  struct Case {
    std::string flag;
    std::string options;
    std::pair<int, uint64_t> layout;
  };
  for (const auto& [flag, options, layout] :
       {Case{"-XX:+UseCompressedOops", "spec=heap", {4, 8}},
        Case{"-XX:-UseCompressedOops", "spec=heap,heapvalues=no", {8, 8}},
        Case{"-XX:ObjectAlignmentInBytes=16", "spec=heap", {4, 16}}}) {
    SCOPED_TRACE(flag);
    const std::string file = NewScratchPath(".hprof");
    const TracedRun run = TraceJava("HeapHolder", options + ",heapdump=exit", {flag});
    Output({"export", "hprof", run.trace, "-o", file});
    EXPECT_EQ(LayoutByMatsRules(file), layout);

    // The trace has the JVM's own sizes. Equal retained sizes show that references are kept.
    const Outcome exported = Startrail({"heap", file});
    EXPECT_EQ(exported.err, "");
    const ClassTotals traced = ByClass(run.Tool("heap"));
    for (const char* name : {"HeapHolder$Child", "HeapHolder$Leaf", "java.lang.String"}) {
      EXPECT_EQ(ByClass(exported.out).at(name), traced.at(name)) << name;
    }
  }
}

}  // namespace
}  // namespace startrail
