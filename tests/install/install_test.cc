// What is installed works away from the checkout, and from where it was installed.
#include <string>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

using testing::HasSubstr;

// Hello.main has four instructions.
constexpr const char* kRunHello =
    "startrail run --metric size.appRun.value -- java -cp \"$build/java/programs\" Hello";

// Runs in the scratch folder, with the JDK and ./moved/bin first on the PATH.
std::string InShell(const std::string& script) {
  const Outcome outcome =
      RunProcess({"env", "build=" + BuildPath(""), "source=" + SourcePath(""), "bash", "-eo",
                  "pipefail", "-c", "PATH=$PWD/moved/bin:" + JdkTool("") + ":$PATH; " + script});
  EXPECT_EQ(outcome.exit_code, 0) << script << "\n" << outcome.out << outcome.err;
  return outcome.out;
}

void InstallAndMove() {
  InShell(CMAKE " --install \"$build\" --prefix 'first place'; mv 'first place' moved");
}

TEST(Install, FindsItsAgentPresetsAndPage) {
  InstallAndMove();
  EXPECT_THAT(InShell(kRunHello), testing::EndsWith("\n4\n"));
  InShell(
      "startrail run --spec gc -o t.trail -- java -version; startrail render t.trail -o t.html");
  EXPECT_THAT(InShell("startrail info t.trail"), HasSubstr(ScratchFolder() + "/moved/lib"));
  EXPECT_THAT(ReadFile(ScratchFolder() + "/t.html"), HasSubstr("<title>Startrail</title>"));
  InShell("cd moved/share; test -s startrail/trace.proto -a -s doc/startrail/copyright");
}

TEST(Install, LetsOthersWriteAnalyzersAndProducers) {
  InstallAndMove();
  InShell(CMAKE
          " -G Ninja -S \"$source/tests/install/consumer\" -B own"
          " -DCMAKE_PREFIX_PATH=\"$PWD/moved\"; " CMAKE " --build own -j 1");
  EXPECT_THAT(InShell("own/producer | startrail print -"), HasSubstr("Sale cents=250"));
  InShell("startrail run -o t.trail -- java -cp \"$build/java/programs\" Hello");
  EXPECT_EQ(InShell("own/analyzer <t.trail"), "4\n");
}

TEST(Install, DebianPackageDeclaresEachLibraryThatItLoads) {
  if (RunProcess({"sh", "-c", "command -v dpkg-shlibdeps"}).exit_code != 0) {
    GTEST_SKIP() << "this is no Debian system";
  }
  InShell(CPACK
          " --config \"$build/CPackConfig.cmake\" -B . -D CPACK_COMPONENTS_ALL=runtime;"
          "dpkg-deb -x startrail_*.deb root; mv root/usr moved");
  EXPECT_THAT(InShell(kRunHello), testing::EndsWith("\n4\n"));
  const std::string depends = InShell("dpkg-deb -f startrail_*.deb Depends");
  for (const char* library : {"libabsl", "libprotobuf-lite", "libzstd", "libffi", "libsqlite3"}) {
    EXPECT_THAT(depends, HasSubstr(library));
  }
}

}  // namespace
}  // namespace startrail
