#include "tests/end_to_end/demands.h"

#include <array>
#include <functional>
#include <map>
#include <set>
#include <sstream>

namespace startrail {
namespace {

// Each key is a glob over the rows of one table of `startrail counts`.
using Totals = std::map<std::string, uint64_t>;

struct Demands {
  Totals entries = {};
  Totals instructions = {};
  Totals allocations = {};
  std::function<void(const TracedRun&)> more = nullptr;
};

std::string Events(const TracedRun& run, const std::string& event) {
  return run.Tool("print", {"--event", event});
}

void NamesAreEscaped(const TracedRun& run) {
  const Counts entries = run.CountsOf("C", "method");
  const std::string threads = Events(run, "ThreadStart");
  for (const std::string name : {"Größe", "跟踪", "𝕏🚀", R"(lone\ud800)", R"(nul\u0000inside)"}) {
    EXPECT_EQ(Sum(entries, std::string("C").append(name).append(" ").append(name) + " ()V"), 1)
        << name;
    EXPECT_NE(threads.find(name), std::string::npos) << name;
  }
  EXPECT_EQ(Sum(entries, R"(Ca b,"c"\\d\te\nf a b,"c"\\d\te\nf ()V)"), 1);
  EXPECT_EQ(entries.count("C%s%n*?#=:(x) %s%n*?#=:(x) ()V"), 1);
  EXPECT_EQ(entries.count("C" + std::string(5000, 'm') + " " + std::string(65535, 'm') + " ()V"),
            1);
}

void GuestsAreUnloaded(const TracedRun& run) {
  EXPECT_EQ(Occurrences(Events(run, "ClassUnload"), "ClassUnloading$Guest\n"), 1000);
}

void AllocationsAreAsPrinted(const TracedRun& run) {
  Counts allocations = run.CountsOf("HiddenAllocations$", "allocation");
  std::istringstream lines(run.out);
  std::string name;
  for (uint64_t count = 0; lines >> name >> count;) {
    EXPECT_EQ(allocations["HiddenAllocations$" + name], count) << name;
  }
}

// Start-up calls these too, but a compiled round that lost them would cost 50,000.
void IntrinsicsAreCounted(const TracedRun& run) {
  const Counts entries = run.CountsOf("java.", "method");
  for (const char* method :
       {"Math max (II)I", "Math abs (I)I", "Math addExact (II)I", "Integer bitCount *",
        "Integer valueOf (I)*", "Long numberOfLeadingZeros *", "StringBuilder toString *",
        "StringBuilder append (I)*", "StringLatin1 indexOf ([B[B)I"}) {
    EXPECT_GE(Sum(entries, std::string("java.lang.") + method), 300'001) << method;
  }
  EXPECT_GE(Sum(run.CountsOf("java.lang.Integer", "allocation"), "java.lang.Integer"), 300'001);
}

// Each method adds to its argument with iinc alone, so what it returns says how many ran.
void HugeMethodsAreCountedOrReported(const TracedRun& run) {
  const Counts counts = run.CountsOf("Huge");
  const std::string untraced = Events(run, "Untraced");
  const std::set<std::string> no_room = {"longestStraight", "longestBranchy", "halfBranchy",
                                         "bigSwitch", "manyDivisions"};
  std::istringstream lines(run.out);
  std::string version;
  std::string name;
  std::string size;
  for (std::array<uint64_t, 3> results{};
       lines >> version >> name >> size >> results[0] >> results[1] >> results[2];) {
    const std::string type = "Huge" + version.substr(1);
    const std::string rows = std::string(type).append(" ").append(name);
    const bool reported =
        untraced.find(std::string(type).append(".").append(name)) != untraced.npos;
    if (reported && no_room.contains(name)) continue;
    uint64_t increments = results[0] + results[1] + results[2] - (0 + 1 + 7999);
    if (name == "farBack") increments += 9;  // its loop counter
    if (name == "bigSwitch") increments = 0;
    EXPECT_EQ(Sum(counts, rows + " * iinc"), increments) << rows;
    EXPECT_EQ(Sum(counts, rows + " * ireturn"), 3) << rows;
  }
}

void LambdasAreSeen(const TracedRun& run) {
  const auto lambda_rows = [&](const char* by) {
    std::string table = run.Tool("counts", {"--by", by});
    for (size_t at = 0; (at = table.find("$$Lambda", at)) != table.npos;) table.erase(at, 1);
    return ParseCounts(table, "IndyFeatures$Lambda");
  };
  // 3,000 capture the loop's variables; the serialisable one is called once more.
  EXPECT_EQ(Sum(lambda_rows("method"), "* getAsInt ()I"), 3001);
  EXPECT_GE(Sum(lambda_rows("allocation"), "*"), 3001);
}

size_t ThreadsThatEnter(const TracedRun& run, const std::string& method) {
  std::istringstream lines(run.Tool("print", {"--event", "MethodEntry", "--method", method}));
  std::set<std::string> threads;
  for (std::string word; lines >> word;) {
    if (word.starts_with("env_id=")) threads.insert(word);
  }
  return threads.size();
}

void ThreadsAreKeptApart(const TracedRun& run) {
  EXPECT_EQ(Occurrences(Events(run, "ThreadStart"), "thread_name=same-name"), 2500);
  EXPECT_EQ(ThreadsThatEnter(run, "ManyThreads.work"), 2900);
}

void FailedAllocationsAreLeftOut(const TracedRun& run) {
  // Two fillings of a 16 MB heap and two arrays of 4 MB. Each failure asked for 128 MB or more.
  EXPECT_LT(std::stoull(run.Metric("base.bytes.value")), 64 << 20);
}

// A probe is a call, which the last frames of a full stack have no room for. The trace must have
// every handler that ran, or else say so and lack only those few, of the hundreds on each stack.
void HandlersAreCountedOrReported(const TracedRun& run) {
  const Counts counts = run.CountsOf("StackOverflowRecovery");
  const bool reported = Occurrences(Events(run, "Lost"), "stack-overflow") > 0;
  const auto expect_paired = [&](const std::string& entered, const std::string& left) {
    const uint64_t depth = Sum(counts, entered);
    EXPECT_GT(depth, 1000) << entered;
    EXPECT_LE(Sum(counts, left), depth) << left;
    EXPECT_GE(Sum(counts, left), reported ? depth - depth / 100 : depth) << left;
  };
  expect_paired("* withFinally ()V 5 putstatic", "* withFinally ()V 28 putstatic");
  expect_paired("* inBlock * monitorenter", "* inBlock * monitorexit");
}

std::map<std::string, Demands> AllDemands() {
  return {
      {"AwkwardNames",
       {.entries = {{"AwkwardNames note *", 9}},
        .allocations = {{"CGröße[]", 1}},
        .more = NamesAreEscaped}},
      {"ChildProcesses", {.instructions = {{"ChildProcesses work * irem", 40'000}}}},
      {"ClassInitialisers",
       {.entries = {{"ClassInitialisers$* <clinit> *", 12}},
        .instructions = {{"ClassInitialisers$NeedsBroken <clinit> *", 3}}}},
      {"ClassUnloading",
       {.entries = {{"*$Guest applyAsInt *", 10'000}, {"*$Guest <clinit> *", 1000}},
        .allocations = {{"ClassUnloading$Guest", 2000}, {"ClassUnloading$Guest[]", 1000}},
        .more = GuestsAreUnloaded}},
      {"DeepExit",
       {.entries = {{"DeepExit descend *", 1000 * 31 + 301}},
        .instructions = {{"DeepExit leave * invokestatic", 1}, {"DeepExit leave * ireturn", 0}}}},
      {"ExitWhileSpinning",
       {.entries = {{"ExitWhileSpinning marker ()V", 1004}, {"* leave *", 6}}}},
      {"HeapShapes",
       {.allocations = {{"HeapShapes$Link", 1'000'000},
                        {"HeapShapes$Ring", 1000},
                        {"HeapShapes$Garbage", 5000}}}},
      {"Hello", {.instructions = {{"Hello *", 4}}}},
      {"HiddenAllocations", {.more = AllocationsAreAsPrinted}},
      {"HotIntrinsics",
       {.entries = {{"HotIntrinsics step *", 300'001}},
        .allocations = {{"HotIntrinsics$Point", 300'001}, {"HotIntrinsics$Point[]", 300'002}},
        .more = IntrinsicsAreCounted}},
      {"HugeMethods", {.more = HugeMethodsAreCountedOrReported}},
      {"IndyFeatures",
       {.entries = {{"IndyFeatures halve *", 3000}, {"IndyFeatures fallback *", 750}},
        .allocations = {{"IndyFeatures$Pair", 6002}},
        .more = LambdasAreSeen}},
      {"IsolatedLoader",
       {.entries = {{"IsolatedLoader$Plugin applyAsInt *", 3},
                    {"IsolatedLoader$Square area *", 2},
                    {"*$Proxy* applyAsInt *", 1},
                    {"java.sql.JDBCType valueOf (I)*", 1}},
        .allocations = {{"IsolatedLoader$Absent", 0}}}},
      {"ManyThreads", {.entries = {{"ManyThreads work *", 3300}}, .more = ThreadsAreKeptApart}},
      {"MessagesAndFrames",
       {.entries = {{"MessagesAndFrames fail *", 17}, {"MessagesAndFrames use *", 0}},
        .instructions = {{"MessagesAndFrames fail * ireturn", 0}}}},
      {"MidBlockThrows",
       {.instructions = {{"MidBlockThrows block * idiv", 54'000},
                         {"MidBlockThrows block * lrem", 51'000},
                         {"MidBlockThrows block * checkcast", 48'000},
                         {"MidBlockThrows block * aastore", 45'000},
                         {"MidBlockThrows block * newarray", 42'000},
                         {"MidBlockThrows block * monitorenter", 36'000},
                         {"MidBlockThrows block * ireturn", 33'000}}}},
      // Together, the 370,000 that it prints.
      {"NestedMonitors",
       {.entries = {{"NestedMonitors onThis *", 90'000}, {"NestedMonitors onClass *", 30'000}},
        .instructions = {{"NestedMonitors * monitorenter", 250'000},
                         {"NestedMonitors * monitorexit", 250'000}}}},
      {"ObjectLifetimes",
       {.entries = {{"ObjectLifetimes$Phoenix finalize *", 1}},
        .allocations = {{"ObjectLifetimes$Item", 5}, {"ObjectLifetimes$Phoenix", 1}}}},
      // Six classes, and two calls of each method.
      {"OldClassFiles",
       {.instructions = {{"Old?? tryFinally (I)I 5 jsr", 6},
                         {"Old?? tryFinally (I)I 11 jsr", 6},
                         {"Old?? tryFinally (I)I 20 ret", 12},
                         {"Old?? nested (I)I 12 jsr_w", 24},
                         {"Old?? nested (I)I 26 ret_w", 24},
                         {"Old?? neverRets (I)I 5 pop", 12},
                         {"Old?? neverRets (I)I 3 *", 0},
                         {"Old?? plainLoop (I)I 0 iinc", 30}}}},
      {"OutOfMemoryRecovery",
       {.instructions = {{"*$Late firstCalledWhenFull * irem", 400'000}},
        .more = FailedAllocationsAreLeftOut}},
      {"PatternSwitches",
       {.entries = {{"PatternSwitches eval *", 24'946}},
        .allocations = {{"java.lang.MatchException", 625}}}},
      {"ReflectionShape",
       {.entries = {{"ReflectionShape$Plain bump *", 1}, {"ReflectionShape$Plain <clinit> *", 0}},
        .allocations = {{"ReflectionShape$Plain", 4}, {"ReflectionShape$Point", 2}}}},
      {"StackOverflowRecovery",
       {.instructions = {{"StackOverflowRecovery leaf * ireturn", 20},
                         {"StackOverflowRecovery plain * ireturn", 0}},
        .more = HandlersAreCountedOrReported}},
      // What it prints, and the constructions after that.
      {"ThrowingConstructors",
       {.entries = {{"*$Leaf <init> (II)V", 14'001},
                    {"ThrowingConstructors$Base <init> *", 12'002}},
        .allocations = {{"ThrowingConstructors$Leaf", 18'001},
                        {"*$FailsInJdk", 1},
                        {"*$DividesEarly", 1}}}},
      {"VirtualThreadSwarm",
       {.entries = {{"VirtualThreadSwarm task *", 100'000},
                    {"VirtualThreadSwarm$Box <init> *", 99'900}},
        .allocations = {{"VirtualThreadSwarm$Box", 100'000}},
        .more =
            [](const TracedRun& run) {
              EXPECT_EQ(ThreadsThatEnter(run, "VirtualThreadSwarm.task"), 100'000);
            }}},
      {"WideForms",
       {.instructions = {{"WideForms wide (I)I 9 iinc_w", 5}, {"WideForms * lookupswitch", 4}}}},
  };
}

void ExpectTotals(const TracedRun& run, const std::string& by, const Totals& totals) {
  if (totals.empty()) return;
  const Counts counts = run.CountsOf("", by);
  for (const auto& [glob, total] : totals)
    EXPECT_EQ(Sum(counts, glob), total) << by << ": " << glob;
}

}  // namespace

void ExpectTraceMeetsDemands(const std::string& program, const TracedRun& run) {
  const Demands demands = AllDemands().at(program);
  ExpectTotals(run, "method", demands.entries);
  ExpectTotals(run, "instruction", demands.instructions);
  ExpectTotals(run, "allocation", demands.allocations);
  if (demands.more) demands.more(run);
}

}  // namespace startrail
