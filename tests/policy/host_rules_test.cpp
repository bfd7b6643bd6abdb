#include "support/policy_support.h"

namespace clawgate {
namespace {

constexpr const char* kHostsPolicy = R"(extends: assistant
http:
  hosts:
    "*.docs.example.com": allow
    "*.internal.docs.example.com": deny
    "a*.tie.example": allow
    "*b.tie.example": deny
    API.example.com.: {get: allow, "POST /v1/issues/*": prompt, /admin/*: deny, "GET /admin/status": allow}
    "api.example.com:8443": deny
    "127.0.0.1:9000": allow
    "[::1]": prompt
    "*.corp.internal": allow
)";

Decision request(const PolicyFixture& policy, const std::string& method, const std::string& url,
                 Json headers = {}) {
  return policy.decision(or_throw(Action::from_json(
      Json::object({{"method", method}, {"url", url}, {"headers", std::move(headers)}}))));
}

TEST(HostRules, TheClosestRuleDecides) {
  const PolicyFixture policy(kHostsPolicy);
  const std::array<const char*, 3> cases[] = {
      {"GET", "https://a.b.docs.example.com/x", "allow"},
      {"GET", "https://docs.example.com/", "prompt"},
      {"GET", "https://a.docs.example.com.evil.example/", "prompt"},
      {"GET", "https://a.docs.example.com@evil.example/", "prompt"},
      {"GET", "https://evil.example/a.docs.example.com", "prompt"},
      {"GET", "https://a.internal.docs.example.com/", "deny"},
      {"GET", "https://ab.tie.example/", "deny"},
      {"get", "https://api.example.com/v1/issues/1?x=1", "allow"},
      {"POST", "https://api.example.com/v1/issues/1", "prompt"},
      {"POST", "https://api.example.com/v1/users", "deny"},
      {"POST", "https://api.example.com/v1/issues/../users", "deny"},
      {"POST", "https://api.example.com/v1/issues/..%2Fusers", "deny"},
      {"DELETE", "https://api.example.com/v1/issues/1", "deny"},
      {"GET", "https://api.example.com//%61dmin/keys", "deny"},
      {"GET", "https://api.example.com/admin/status", "allow"},
      {"GET", "https://api.example.com:8443/", "deny"},
      {"PUT", "http://0x7f.1:9000/", "allow"},
      {"GET", "http://[0::1]:7/", "prompt"},
      {"GET", "http://wiki.corp.internal/", "allow"}};
  for (const auto& [method, url, tier] : cases) {
    EXPECT_EQ(name_of(request(policy, method, url).tier), tier) << method << " " << url;
  }
  EXPECT_CONTAINS(request(policy, "GET", "https://a.docs.example.com").rule, "policy.yaml:4");
}

TEST(HostRules, APrivateAddressPassesOnlyWhenNamed) {
  const PolicyFixture policy("default: allow\nhttp: {hosts: {'*': allow, '*.1': allow}}");
  EXPECT_CONTAINS(policy.problem(), "not a valid IP address");
  const PolicyFixture open("default: allow\nhttp: {hosts: {'*': allow, '127.0.0.1:9000': allow}}");
  open.folder.write("home/project/.clawgate.yaml", "mcp: {x: deny}");
  EXPECT_EQ(request(open, "GET", "http://127.0.0.1:9000/").tier, Tier::allow);
  for (const char* url : {"http://127.0.0.1:9001/", "http://localhost:9000/", "http://2852039166/",
                          "http://[::ffff:10.0.0.1]/"}) {
    EXPECT_EQ(request(open, "GET", url).code, "private_address") << url;
  }
  EXPECT_EQ(request(open, "GET", "file:///etc/passwd").code, "bad_address");
  EXPECT_EQ(request(open, "GET", "https://a.example/", json(R"({"HOST":"b.example"})")).code,
            "bad_address");
  EXPECT_EQ(request(open, "GET", "https://a.example/", json(R"({"Host":"A.example:443"})")).tier,
            Tier::allow);
}

TEST(HostRules, PresetsDifferOnUnknownHosts) {
  for (const auto& [preset, tier] :
       {std::pair("coding", Tier::prompt), {"assistant", Tier::prompt}, {"strict", Tier::deny}}) {
    EXPECT_EQ(
        request(PolicyFixture(fmt::format("extends: {}", preset)), "GET", "https://a.example").tier,
        tier);
  }
}

TEST(HostRules, AMistakeIsNamed) {
  const std::pair<const char*, const char*> cases[] = {
      {"'https://a.example': allow", "only HOST or HOST:PORT"},
      {"'10.0.0.*': allow", "anyone can register"},
      {"'a.example:0': allow", "a port is"},
      {"a.example: {GTE: allow}", "GET"},
      {"a.example: {'GET /a?b=1': allow}", "without its query"},
      {"a.example: allow, A.example: deny", "listed twice"}};
  for (const auto& [hosts, problem] : cases) {
    EXPECT_CONTAINS(PolicyFixture(fmt::format("http: {{hosts: {{{}}}}}", hosts)).problem(),
                    problem);
  }
}

}  // namespace
}  // namespace clawgate
