// Each collector's tiles, against the JVM's own log or a program that keeps a known set alive.
#include <algorithm>
#include <map>

#include "tests/end_to_end/harness/sanitizer.h"
#include "tests/end_to_end/layout/layouts.h"

namespace startrail {
namespace {

using enum LayoutEvent;

struct LoggedRun {
  std::string trace;
  std::vector<HeapLayout> layouts;
  std::string log;
};

LoggedRun RunLogged(const char* program, Argv flags, const std::string& more_tags = "") {
  const std::string log = NewScratchPath(".log");
  flags.insert(flags.begin(), {"-XX:+UnlockExperimentalVMOptions", "-Xms8m", "-Xmx160m",
                               "-Xlog:gc" + more_tags + ":file=" + log + ":none"});
  const TracedRun run = TraceJava(program, "spec=heap", flags);
  EXPECT_EQ(run.exit_code, 0) << run.out;
  EXPECT_FALSE(Has(run.err, "startrail: ")) << run.err;
  return {run.trace, LayoutsOf(run.trace), ReadFile(log)};
}

uint64_t Hex(const std::string& digits) { return std::stoull(digits, nullptr, 16); }

std::vector<HeapLayout> Asked(const LoggedRun& run, LayoutEvent event) {
  std::vector<HeapLayout> asked = run.layouts;
  std::erase_if(
      asked, [&](const auto& each) { return each.event != event || each.cause != "System.gc()"; });
  return asked;
}

// The log rounds down to whole megabytes, so equal numbers are within 1 MB.
void ExpectTheLoggedSizes(const LoggedRun& run) {
  const auto lines = Matches(run.log, R"(Pause Full \(System.gc\(\)\) \d+M->(\d+)M\((\d+)M\))");
  const std::vector<HeapLayout> ends = Asked(run, kMajorEnd);
  ASSERT_EQ(lines.size(), 3);
  ASSERT_EQ(ends.size(), 3);
  for (size_t i = 0; i < ends.size(); ++i) {
    EXPECT_EQ(ends[i].used / kMegabyte, std::stoll(lines[i][1])) << lines[i][0];
    EXPECT_EQ(ends[i].committed / kMegabyte, std::stoll(lines[i][2])) << lines[i][0];
  }
  EXPECT_GE(ends[0].used, 18 * kMegabyte);  // 1,497 small arrays and 3 big ones
}

void ExpectStartsAndEndsInTurn(const LoggedRun& run, const std::string& collector) {
  const std::map<LayoutEvent, LayoutEvent> end_of = {
      {kMinorStart, kMinorEnd}, {kMajorStart, kMajorEnd}, {kOtherStart, kOtherEnd}};
  ASSERT_EQ(run.layouts.size(), 2 * Records(run.trace, "GCFinish").size());
  for (size_t i = 1; i < run.layouts.size(); ++i) {
    const HeapLayout& before = run.layouts[i - 1];
    const HeapLayout& layout = run.layouts[i];
    if (i % 2 == 1) {
      EXPECT_EQ(layout.event, end_of.at(before.event));
    }
    EXPECT_EQ(layout.pause, i / 2 + 1);
    EXPECT_EQ(layout.collector, collector);
    EXPECT_EQ(layout.fallback, "");
    EXPECT_GT(layout.compensation, before.compensation);
    EXPECT_LE(layout.compensation - before.compensation, layout.time - before.time);
    EXPECT_EQ(layout.spaces.at(0).tile_count(), before.spaces.at(0).tile_count());
  }
}

size_t Count(const LoggedRun& run, LayoutEvent event) {
  return std::ranges::count(run.layouts, event, &HeapLayout::event);
}

// G1 logs a table of its committed regions before and after each collection.
void ExpectTheLoggedRegions(const LayoutSpace& space, const std::string& table) {
  const std::map<std::string, std::string> kinds = {
      {"F", "Free"},     {"E", "Eden"},       {"S", "Survivor"},
      {"O", "Old"},      {"HS", "Humongous"}, {"HC", "Humongous"},
      {"OA", "Archive"}, {"CA", "Archive"},   {"A", "Archive"}};
  const auto rows = Matches(table, R"(\| *(\d+)\|0x(\w+), 0x(\w+), 0x\w+\| *\d+%\| *(\w+)\|)");
  ASSERT_FALSE(rows.empty());
  EXPECT_EQ(rows.size(), space.tile_count() - std::ranges::count(space.control, kTileUnused));
  for (const auto& row : rows) {
    SCOPED_TRACE(row[0]);
    const size_t tile = std::stoul(row[1]);
    EXPECT_EQ(space.TileAddress(tile), Hex(row[2]));
    EXPECT_EQ(UsedOf(space, tile), Hex(row[3]) - Hex(row[2]));
    EXPECT_EQ(KindOf(space, tile), kinds.at(row[4]));
    EXPECT_EQ(tile > 0 && (space.control[tile - 1] & kTileLink) != 0, row[4] == "HC");
  }
}

TEST(LayoutDriver, G1) {
  const LoggedRun run = RunLogged("HeapChurn", {"-XX:+UseG1GC"}, ",gc+heap+region=trace");
  ExpectTheLoggedSizes(run);
  ExpectStartsAndEndsInTurn(run, "G1");
  EXPECT_EQ(Count(run, kMinorEnd), Matches(run.log, "Pause Young").size());
  EXPECT_EQ(Count(run, kOtherEnd), Matches(run.log, "Pause (Remark|Cleanup)").size());
  std::vector<std::string> tables;
  for (size_t at = run.log.find("Heap Regions:"); at != std::string::npos;) {
    const size_t next = run.log.find("Heap Regions:", at + 1);
    tables.push_back(run.log.substr(at, next - at));
    at = next;
  }
  // Before and after each of the program's three last collections, which shrink the heap.
  ASSERT_GE(tables.size(), 6);
  for (size_t i = 0; i < 3; ++i) {
    const size_t before = tables.size() - 6 + 2 * i;
    ExpectTheLoggedRegions(Asked(run, kMajorStart).at(i).spaces.at(0), tables[before]);
    ExpectTheLoggedRegions(Asked(run, kMajorEnd).at(i).spaces.at(0), tables[before + 1]);
  }
}

// These two log the bottom, top and end of each space, before and after each collection.
void ExpectTheLoggedSpaces(const std::string& collector) {
  const LoggedRun run = RunLogged("HeapChurn", {"-XX:+Use" + collector + "GC"}, ",gc+heap=debug");
  ExpectTheLoggedSizes(run);
  ExpectStartsAndEndsInTurn(run, collector);
  EXPECT_GT(Count(run, kMinorEnd), 2);
  const HeapLayout layout = Asked(run, kMajorEnd).at(0);
  ASSERT_EQ(layout.spaces.size(), 2);
  const std::string after = run.log.substr(run.log.find("Pause Full (System.gc())"));
  const auto rows =
      Matches(after, R"((\w+) +space \d+K, +\d+% used \[0x(\w+), ?0x(\w+),.*0x(\w+)\))");
  ASSERT_GE(rows.size(), 4);
  const std::array kinds = {"Eden", "Survivor", "To-space", "Old"};
  for (size_t i = 0; i < kinds.size(); ++i) {
    SCOPED_TRACE(rows[i][0]);
    const LayoutSpace& space = layout.spaces[i / 3];
    const uint64_t bottom = Hex(rows[i][2]);
    const uint64_t end = Hex(rows[i][4]);
    EXPECT_EQ(Total(layout, kinds[i] + std::string(" used")), Hex(rows[i][3]) - bottom);
    EXPECT_EQ(Total(layout, kinds[i] + std::string(" capacity")), end - bottom);
    const size_t first = (bottom - space.first_address + space.tile_bytes - 1) / space.tile_bytes;
    for (size_t tile = first; space.TileAddress(tile + 1) <= end; ++tile) {
      const int64_t below_top = Hex(rows[i][3]) - space.TileAddress(tile);
      EXPECT_EQ(KindOf(space, tile), kinds[i]);
      EXPECT_EQ(UsedOf(space, tile), std::clamp<int64_t>(below_top, 0, space.tile_bytes));
    }
  }
  const auto separators = std::ranges::count(layout.spaces[0].control, kTileUsed | kTileSeparator);
  EXPECT_GE(separators, 2);
}

TEST(LayoutDriver, Serial) { ExpectTheLoggedSpaces("Serial"); }
TEST(LayoutDriver, Parallel) { ExpectTheLoggedSpaces("Parallel"); }

// The program ends with 40 MB alive. The tolerance, 6 MB more, is for the JDK's own objects, for
// allocation buffers, and for garbage in pages that are not worth compacting.
void ExpectTheRetainedSet(const Argv& flags, const std::string& collector, const char* big_kind) {
  const LoggedRun run = RunLogged("RetainedSet", flags);
  ExpectStartsAndEndsInTurn(run, collector);
  // The collector may start a cycle of its own between the program's last one and its exit.
  const auto asked = std::find_if(run.layouts.rbegin(), run.layouts.rend(),
                                  [](const auto& each) { return each.cause == "System.gc()"; });
  ASSERT_TRUE(asked != run.layouts.rend());
  const HeapLayout& last = *asked;
  EXPECT_GE(last.used, 40 * kMegabyte);
  EXPECT_LE(last.used, 46 * kMegabyte);
  EXPECT_EQ(Total(last, big_kind), 16 * kMegabyte);
  const LayoutSpace& space = last.spaces.at(0);
  EXPECT_EQ(space.tile_count() * space.tile_bytes, 160 * kMegabyte);
  EXPECT_EQ(std::ranges::count(space.control, kTileUsed | kTileLink),
            16 * kMegabyte / space.tile_bytes - 1);
  EXPECT_EQ(last.committed, (space.tile_count() - std::ranges::count(space.control, kTileUnused)) *
                                space.tile_bytes);
  // The gauge of GCFinish reads the collector's own counters, and no page or region.
  const Fields counters = Records(run.trace, "GCFinish").at(last.pause - 1);
  EXPECT_EQ(last.committed, std::stoull(counters.at("total_object_space")));
  if (collector == "ZGC") {
    EXPECT_EQ(Total(last, "In pages"), std::stoll(counters.at("used_object_space")));
  }
  EXPECT_EQ(last.event, Has(flags.back(), "=generational") ? kOtherEnd : kMajorEnd);
}

TEST(LayoutDriver, Z) {
  STARTRAIL_NEEDS_ZGC();
  STARTRAIL_NEEDS_JDK(17);
  ExpectTheRetainedSet({"-XX:+UseZGC", "-XX:-UseNUMA"}, "ZGC", "Large page used");
  if (JdkRelease() == 21) {
    ExpectTheRetainedSet({"-XX:+UseZGC", "-XX:+ZGenerational"}, "ZGC", "Large page used");
  }
}

TEST(LayoutDriver, Shenandoah) {
  if (!HasShenandoah()) GTEST_SKIP() << "this JDK was built without Shenandoah";
  ExpectTheRetainedSet({"-XX:+UseShenandoahGC"}, "Shenandoah", "Humongous used");
  if (JdkRelease() >= 25) {
    ExpectTheRetainedSet({"-XX:+UseShenandoahGC", "-XX:ShenandoahGCMode=generational"},
                         "Shenandoah", "Humongous used");
  }
}

void ExpectFallback(const LoggedRun& run, const std::string& reason, size_t pools) {
  ASSERT_FALSE(run.layouts.empty());
  const HeapLayout& last = run.layouts.back();
  EXPECT_TRUE(Has(last.fallback, reason)) << last.fallback;
  EXPECT_EQ(last.spaces.size(), pools);
  for (const LayoutSpace& space : last.spaces) EXPECT_FALSE(space.has_addresses());
  const std::string info = RunProcess(StartrailCommand({"info", "--all", run.trace})).out;
  EXPECT_TRUE(Has(info, "gc-layout") && Has(info, reason)) << info;
}

std::string Hiding(const std::string& field) {
  return "-agentpath:" + BuildPath("tests/end_to_end/native/libhide_field.so=") + field;
}

TEST(LayoutFallback, GivesThePoolsWhereTheTablesLackAField) {
  const LoggedRun g1 = RunLogged("HeapChurn", {"-XX:+UseG1GC", Hiding("_tag")});
  ExpectFallback(g1, "HeapRegionType::_tag", 3);
  ExpectTheLoggedSizes(g1);
  const LoggedRun serial = RunLogged("RetainedSet", {"-XX:+UseSerialGC", Hiding("_to_space")});
  ExpectFallback(serial, "DefNewGeneration::_to_space", 4);
  EXPECT_EQ(serial.layouts.back().used / kMegabyte,
            std::stoll(Matches(serial.log, R"(->(\d+)M)").back()[1]));
}

// The ZGC of JDK 11 lacks the field as it is.
TEST(LayoutFallback, GivesTheWholeHeapOfZ) {
  STARTRAIL_NEEDS_ZGC();
  Argv flags = {"-XX:+UseZGC", "-XX:-UseNUMA"};
  if (JdkRelease() >= 17) flags.push_back(Hiding("_top"));
  const LoggedRun run = RunLogged("RetainedSet", flags);
  ExpectFallback(run, "Page::_top", 1);
  // It counts whole pages, of which each thread may have begun one.
  EXPECT_GE(run.layouts.back().used, 40 * kMegabyte);
  EXPECT_LE(run.layouts.back().used, 56 * kMegabyte);
}

TEST(LayoutFallback, SaysSoWhenThereAreNoTotalsEither) {
  const LoggedRun run =
      RunLogged("RetainedSet", {"-XX:+UseSerialGC", "-XX:-UsePerfData", Hiding("_top")});
  ExpectFallback(run, "no totals", 0);
  EXPECT_EQ(run.layouts.back().event, kOtherEnd);
}

TracedRun RunWithSpec(const std::string& spec) {
  return TraceJava("RetainedSet", "spec=" + WriteScratchFile("layout.sj", spec),
                   {"-XX:+UseSerialGC", "-Xms512m", "-Xmx512m", "-Xmn256m"});
}

// With a young generation that large, the program's four collections are the only ones.
TEST(LayoutSpec, PrintShowsTheTotalsInOrderOfTime) {
  const TracedRun run = RunWithSpec("use heap;");
  const std::vector<Fields> records = Records(run.trace, "HeapLayout");
  ASSERT_EQ(records.size(), 8);
  EXPECT_EQ(records[0].at("moment"), "GC start (major)");
  EXPECT_EQ(records[7].at("collector") + " " + records[7].at("cause"), "Serial System.gc()");
  EXPECT_EQ(std::stoll(records[7].at("used")) / (8 * kMegabyte), 5);
  const auto times = Matches(run.Tool("print", {"--format", "jsonl"}),
                             R"re("(GCStart|GCFinish|HeapLayout)".{0,40}?"time":(\d+))re");
  EXPECT_EQ(times.size(), 16);
  EXPECT_TRUE(std::ranges::is_sorted(times, {}, [](auto& row) { return std::stoull(row[2]); }));
}

TEST(LayoutSpec, HasAPeriodAWindowAndATotalLikeAnyEvent) {
  const std::vector<HeapLayout> sampled =
      LayoutsOf(RunWithSpec("event HeapLayout { *: yes; period: 3; }").trace);
  ASSERT_EQ(sampled.size(), 2);
  EXPECT_EQ(std::pair(sampled[0].pause, sampled[0].event), std::pair(2UL, kMajorStart));
  EXPECT_EQ(std::pair(sampled[1].pause, sampled[1].event), std::pair(3UL, kMajorEnd));

  const std::vector<HeapLayout> late =
      LayoutsOf(RunWithSpec("use heap; window { start: call 2 of RetainedSet.make; }").trace);
  ASSERT_EQ(late.size(), 4);
  EXPECT_EQ(late[0].pause, 3);

  const std::string info = RunWithSpec("event HeapLayout { counted: yes; }").Tool("info");
  EXPECT_EQ(Matches(info, R"(HeapLayout +8 \(counted)").size(), 1) << info;
}

}  // namespace
}  // namespace startrail
