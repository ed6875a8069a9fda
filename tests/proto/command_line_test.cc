#include "proto/container/command_line.h"

#include <gtest/gtest.h>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace startrail {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

// A + stands for a space inside a word.
std::vector<std::string> SplitWords(const std::string& line) {
  std::vector<std::string> words = absl::StrSplit(line, ' ');
  for (std::string& word : words) {
    if (!word.starts_with("-XX:+")) std::ranges::replace(word, '+', ' ');
  }
  return words;
}

TEST(CommandLine, SecretsAreMasked) {
  for (const auto& [line, masked] :
       Cases{{"-Ddb.password=hunter2,3 Main", "-Ddb.password=*** Main"},
             {"-Dpwd=a -DAPI_KEY=b -DauthToken=c", "-Dpwd=*** -DAPI_KEY=*** -DauthToken=***"},
             {"-Djavax.net.ssl.keyStorePassword=a", "-Djavax.net.ssl.keyStorePassword=***"},
             {"-javaagent:a.jar=env=test,secret=b", "-javaagent:a.jar=env=test,secret=***"},
             {"Main --password a b --token=c", "Main --password *** b --token=***"},
             {"Main --password -a --no-auth --fast", "Main --password *** --no-auth --fast"},
             {"-storepass a", "-storepass ***"},
             {"-Durl=jdbc:h2:db;USER=sa;PASSWORD=a;b", "-Durl=jdbc:h2:db;USER=sa;PASSWORD=***"},
             {"postgres://me:a@b@db/x https://a@git/x", "postgres://me:***@db/x https://***@git/x"},
             {"jdbc:oracle:thin:me/a@db", "jdbc:oracle:thin:me/***@db"},
             {"-H Authorization:+Bearer+a", "-H Authorization: ***"},
             {R"(-Dconfig={"password":"a"})", R"(-Dconfig={"password":***)"},
             {"-Dx=ghp_" + std::string(36, 'a'), "-Dx=***"}}) {
    EXPECT_EQ(absl::StrJoin(MaskSecrets(SplitWords(line)), " "), masked);
  }
}

TEST(CommandLine, OtherValuesAreNotMasked) {
  const std::vector<std::string> words = SplitWords(
      "java -Dmonkey=1 -Dauthor=me -Dtokenizer=x -Dpasses=3 -Dsecret -cp /a/key:/secret/b Main "
      "--user me@example.org http://host:80/ -Dpassword= sk-1");
  EXPECT_EQ(MaskSecrets(words), words);
}

TEST(CommandLine, SharedOneHasNoValuesOrArguments) {
  for (const auto& [line, shared] :
       Cases{{"/home/me/bin/java -Xmx1g -Da=b -Dc -cp x Main y -Xss1m",
              "java -Xmx1g -Da=... -Dc -cp x Main"},
             {"java -XX:+UseZGC -XX:MaxRAM=2g -jar a.jar b",
              "java -XX:+UseZGC -XX:MaxRAM=2g -jar a.jar"},
             {"java -XX:OnError=curl+x -Xlog:gc*=debug Main",
              "java -XX:OnError=... -Xlog:gc*=debug Main"},
             {"java -javaagent:a.jar=b -agentlib:c=d -Xrune:f Main",
              "java -javaagent:a.jar=... -agentlib:c=... -Xrune:... Main"},
             {"java -p mods --add-opens a/b=c -m m/p.Main x",
              "java -p mods --add-opens a/b=c -m m/p.Main"},
             {"java --add-opens=a/b=c --module=m/p.Main x",
              "java --add-opens=a/b=c --module=m/p.Main"},
             {"java --source 17 script x", "java --source 17 script"},
             {"java @options -Xmx1g a.Main x", "java @options -Xmx1g a.Main"},
             {"java @all hunter2", "java @all"},
             {"java @all -phunter2", "java @all"},
             {"/usr/bin/keytool -list x", "keytool"},
             {"java -jar", "java -jar"}}) {
    EXPECT_EQ(ShareableCommandLine(SplitWords(line)), shared);
  }
  EXPECT_EQ(ShareableCommandLine({}), "");
  EXPECT_EQ(MainOf(SplitWords("java -cp x -jar a.jar b")), "a.jar");
  EXPECT_EQ(MainOf(SplitWords("/bin/javac A.java")), "javac");
}

TEST(CommandLine, MainClassOfAnArgumentFileIsRestored) {
  for (const auto& [line, restored] : Cases{{"java @all X+Y Z", "java @all Main X Y Z"},
                                            {"java @all Z", "java @all Main Z"},
                                            {"java @all", "java @all Main"},
                                            {"java @some Main X Y Z", "java @some Main X Y Z"}}) {
    std::vector<std::string> words = SplitWords(line);
    RestoreMain(words, "Main X Y Z");
    EXPECT_EQ(absl::StrJoin(words, " "), restored);
  }
}

}  // namespace
}  // namespace startrail
