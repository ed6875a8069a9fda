// The whole of java.base, through the class-file library and through the JVM's verifier.
#include <filesystem>
#include <set>
#include <sstream>
#include <string>

#include "classfile/code_editor.h"
#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr int kFewestClasses = 5000;

// Decodes every method to instructions, labels and frames, and encodes it again.
absl::StatusOr<std::string> RoundTrip(const std::string& bytes) {
  absl::StatusOr<ClassFile> file = ParseClassFile(bytes);
  if (!file.ok()) return file.status();
  for (Member& method : file->methods) {
    if (file->Find(method.attributes, "Code") == nullptr) continue;
    const absl::StatusOr<MethodBody> body = AnalyzeMethod(*file, method);
    if (!body.ok()) return body.status();
    CodeEditor editor(*body, file->pool);
    for (size_t i = 0; i < body->code.instructions.size(); ++i) {
      editor.Begin(i);
      editor.Target(i);
      editor.Copy(i);
    }
    absl::StatusOr<std::string> code = editor.Finish();
    if (!code.ok()) return code.status();
    file->Replace(method, "Code", *std::move(code));
  }
  return WriteClassFile(*file);
}

TEST(JavaBase, RoundTripsByteForByte) {
  const std::filesystem::path jimage = JdkTool("jimage");
  const Outcome extracted =
      RunProcess({jimage, "extract", "--include", "regex:/java.base/.*[.]class", "--dir", "classes",
                  jimage.parent_path().parent_path() / "lib/modules"});
  ASSERT_EQ(extracted.exit_code, 0) << extracted.out << extracted.err;
  int classes = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(ScratchFolder() + "/classes")) {
    if (!entry.is_regular_file()) continue;
    const std::string bytes = ReadFile(entry.path());
    const absl::StatusOr<std::string> again = RoundTrip(bytes);
    ASSERT_TRUE(again.ok()) << entry.path() << ": " << again.status();
    EXPECT_TRUE(*again == bytes) << entry.path();
    ++classes;
  }
  EXPECT_GT(classes, kFewestClasses);
}

// HotSpot exempts these even from -Xverify:all.
bool NeverVerified(const std::string& name) {
  return name == "java.lang.Object" || name == "java.lang.Class" || name == "java.lang.String" ||
         name == "java.lang.Throwable" ||
         (name.starts_with("jdk.internal.reflect.") && name.find("Accessor") != std::string::npos);
}

// Gives what `info` lists.
std::string LinkJavaBase(const std::string& options) {
  const TracedRun run = TraceJava("LinkJavaBase", options, {"-Xlog:class+init=info:file=init.log"});
  EXPECT_EQ(run.exit_code, 0) << run.err;
  std::set<std::string> verified;
  std::istringstream log(ReadFile(ScratchFolder() + "/init.log"));
  for (std::string line; std::getline(log, line);) {
    if (line.find("End class verification for") != std::string::npos) {
      verified.insert(line.substr(line.rfind(' ') + 1));
    }
  }
  EXPECT_GT(Occurrences(run.out, "\n"), kFewestClasses);
  std::istringstream names(run.out);
  for (std::string name; std::getline(names, name);) {
    EXPECT_TRUE(verified.contains(name) || NeverVerified(name)) << name;
  }
  std::string info = run.Tool("info", {"--all"});
  EXPECT_THAT(info, Not(HasSubstr("malformed")));
  return info;
}

TEST(JavaBase, VerifiesWithPathProbes) {
  EXPECT_THAT(LinkJavaBase("spec=metrics"), Not(HasSubstr("missing: all events")));
}

// The probes go in whatever the threads, and recording the class loading itself would take long.
TEST(JavaBase, VerifiesWithEveryProbe) {
  LinkJavaBase("spec=" + WriteScratchFile("all.sj", "use all; scope { exclude thread *; }"));
}

}  // namespace
}  // namespace startrail
