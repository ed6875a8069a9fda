#include <filesystem>

#include "tests/end_to_end/heap/tables.h"

namespace startrail {
namespace {

std::string ReadExport(const std::string& trace, const std::string& prefix,
                       const std::string& dump) {
  const std::string file = NewScratchPath(".hprof");
  Output({"export", "hprof", trace, "--dump", dump, "-o", file});
  const Outcome reader =
      RunProcess({JdkTool("java"), "-XX:TieredStopAtLevel=1", "-cp", VISUALVM_HEAP_JAR,
                  SourcePath("tests/end_to_end/heap/ReadWithVisualVm.java"), file, prefix});
  EXPECT_EQ(reader.exit_code, 0) << reader.err;
  return "\n" + reader.out;
}

void ExpectLines(const std::string& text, const std::vector<std::string>& lines) {
  for (const std::string& line : lines) EXPECT_TRUE(Has(text, "\n" + line + "\n")) << line << text;
}

TEST(HeapExport, VisualVmReadsHeapShapes) {
  // With so large a young generation, the one collection is the program's own.
  const TracedRun run = TraceJava("HeapShapes", "spec=heap,heapdump=gc:1",
                                  {"-XX:+UseSerialGC", "-Xms400m", "-Xmn300m"});
  EXPECT_EQ(run.out, ReadFile(SourcePath("tests/end_to_end/programs/expected/HeapShapes.txt")));
  const std::string roots =
      "HeapShapes.roots = java.lang.Object[]{6: HeapShapes$Ring java.lang.Object[]{300000: "
      "HeapShapes$Lower} byte[]{41943040: 7} long[]{0:} int[]{3: 1 2 3} int";
  std::string dimensions;
  for (int i = 0; i < 255; ++i) dimensions += "[]";
  ExpectLines(
      ReadExport(run.trace, "HeapShapes", "1"),
      {"java " + std::to_string(JdkRelease()), "HeapShapes$Link count 1000000",
       "HeapShapes$Ring count 1000", "HeapShapes$Garbage count 0", "HeapShapes$Lower count 1",
       "HeapShapes$OnStack held by HeapShapes.main", "HeapShapes$Upper.value = 1",
       "HeapShapes$Upper.ref = \"upper\"", "HeapShapes$Upper.nan = NaN",
       "HeapShapes$Lower.value = -9223372036854775808", "HeapShapes$Lower.ref = \"lower\"",
       "HeapShapes$Lower.c = #65535", "HeapShapes$Lower.flag = true",
       "HeapShapes$Constants.HELD = int[]{3: 1 2 3}", roots + dimensions + "{0:}}"});

  // A Link has a 12-byte header and one 4-byte reference.
  const ClassTotals totals = ByClass(run.Tool("heap"));
  EXPECT_EQ(totals.at("HeapShapes$Link"),
            (std::vector<int64_t>{1'000'000, 16'000'000, 16'000'000}));
}

TEST(HeapExport, FieldsKeepTheirValuesBehindInterfacesAndSuperclasses) {
  const TracedRun run = TraceJava("HeapHolder", "spec=heap,heapdump=exit");
  ExpectLines(ReadExport(run.trace, "HeapHolder", "1"),
              {"HeapHolder$Base.BASE = 1", "HeapHolder$Left.LEFT = HeapHolder$Leaf",
               "HeapHolder$Right.RIGHT = 2", "HeapHolder$Right.NAME = \"right\"",
               "HeapHolder$Parent.shared = -2", "HeapHolder$Parent.inherited = 3",
               "HeapHolder$Child.ratio = 1.5", "HeapHolder$Child.other = HeapHolder$Leaf",
               "HeapHolder$Child.leaf = HeapHolder$Leaf",
               "HeapHolder$Child.secret = char[]{4: t 0 p #8364}",
               "HeapHolder$Child.doubles = double[]{2: -0.5 1.0E300}"});
}

TEST(HeapExport, WithoutValuesNoneIsInTheTrace) {
  const std::string secret("t\0000\0p\0", 6);
  const TracedRun with = TraceJava("HeapHolder", "spec=heap,heapdump=exit,compress=none");
  const TracedRun without =
      TraceJava("HeapHolder", "spec=heap,heapdump=exit,compress=none,heapvalues=no");
  EXPECT_TRUE(Has(ReadFile(with.trace), secret));
  EXPECT_FALSE(Has(ReadFile(without.trace), secret));
  EXPECT_EQ(ByClass(without.Tool("heap")).at("long[]"), ByClass(with.Tool("heap")).at("long[]"));

  const std::string file = NewScratchPath(".hprof");
  EXPECT_TRUE(Has(Startrail({"export", "hprof", without.trace, "-o", file}).err, "without values"));
  EXPECT_EQ(ByClass(Output({"heap", file})).at("HeapHolder$Child"),
            ByClass(with.Tool("heap")).at("HeapHolder$Child"));
}

TEST(HeapExport, ACutDumpIsCountedButNotExported) {
  const TracedRun run = TraceJava("HeapShapes", "spec=heap,heapdump=exit,compress=none");
  std::filesystem::resize_file(run.trace, std::filesystem::file_size(run.trace) - (1 << 20));
  const Outcome heap = Startrail({"heap", run.trace});
  EXPECT_EQ(heap.exit_code, 3);
  EXPECT_TRUE(Has(heap.err, "heap dump 1 is incomplete")) << heap.err;
  EXPECT_GT(CountOf(ByClass(heap.out), "HeapShapes$Link"), 0);

  const std::string file = NewScratchPath(".hprof");
  EXPECT_EQ(Startrail({"export", "hprof", run.trace, "-o", file}).exit_code, 3);
  EXPECT_FALSE(std::filesystem::exists(file));
}

TEST(HeapExport, FailuresNameTheirCause) {
  const TracedRun run = TraceJava("Hello", "spec=heap,heapdump=exit");
  const Outcome full = Startrail({"export", "hprof", run.trace, "-o", "/dev/full"});
  EXPECT_EQ(full.exit_code, 1);
  EXPECT_TRUE(Has(full.err, "No space left")) << full.err;
  EXPECT_EQ(Startrail({"export", "hprof", run.trace, "-o", run.trace}).exit_code, 2);
  EXPECT_TRUE(Has(Startrail({"heap", run.trace, "--by", "site"}).err, "event ObjectAlloc"));
  EXPECT_TRUE(Has(Startrail({"heap", run.trace, "--growth"}).err, "two dumps"));
  EXPECT_TRUE(Has(Startrail({"heap", TraceJava("Hello", "spec=gc").trace}).err, "heapdump="));
}

}  // namespace
}  // namespace startrail
