#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <string>

#include "gtest/gtest.h"
#include "spec/spec_builder.h"
#include "tests/spec/helpers.h"

namespace startrail {
namespace {

constexpr std::string_view kPlain =
    "event ObjectAlloc { size: yes; }\nscope { include class é.𝒜; }\n";
constexpr std::u16string_view kPlain16 =
    u"event ObjectAlloc { size: yes; }\r\nscope { include class é.𝒜; }";

template <typename Unit>
std::string Encode(std::basic_string_view<Unit> units, bool big_endian) {
  std::string bytes;
  for (const Unit unit : units) {
    for (size_t i = 0; i < sizeof(Unit); ++i) {
      bytes += static_cast<char>(unit >> (8 * (big_endian ? sizeof(Unit) - 1 - i : i)));
    }
  }
  return bytes;
}

TEST(SpecInput, ReadsFilesAsPeopleSaveThem) {
  const std::string expected = MustParse(kPlain).Expand();
  ASSERT_NE(expected.find("é.𝒜"), std::string::npos);
  for (const std::string& bytes : std::initializer_list<std::string>{
           "\xEF\xBB\xBF" + std::string(kPlain), "\xFF\xFE" + Encode(kPlain16, false),
           "\xFE\xFF" + Encode(kPlain16, true), Encode(kPlain16, false), Encode(kPlain16, true),
           Encode<char32_t>(U"\uFEFFevent ObjectAlloc{size:yes}scope{include class é.𝒜}", false),
           Encode<char32_t>(U"event ObjectAlloc{size:yes}scope{include class é.𝒜}", true),
           "# café\r\nEVENT\tobjectalloc\t{ Size : YES };\r\nScope { Include Class é.𝒜 }",
           "// old Mac\revent ObjectAlloc/* a\rb */{size:on;}\rscope{include class “é.𝒜”;}\x1A",
           "event\u00A0ObjectAlloc { size: yes; } scope { include class: é.𝒜; } # no newline"}) {
    EXPECT_EQ(MustParse(bytes).Expand(), expected) << bytes;
  }
}

TEST(SpecInput, ReadsLatin1) {
  EXPECT_EQ(MustParse("# caf\xE9\r\nscope { include class \xE9.A }").Expand(),
            MustParse("scope { include class é.A }").Expand());
}

TEST(SpecInput, RefusesBytesThatAreInNoEncoding) {
  for (const std::string& bytes :
       {"\xFF\xFE" + Encode(kPlain16, false) + "x", std::string("\xEF\xBB\xBF# caf\xE9"),
        std::string("use\0gc;", 7)}) {
    EXPECT_TRUE(ParseError(bytes).starts_with("test.sj:1:1: found no spec in UTF-8")) << bytes;
  }
}

TEST(SpecInput, ErrorsGiveThePlaceTheCauseAndTheNearestName) {
  for (const auto& [text, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"\r\n event MethodEntyr {}",
            "2:8: unknown event 'MethodEntyr'; did you mean 'MethodEntry'?"},
           {"event GCStrat* {}", "1:7: no event matches 'GCStrat*'; did you mean 'GCStart'?"},
           {"event ObjectAlloc { sise: yes; }",
            "1:21: ObjectAlloc has no field 'sise'; did you mean 'size'?"},
           {"event GC* { recroded: yes; }",
            "1:13: no event in 'GC*' has a field 'recroded'; did you mean 'recorded'?"},
           {"default { envid: yes; }",
            "1:11: no event has a field 'envid'; did you mean 'env_id'?"},
           {"/* é */ evnt X {}", "1:9: unknown keyword 'evnt'; did you mean 'event'?"},
           {"default { size: yse; }", "1:17: 'yse' is neither yes nor no; did you mean 'yes'?"},
           {"default { size = yes; }", "1:16: expected ':', found '='"},
           {"default { size: yes time: no }", "1:21: expected ';', found 'time'"},
           {"default {\nevent GCStart {}", "2:1: expected '}', found 'event'"},
           {"event GCStart {", "1:16: expected '}', found the end of the file"},
           {"event {}", "1:7: expected the name of an event, found '{'"},
           {"use gc; /* open", "1:9: this comment is never closed"},
           {"use \"gc;\n\"", "1:5: this string is not closed on its line"},
           {"use metrcs;", "1:5: no preset or file is named 'metrcs'; did you mean 'metrics'?"},
           {"scope { include clas a; }", "1:17: unknown keyword 'clas'; did you mean 'class'?"},
           {"scope { include method run; }",
            "1:24: a method needs its class; for any class, write '*.run'"},
           {"heapdump { method a.B.c(); }",
            "1:19: a method is named without its parameters, as in 'a.B.c'"},
           {"PK\x03\x04", "1:1: found a control character; is this a text file?"}}) {
    EXPECT_EQ(ParseError(text), "test.sj:" + std::string(message));
  }
}

TEST(SpecInput, DamagedTextParsesOrIsRefusedOnOneLine) {
  const std::string sample =
      "use gc; default { *: on; } event Object* { size: no; } /* c */ scope { include method "
      "\"a.B::c\", d.e; exclude thread t; } heapdump { method a.b; }";
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text = sample;
    text[random() % text.size()] = static_cast<char>(random());
    text.erase(random() % text.size(), random() % 3);
    const absl::StatusOr<Spec> spec = ParseSpec(text, "test.sj");
    if (spec.ok()) {
      EXPECT_EQ(MustParse(spec->Expand()).Expand(), spec->Expand()) << text;
    } else {
      const std::string message(spec.status().message());
      EXPECT_TRUE(message.starts_with("test.sj:") && message.find('\n') == std::string::npos)
          << message;
    }
  }
}

class SpecFiles : public testing::Test {
 protected:
  SpecFiles() { std::filesystem::create_directories(folder_); }
  ~SpecFiles() override { std::filesystem::remove_all(folder_); }

  std::string Write(const std::string& name, const std::string& text) {
    std::ofstream(folder_ + name) << text;
    return folder_ + name;
  }
  static std::string LoadError(const std::string& path) {
    return std::string(LoadSpec(path).status().message());
  }

  const std::string folder_ = testing::TempDir() + "my specs " + std::to_string(getpid()) + "/";
};

TEST_F(SpecFiles, UseFindsAFileBesideItsUser) {
  Write("base one.sj", "event ObjectAlloc { size: yes; obj_id: yes; }");
  const absl::StatusOr<Spec> spec =
      LoadSpec(Write("top.sj", "use \"base one.sj\"; event ObjectAlloc { obj_id: no; }"));
  ASSERT_TRUE(spec.ok()) << spec.status();
  EXPECT_EQ(Selected(*spec, "ObjectAlloc"), "(size)");
}

TEST_F(SpecFiles, AnErrorNamesTheFileThatHoldsIt) {
  const std::string base = Write("base.sj", "\n}");
  EXPECT_TRUE(LoadError(Write("top.sj", "use base.sj;")).starts_with(base + ":2:1: expected"));
}

TEST_F(SpecFiles, OnlyTheUsersOwnUsesCount) {
  std::string uses;
  for (int line = 0; line < 99; ++line) uses += "use metrics;\n";
  EXPECT_EQ(LoadError(Write("many.sj", uses)), "");
  const std::string more = Write("more.sj", uses + "use metrics;\n");
  EXPECT_EQ(LoadError(more), more + ":100:5: more than 100 uses; does a file use itself?");
}

TEST_F(SpecFiles, RefusesWhatCannotBeASpec) {
  EXPECT_TRUE(LoadError(Write("loop.sj", "use loop.sj;")).ends_with("does a file use itself?"));
  EXPECT_TRUE(LoadError(folder_).ends_with("Is a directory"));
  EXPECT_TRUE(LoadError(folder_ + "none.sj").ends_with("No such file or directory"));
  EXPECT_EQ(LoadError(Write("full.sj", std::string(kMaxSpecBytes, ' '))), "");
  EXPECT_TRUE(LoadError(Write("big.sj", std::string(kMaxSpecBytes + 1, ' '))).ends_with("1 MiB"));
}

}  // namespace
}  // namespace startrail
