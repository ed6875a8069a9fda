// Objects and bytes per class against the JVM's own allocation callbacks, and frees.
#include <sstream>

#include "tests/end_to_end/harness/java.h"
#include "tests/end_to_end/harness/sanitizer.h"

namespace startrail {
namespace {

// Makes the bytes part of each row's key, so that both numbers are compared.
Counts ObjectsAndBytes(std::string table, const std::string& class_prefix) {
  table.replace(0, table.find('\n'), "class\tobjects\tcount");
  return ParseCounts(table, class_prefix);
}

void ExpectWhatTheJvmAllocated(const std::string& program, const std::string& class_prefix,
                               const Argv& more_flags = {}) {
  // JDK 11 leaves some objects in a thread's allocation buffer unreported.
  Argv flags = {"-XX:-DoEscapeAnalysis", "-XX:-UseTLAB",
                "-agentpath:" + BuildPath("tests/end_to_end/native/liballocation_oracle.so")};
  flags.insert(flags.end(), more_flags.begin(), more_flags.end());
  for (const char* options : {"spec=alloc", "spec=metrics"}) {
    const TracedRun run = TraceJava(program, options, flags);
    EXPECT_TRUE(
        SameCounts(ObjectsAndBytes(run.Tool("counts", {"--by", "allocation"}), class_prefix),
                   ObjectsAndBytes(ReadFile(ScratchFolder() + "/allocations.tsv"), class_prefix)))
        << options;
  }
}

TEST(EqualsJvmAllocations, EveryRoute) {
  ExpectWhatTheJvmAllocated("HiddenAllocations", "HiddenAllocations");
}

TEST(EqualsJvmAllocations, Xalan) {
  ExpectWhatTheJvmAllocated("Workload xalan 1 1", "org.apache.");
}

TEST(EqualsJvmAllocations, OtherObjectLayouts) {
  const Argv layout = JdkRelease() >= 25
                          ? Argv{"-XX:+UseCompactObjectHeaders"}
                          : Argv{"-XX:-UseCompressedOops", "-XX:ObjectAlignmentInBytes=16"};
  ExpectWhatTheJvmAllocated("Workload rhino 1 1", "org.mozilla.", layout);
}

TEST(Lifetimes, EachDeadObjectIsFreedOnce) {
  STARTRAIL_NEEDS_JDK(17);
  const TracedRun run = TraceJava("ObjectLifetimes", "spec=lifetimes");
  const std::string frees = run.Tool("print", {"--event", "ObjectFree"});
  std::istringstream lines(
      run.Tool("print", {"--event", "ObjectAlloc", "--class", "ObjectLifetimes*"}));
  std::map<std::string, size_t> deaths;
  for (std::string line; std::getline(lines, line);) {
    const size_t id = line.find(" obj_id=");
    const size_t count = Occurrences(frees, line.substr(id, line.find(' ', id + 1) - id) + "\n");
    EXPECT_LE(count, 1) << line;
    for (const char* name : {"$Item size=", "$Dropped size=", "$Phoenix size="}) {
      deaths[name] += Occurrences(line, name) * count;
    }
  }
  EXPECT_GE(deaths["$Item size="], 4);  // the fifth is in a local of main, which may count as live
  EXPECT_EQ(deaths["$Dropped size="], 1);
  EXPECT_EQ(deaths["$Phoenix size="], 1);
}

void ExpectFreesInTheirCollection(const std::string& events) {
  const std::string spec =
      WriteScratchFile("own.sj", events + " scope { include class Generations*; }");
  for (const char* collector :
       {"-XX:+UseG1GC", "-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseZGC"}) {
    if (std::string_view(collector) == "-XX:+UseZGC" && (JdkRelease() < 17 || !ZgcCanStart()))
      continue;
    const TracedRun run = TraceJava("Generations", "spec=" + spec, {collector});
    std::istringstream lines(
        run.Tool("print", {"--event", "ObjectAlloc", "--event", "ObjectFree"}));
    std::map<std::string, char> initials;  // of each object's class, by its id
    std::string deaths;
    for (std::string line; std::getline(lines, line);) {
      const size_t start = line.find(" obj_id=");
      const std::string id = line.substr(start, line.find(' ', start + 1) - start);
      const size_t nested = line.find("Generations$");
      if (nested != std::string::npos) {
        initials[id] = line[line.find('$', nested) + 1];
        if (initials[id] == 'M') deaths += 'M';
      } else if (initials.contains(id)) {
        deaths += initials[id];
      }
    }
    EXPECT_EQ(initials.size(), 3002) << collector;
    EXPECT_EQ(deaths, std::string(1000, 'F') + 'M' + std::string(1000, 'S') + 'M') << collector;
  }
}

TEST(Lifetimes, SurvivorsAreFreedWhenTheyDieOnEveryCollector) {
  ExpectFreesInTheirCollection("use lifetimes;");
}

// Events that look up ids make the agent tag each object at once.
TEST(Lifetimes, SoAreObjectsThatAreTaggedAtOnce) {
  ExpectFreesInTheirCollection("use lifetimes; use locks;");
}

}  // namespace
}  // namespace startrail
