#include "wire/sse.h"

#include "base/text.h"
#include "support/support.h"

namespace clawgate {
namespace {

std::vector<SseEvent> events_in(std::string_view stream, size_t piece_size) {
  SseParser parser;
  std::vector<SseEvent> events;
  for (size_t at = 0; at < stream.size(); at += piece_size) {
    for (SseEvent& event : or_throw(parser.feed(stream.substr(at, piece_size)))) {
      events.push_back(std::move(event));
    }
  }
  if (auto last = parser.finish()) events.push_back(std::move(*last));
  return events;
}

TEST(Sse, ReadsTheSameEventsWithAnyLineEndAndAnyCut) {
  for (const char* line_end : {"\n", "\r\n", "\r"}) {
    const std::string stream = replace_all(
        "\uFEFFevent: a\nid: 7\ndata:  1\ndata\ndata:2\n\n: ping\n\ndata: last", "\n", line_end);
    for (size_t size = 1; size <= stream.size(); ++size) {
      const auto events = events_in(stream, size);
      ASSERT_EQ(events.size(), 3);
      EXPECT_EQ(events[0].name + "|" + events[0].id + "|" + events[0].data, "a|7| 1\n\n2");
      EXPECT_FALSE(events[1].has_data);
      EXPECT_EQ(events[1].raw, replace_all(": ping\n\n", "\n", line_end));
      EXPECT_EQ(events[2].data, "last");
      EXPECT_EQ(events[0].raw + events[1].raw + events[2].raw, stream);
    }
  }
}

TEST(Sse, GivesAnEventAsSoonAsItIsWhole) {
  for (const char* stream : {"data: x\n\n", "data: x\r\n\r\n", "data: x\r\r"}) {
    EXPECT_EQ(or_throw(SseParser().feed(stream)).size(), 1) << visible(stream);
  }
}

TEST(Sse, LimitsOneEventAndNotTheStream) {
  SseParser parser(16);
  EXPECT_EQ(or_throw(parser.feed("data: 12345\n\ndata: 12345\n\ndata: 1\n")).size(), 2);
  EXPECT_CONTAINS(parser.feed("data: 12345").error().message, "longer than 16 bytes");
}

TEST(Sse, WrittenTextCannotStartAnotherEvent) {
  EXPECT_EQ(sse_event("", "{}"), "data: {}\n\n");
  EXPECT_EQ(sse_event("a\ndata: x", "1\r\n\r2"), "event: a\ndata: 1\ndata: \ndata: 2\n\n");
}

}  // namespace
}  // namespace clawgate
