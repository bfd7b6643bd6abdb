#include <unistd.h>

#include "base/clock.h"
#include "base/crypto.h"
#include "base/text.h"
#include "base/yaml.h"
#include "support/support.h"

namespace clawgate {
namespace {

static_assert(!fmt::is_formattable<Secret>::value && !std::is_constructible_v<Json, Secret>);

std::string yaml_problem(std::string_view text) {
  const auto parsed = Yaml::parse(text, "f.yaml");
  return parsed ? "parsed" : parsed.error().message;
}

TEST(Yaml, NamesBothLinesOfADuplicateKey) {
  EXPECT_CONTAINS(yaml_problem("a: 1\nb: 2\na: 3\n"),
                  "f.yaml:3: duplicate key 'a', first on line 1");
}

TEST(Yaml, AdvisesOnCommonSlips) {
  EXPECT_CONTAINS(yaml_problem("a:\n\tb: 1\n"), "spaces, not tabs");
  EXPECT_CONTAINS(yaml_problem("a:\n  *_x: deny\n"), "quote a name");
}

TEST(Yaml, RefusesAnAliasBomb) {
  std::string text = "a0: &a0 [x, x, x, x]\n";
  for (int i = 1; i < 20; ++i)
    text += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  EXPECT_CONTAINS(yaml_problem(text), "too many values");
}

TEST(Yaml, ReadsBomCrlfAndMergeKeys) {
  const Yaml tree =
      or_throw(Yaml::parse("\xEF\xBB\xBFx: &x {n: 1}\r\n\r\ny: {<<: *x, s: '2'}\r\n", "f"));
  EXPECT_EQ(tree.to_json(), json(R"({"x":{"n":1},"y":{"n":1,"s":"2"}})"));
  EXPECT_EQ(tree.find("y")->where(), "f:3");
}

TEST(Text, Globs) {
  EXPECT_TRUE(glob_matches("mail_*_x?", "mail_a_b_x1"));
  EXPECT_TRUE(glob_matches("a*", "a"));
  EXPECT_FALSE(glob_matches("a*b", "abc"));
}

TEST(Text, HiddenCharactersAreSpelledOut) {
  EXPECT_EQ(visible("é\x1b[2J\n\xE2\x80\x8B\xff"), R"(é\u{1b}[2J\n\u{200b}\xff)");
}

TEST(Text, PercentDecodingLeavesStraySigns) {
  EXPECT_EQ(percent_decoded("%2e%2E/100%/%zz%41"), "../100%/%zzA");
}

TEST(Crypto, KnownValues) {
  EXPECT_EQ(sha256_hex("abc").substr(0, 16), "ba7816bf8f01cfea");
  EXPECT_EQ(to_base64("ab"), "YWI=");
  EXPECT_EQ(from_base64("YWI="), "ab");
  EXPECT_EQ(from_base64("Y!I="), std::nullopt);
}

TEST(Clock, Durations) {
  EXPECT_EQ(parse_duration("5m"), 5 * kMinute);
  EXPECT_EQ(parse_duration("1.5 Hours"), 90 * kMinute);
  EXPECT_EQ(parse_duration("day"), kDay);
  EXPECT_EQ(parse_duration("30"), 30 * kSecond);
  EXPECT_EQ(parse_duration("soon"), std::nullopt);
  EXPECT_EQ(timestamp_text(1'000'000'000'123), "2001-09-09T01:46:40.123Z");
}

TEST(Paths, RealPathFollowsLinksAsTheKernelDoes) {
  const TemporaryFolder folder;
  folder.write("deep/er/file", "");
  ASSERT_EQ(symlink("deep/er", (folder / "link").c_str()), 0);
  ASSERT_EQ(symlink("deep/missing", (folder / "dangling").c_str()), 0);
  ASSERT_EQ(symlink("loop", (folder / "loop").c_str()), 0);
  EXPECT_EQ(real_path("link/../new", folder.path()), folder / "deep/new");
  EXPECT_EQ(normal_path("link/../new", folder.path()), folder / "new");
  EXPECT_EQ(real_path("dangling", folder.path()), folder / "deep/missing");
  EXPECT_EQ(real_path("loop", folder.path()), folder / "loop");
  EXPECT_FALSE(is_within("/a/bc", "/a/b"));
}

}  // namespace
}  // namespace clawgate
