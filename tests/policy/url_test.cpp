#include "policy/url.h"

#include "support/support.h"

namespace clawgate {
namespace {

TEST(WebAddress, HasOneSpelling) {
  const std::pair<const char*, const char*> cases[] = {
      {"https://example.com", "example.com 443 / /"},
      {" HTTP://User:pw@Example.COM.:8080/a?b#c\n", "example.com 8080 /a /a"},
      {"https://good.example@evil.example/", "evil.example 443 / /"},
      {"https://evil.example#@good.example/", "evil.example 443 / /"},
      {"wss://%65xample.com:/a/./b/../c/", "example.com 443 /a/c/ /a/c/"},
      {"http://0x7f.1/a/%2E%2e/b/..", "127.0.0.1 80 / /"},
      {"http://[::FFFF:7f00:1]:81//a", "127.0.0.1 81 //a /a"},
      {"http://[0:0::1]/a/..%2fb", "[::1] 80 /a/..%2fb /b"},
      {"http://a.example/a/..;x/%62", "a.example 80 /a/..;x/%62 /b"}};
  for (const auto& [url, expected] : cases) {
    const WebAddress at = or_throw(parse_web_address(url));
    EXPECT_EQ(fmt::format("{} {} {} {}", at.host, at.port, at.path, at.lenient_path), expected);
  }
}

TEST(WebAddress, WhatClientsReadDifferentlyIsRefused) {
  const std::pair<const char*, const char*> cases[] = {
      {"file:///etc/passwd", "does not start with"},
      {"example.com/x", "does not start with"},
      {"http://good.example\\@evil.example/", "disagree"},
      {"http://a@b@c.example/", "disagree"},
      {"http://exa\tmple.com/", "control character"},
      {"http://①②⑦.0.0.1/", "only ASCII"},
      {"http://127。0。0。1/", "only ASCII"},
      {"http://a.example%00.b.example/", "only ASCII"},
      {"http://[fe80::1%25eth0]/", "only ASCII"},
      {"http:///etc", "empty"},
      {"http://localhost../", "empty"},
      {"http://127.0.0.256/", "not a valid IP"},
      {"http://[::1/", "not a valid IP"},
      {"http://a.example:65536/", "a port is"}};
  for (const auto& [url, problem] : cases) {
    const auto parsed = parse_web_address(url);
    ASSERT_FALSE(parsed) << url;
    EXPECT_CONTAINS(parsed.error().message, problem);
  }
}

TEST(WebAddress, PrivateHostsAreKnownInAnySpelling) {
  for (const char* host : {"127.0.0.1",
                           "127.1",
                           "2130706433",
                           "0x7F000001",
                           "0177.0.0.01",
                           "%31%32%37.0.0.1",
                           "0",
                           "10.1.2.3",
                           "172.31.255.255",
                           "192.168.0.1.",
                           "169.254.169.254",
                           "0xa9.0376.43518",
                           "100.100.100.200",
                           "168.63.129.16",
                           "255.255.255.255",
                           "[::]",
                           "[::1]",
                           "[::127.0.0.1]",
                           "[::ffff:a9fe:a9fe]",
                           "[64:ff9b::10.0.0.1]",
                           "[2002:7f00:1::]",
                           "[fd00:ec2::254]",
                           "[fe80::1]",
                           "LOCALHOST.",
                           "app.localhost",
                           "metadata",
                           "metadata.google.internal",
                           "printer.local"}) {
    EXPECT_TRUE(is_private_host(or_throw(parse_authority(host)).host)) << host;
  }
  for (const char* host :
       {"example.com", "localhost.example.com", "10.0.0.1.example.com", "8.8.8.8", "172.32.0.1",
        "100.128.0.1", "[2606:4700::1]", "[64:ff9b::8.8.8.8]", "[::ffff:8.8.8.8]"}) {
    EXPECT_FALSE(is_private_host(or_throw(parse_authority(host)).host)) << host;
  }
}

}  // namespace
}  // namespace clawgate
