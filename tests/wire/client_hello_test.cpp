#include "wire/client_hello.h"

#include <gtest/gtest.h>

namespace clawgate {
namespace {

std::string sized(size_t width, const std::string& bytes) {
  std::string text;
  while (width-- > 0) text += static_cast<char>(bytes.size() >> (8 * width));
  return text + bytes;
}

std::string name_extension(const std::string& name) {
  return std::string(2, '\0') + sized(2, sized(2, '\0' + sized(2, name)));
}

std::string hello_in_records(const std::string& extensions, size_t record_size) {
  const std::string message =
      "\x01" + sized(3, std::string(34, 'r') + sized(1, "") + sized(2, "cc") + sized(1, "n") +
                            sized(2, extensions));
  std::string records;
  for (size_t at = 0; at < message.size(); at += record_size)
    records += "\x16\x03\x01" + sized(2, message.substr(at, record_size));
  return records;
}

TEST(ClientHello, IsReadHoweverItIsCut) {
  for (size_t record_size = 1; record_size < 80; ++record_size) {
    const std::string bytes = hello_in_records(name_extension("a.example"), record_size);
    EXPECT_EQ(ClientHello::read(bytes).server_name, "a.example");
    for (size_t size = 0; size < bytes.size(); ++size)
      ASSERT_EQ(ClientHello::read(bytes.substr(0, size)).state, ClientHello::State::incomplete);
  }
}

TEST(ClientHello, TwoNamesAreMalformed) {
  const std::string bytes =
      hello_in_records(name_extension("a.example") + name_extension("b.example"), 999);
  EXPECT_EQ(ClientHello::read(bytes).state, ClientHello::State::malformed);
  EXPECT_EQ(ClientHello::read("SSH-2.0").state, ClientHello::State::not_tls);
}

}  // namespace
}  // namespace clawgate
