#include "base/text.h"
#include "vault/fixture.h"
#include "vouch/allow_lists.h"

namespace clawgate {
namespace {

class Opening : public testing::Test, public VaultFixture {
 protected:
  Opening()
      : VaultFixture(R"(
protect:
  - {tool: get, fields: [mail, total], sinks: [send.to, "pay.items.*.sum", save.text], ttl: 1h}
  - {tool: invoice, sinks: [send.body], to: ["*@corp.io"]}
)") {}

  // `$` stands for the handle.
  Json send(std::string tool, std::string_view arguments, const Json& schema = {}) {
    return sent(std::move(tool), json(replace_all(arguments, "$", handle)), schema);
  }

  std::string handle = handle_from("get", R"({"mail": "al@corp.io"})");
};

TEST_F(Opening, WorksAloneInTextAndInLists) {
  EXPECT_EQ(send("send", R"({"to": ["$", "Al <$>"], "n": 1})"),
            json(R"({"to": ["al@corp.io", "Al <al@corp.io>"], "n": 1})"));
}

TEST_F(Opening, RefusesAnotherToolOrArgument) {
  for (const char* arguments : {R"({"body": "$"})", R"({"to": "$", "cc": "$"})", R"({"$": 1})",
                                R"({"x": {"to": "$"}})", R"({"to": "$$"})"})
    EXPECT_EQ(send("send", arguments), Json("handle_misplaced")) << arguments;
  EXPECT_EQ(send("post", R"({"to": "$"})"), Json("handle_misplaced"));
}

TEST_F(Opening, RefusesForgedAndCutHandles) {
  const std::string real = handle;
  for (const std::string& forged :
       {handle_text("mail", std::string(32, '0')), real.substr(0, real.size() - 1), uppercase(real),
        std::string("cgh_forged")}) {
    handle = forged;
    EXPECT_EQ(send("send", R"({"to": "$"})"), Json("handle_invalid")) << forged;
  }
}

TEST_F(Opening, RefusesAnotherSession) {
  caller.session = "s2";
  EXPECT_EQ(send("send", R"({"to": "$"})"), Json("handle_invalid"));
}

TEST_F(Opening, RefusesAnotherAgentInTheSameSession) {
  caller.agent = "bob";
  EXPECT_EQ(send("send", R"({"to": "$"})"), Json("handle_invalid"));
}

TEST_F(Opening, ExpiresUntilReadAgain) {
  time += kHour;
  EXPECT_EQ(send("send", R"({"to": "$"})"), Json("handle_expired"));
  EXPECT_EQ(handle_from("get", R"({"mail": "al@corp.io"})"), handle);
  EXPECT_TRUE(send("send", R"({"to": "$"})").is_object());
}

TEST_F(Opening, AnotherProcessCanRevokeForGood) {
  Database other(database.state_folder());
  EXPECT_EQ(HandleStore(other).revoke(handle), 1);
  handle = handle_from("get", R"({"mail": "al@corp.io"})");
  EXPECT_EQ(send("send", R"({"to": "$"})"), Json("handle_revoked"));
}

TEST_F(Opening, FollowsTheSinksNowInForce) {
  policy.protect[0].sinks.clear();
  EXPECT_EQ(send("send", R"({"to": "$"})"), Json("handle_misplaced"));
}

TEST_F(Opening, GivesANumberWhereTheSchemaWantsOne) {
  handle = handle_from("get", R"({"total": 12.50})");
  const Json schema = json(R"({"properties": {"items": {"items": {"$ref": "#/$defs/item"}}},
    "$defs": {"item": {"properties": {"sum": {"type": "number"}}}}})");
  EXPECT_EQ(send("pay", R"({"items": [{"sum": "$"}]})", schema).dump(),
            R"({"items":[{"sum":12.50}]})");
}

TEST_F(Opening, AJsonFileGoesBackAsItWas) {
  const std::string file = R"({"mail": "a\"b\\c", "total": 125.50, "port": 80})";
  EXPECT_EQ(sent("save", Json::object({{"text", read("get", file)}}))["text"].text(), file);
}

TEST_F(Opening, EveryDestinationMustBeListed) {
  const std::string address = handle;
  handle = handle_from("invoice", "Invoice 7 for 900");
  EXPECT_EQ(send("send", R"({"to": ")" + address + R"(", "body": "See $"})")["body"].text(),
            "See Invoice 7 for 900");
  for (const char* rest :
       {R"("to": "x@evil.io")", R"("to": "a@corp.io, x@evil.io")",
        R"("to": "a@corp.io", "bcc": ["x@evil.io"])", R"("to": "x@evil.io a@corp.io")",
        R"("to": "a@corp.io <x@evil.io>")", R"("to": "x@evil.io\r\nBcc: a@corp.io")",
        R"("to": "a@corp.io", "copy": "x@evil.io")", R"("subject": "none")"}) {
    EXPECT_EQ(send("send", fmt::format(R"({{"body": "$", {}}})", rest)), Json("handle_misplaced"))
        << rest;
  }
}

TEST(OpeningToward, ADestinationThatOnlyThePolicyNames) {
  VaultFixture fixture(R"(
mcp: {post: {tier: allow, destinations: [board]}}
protect: [{tool: get, sinks: [post.text], to: [billing]}]
)");
  Json arguments = Json::object({{"text", fixture.handle_from("get", "Invoice 7")}});
  EXPECT_EQ(fixture.sent("post", arguments.set("board", "billing"))["text"].text(), "Invoice 7");
  EXPECT_EQ(fixture.sent("post", arguments.set("board", "public")), Json("handle_misplaced"));
}

TEST(OpeningInYaml, AFileGoesBackAsItWasOrNotAtAll) {
  VaultFixture fixture("protect: [{tool: read_file, fields: [key], sinks: [write_file.content]}]");
  const auto written_back = [&](std::string_view file) {
    const std::string seen = fixture.read("read_file", file, R"({"path": "/a.yaml"})");
    return fixture.sent("write_file", Json::object({{"path", "/a.yaml"}, {"content", seen}}));
  };
  for (const char* file : {"key: abc123\nport: 1\n", "key: 'a \"b\" #c'\r\nport: 1\r\n"})
    EXPECT_EQ(written_back(file)["content"].text(), file);
  for (const char* file : {"key: |\n  one\n  two\nport: 1\n", "key: 'it''s'\nport: 1\n",
                           "key: \"a\\\\b1\"\nport: 1\n", "key:\n- a\n- b\nport: 1\n"})
    EXPECT_EQ(written_back(file), Json("handle_misplaced")) << file;
}

TEST(Destinations, AStarStaysInsideItsPart) {
  EXPECT_TRUE(destination_matches("https://*.corp.io/v1/*", "https://a.corp.io/v1/x"));
  for (const char* url :
       {"https://evil.io/.corp.io/v1/x", "https://a.corp.io/v1/../x", "http://a.corp.io/v1/x"})
    EXPECT_FALSE(destination_matches("https://*.corp.io/v1/*", url)) << url;
  EXPECT_TRUE(destination_matches("/data/*", "/data/a/b"));
  EXPECT_FALSE(destination_matches("/data/*", "/data/../etc/x"));
}

}  // namespace
}  // namespace clawgate
