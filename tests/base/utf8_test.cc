#include "base/utf8.h"

#include "gtest/gtest.h"

namespace startrail {
namespace {

TEST(Utf8, AgreesWithIconvOnEveryCharacter) {
  std::u32string codes;
  std::string text;
  for (char32_t code = 0; code <= 0x10ffff; code = code == 0xd7ff ? 0xe000 : code + 1) {
    codes += code;
    AppendUtf8(code, text);
  }
  const std::string_view wide(reinterpret_cast<const char*>(codes.data()), 4 * codes.size());
  EXPECT_TRUE(Recode(wide, "WCHAR_T", "UTF-8").value_or(Recoded()).text == text);
  EXPECT_EQ(CountCharacters(text), codes.size());
  std::string_view rest = text;
  for (const char32_t code : codes) {
    const Utf8Character first = FirstCharacter(rest).value_or(Utf8Character{0x110000, 0});
    ASSERT_EQ(first.code, code);
    rest.remove_prefix(first.size);
  }
}

TEST(Utf8, TakesALoneSurrogateButNoOtherFault) {
  EXPECT_EQ(FirstCharacter("\xed\xa0\x80").value_or(Utf8Character()).code, 0xd800);
  for (const char* bytes :
       {"\x80", "\xc0\x80", "\xe2\x82", "\xe2\x82x", "\xf4\x90\x80\x80", "\xff"}) {
    EXPECT_FALSE(FirstCharacter(bytes).has_value()) << bytes;
  }
}

TEST(Utf8, IsCutBetweenCharacters) {
  EXPECT_EQ(CutToBytes("a€b", 3), "a");
  EXPECT_EQ(CutToBytes("a€b", 4), "a€");
  EXPECT_EQ(CutToBytes("a€b", 9), "a€b");
}

TEST(Recode, SaysHowFarItCame) {
  const Recoded latin = Recode("é€", "UTF-8", "ISO-8859-1").value_or(Recoded());
  EXPECT_EQ(latin.text, "\xe9");
  EXPECT_FALSE(latin.complete);
  EXPECT_FALSE(Recode("a", "no such encoding", "UTF-8").has_value());
}

}  // namespace
}  // namespace startrail
