#include "spec/scope.h"

#include <string>

#include "gtest/gtest.h"
#include "spec/glob.h"
#include "tests/spec/helpers.h"

namespace startrail {
namespace {

Scope ScopeOf(const std::string& rules) { return MustParse("scope {" + rules + "}").scope; }

TEST(Scope, CoversEverythingByDefault) {
  const Scope scope = ScopeOf("");
  EXPECT_TRUE(scope.MayCoverClass("a.B"));
  EXPECT_TRUE(scope.CoversMethod("a.B", "run"));
  EXPECT_TRUE(scope.CoversThread("main"));
}

TEST(Scope, ExcludeWinsInEitherOrder) {
  for (const char* rules :
       {"include class a.*; exclude class a.gen.*;", "exclude class a/gen/*; include class a/*;"}) {
    const Scope scope = ScopeOf(rules);
    EXPECT_TRUE(scope.CoversMethod("a.b.C$D", "run"));
    EXPECT_FALSE(scope.CoversMethod("a.gen.C", "run"));
    EXPECT_FALSE(scope.MayCoverClass("a.gen.C"));
    EXPECT_FALSE(scope.MayCoverClass("ab.C"));
    EXPECT_FALSE(scope.MayCoverClass("A.b.C"));
    EXPECT_TRUE(scope.CoversThread("main"));
  }
}

TEST(Scope, SelectsSingleMethods) {
  const Scope scope = ScopeOf("include method a.B.get*, *::<init>; exclude method *.getClass");
  EXPECT_TRUE(scope.CoversMethod("a.B", "getSize"));
  EXPECT_TRUE(scope.CoversMethod("x.Y", "<init>"));
  EXPECT_TRUE(scope.MayCoverClass("x.Y"));
  EXPECT_FALSE(scope.CoversMethod("a.B", "getClass"));
  EXPECT_FALSE(scope.CoversMethod("x.Y", "getSize"));
}

TEST(Scope, SelectsThreadsApartFromCode) {
  const Scope scope = ScopeOf(R"(include thread main, "worker *"; exclude thread "worker 1?";)");
  EXPECT_TRUE(scope.CoversThread("worker 1"));
  EXPECT_FALSE(scope.CoversThread("worker 12"));
  EXPECT_FALSE(scope.CoversThread("Finalizer"));
  EXPECT_TRUE(scope.CoversMethod("a.B", "run"));
}

TEST(HeapDumpMethods, MatchByClassAndName) {
  const Spec spec = MustParse("heapdump { method a.*.stop; } event ObjectDump { data: no; }");
  EXPECT_TRUE(spec.Has(RecordId::kObjectDump, "data"));
  const MethodSet methods = MustParse(spec.Expand()).heap_dump_methods;
  EXPECT_TRUE(methods.Matches("a.B", "stop"));
  EXPECT_FALSE(methods.Matches("a.B", "start"));
  EXPECT_FALSE(methods.MayMatchClass("b.B"));
}

TEST(Glob, TakesWholeCharactersAndBacktracks) {
  EXPECT_TRUE(GlobMatches("Gr??e", "Größe", GlobMode::kExact));
  EXPECT_TRUE(GlobMatches("*ab*abc", "abababc", GlobMode::kExact));
  EXPECT_TRUE(GlobMatches("int[]*", "int[]", GlobMode::kExact));
  EXPECT_FALSE(GlobMatches("a?", "a", GlobMode::kExact));
  EXPECT_FALSE(GlobMatches("*a*a*a*a*a*a*a*a*a*b", std::string(5000, 'a'), GlobMode::kExact));
}

}  // namespace
}  // namespace startrail
