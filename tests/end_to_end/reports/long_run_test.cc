// The commands still name classes that they have forgotten.
#include "absl/strings/str_format.h"
#include "tests/end_to_end/reports/support.h"

namespace startrail {
namespace {

using testing::IsSupersetOf;

// The text once for each class of programs/Donors.java, with its name for %s.
std::vector<std::string> ForEachDonor(const absl::FormatSpec<std::string>& text) {
  std::vector<std::string> rows;
  for (int i = 1; i <= 300; ++i)
    rows.push_back(absl::StrFormat(text, absl::StrFormat("Donors$Donor%07d", i)));
  return rows;
}

TEST(LongRun, SitesAndArgumentsNameUnloadedClasses) {
  const std::string trace =
      TraceOnly("Donors", "Donors*", "use metrics; use lifetimes; values { method Donors.keep; }",
                ",heapdump=exit");
  EXPECT_GT(Occurrences(Startrail({"print", trace, "--event", "ClassUnload"}).out, "$Donor"), 250);
  for (const Argv& more : {Argv{}, Argv{"--blame", "app"}}) {
    Argv command = {"heap", trace, "--by", "site"};
    command.insert(command.end(), more.begin(), more.end());
    // An array of three longs takes 16 + 24 bytes.
    EXPECT_THAT(Columns(command, {"class", "method", "allocated", "count", "bytes"}),
                IsSupersetOf(ForEachDonor("%s get long[] 1 40")));
  }
  EXPECT_THAT(Columns({"report", "each", trace, "--method", "Donors.keep", "--by-arg", "1"},
                      {"argument", "runs"}),
              testing::UnorderedElementsAreArray(ForEachDonor("%s 1")));
}

TEST(LongRun, PerfettoNamesEachCallAfterItHasDroppedItsLabels) {
  constexpr int kLoaders = 32'000;
  const std::string spec = WriteScratchFile(
      "few.sj",
      "use calls; scope { include method ClassMaker.main; include method ClassMaker$Loader.<init>;"
      "include method ClassMaker$Made*.<init>; include method ClassMaker$Made*.getAsInt; }");
  const TracedRun run = TraceJava("ClassMaker 32 1000 100", "spec=" + spec);
  ASSERT_EQ(run.exit_code, 0) << run.err;
  const std::string exported = Export("perfetto", run.trace, {"--thread", "main"});
  // The file has a name again once it was dropped.
  EXPECT_EQ(Occurrences(ReadFile(exported), "ClassMaker$Loader.<init>()"), 2);
  std::vector<std::string> expected;
  for (int i = 1; i <= kLoaders; ++i) {
    const std::string made = absl::StrFormat("ClassMaker$Made%07d", i);
    expected.insert(expected.end(), {"ClassMaker$Loader.<init>()", made + ".<init>(int)"});
    // Another thread makes the third call.
    if (i != 3) expected.push_back(made + ".getAsInt()");
  }
  size_t next = 0;
  for (const Slice& slice : DecodePerfetto(exported)) {
    if (!slice.stack.starts_with("ClassMaker.main(String[]);")) continue;
    ASSERT_EQ(slice.stack, "ClassMaker.main(String[]);" + expected.at(next++));
  }
  EXPECT_EQ(next, expected.size());
}

}  // namespace
}  // namespace startrail
