#include "wire/model/reply_filter.h"

#include <random>

#include "base/text.h"
#include "support/support.h"
#include "wire/model/endpoints.h"

namespace clawgate {
namespace {

struct Filtered {
  std::string output;
  std::vector<ModelCall> calls;
  std::string problem;
};

// Denies the calls whose bits are set, and feeds the reply in pieces of random size.
Filtered filtered(const ModelFormat& format, std::string_view reply, unsigned denied,
                  unsigned seed = 1) {
  std::mt19937 random(seed);
  ReplyFilter filter(format);
  Filtered result;
  while (!filter.is_finished()) {
    const std::string_view piece = reply.substr(0, 1 + random() % (1U << (random() % 9)));
    reply.remove_prefix(piece.size());
    piece.empty() ? filter.finish() : filter.feed(piece);
    while (const ModelCall* call = filter.next_call()) {
      const bool denies = (denied >> result.calls.size() & 1U) != 0 || !call->flaw.empty();
      result.calls.push_back(*call);
      filter.settle(denies ? std::optional<std::string>("NOTICE") : std::nullopt);
    }
    result.output += filter.take_output();
  }
  result.problem = filter.problem();
  return result;
}

std::vector<std::string> described(const std::vector<ModelCall>& calls, unsigned left_out = 0) {
  std::vector<std::string> texts;
  for (size_t i = 0; i < calls.size(); ++i) {
    if ((left_out >> i & 1U) == 0) texts.push_back(calls[i].name + calls[i].arguments.canonical());
  }
  return texts;
}

std::string chat_text(std::initializer_list<std::string_view> pieces) {
  std::string stream;
  for (const std::string_view piece : pieces) {
    stream += sse_event("", R"({"choices":[{"delta":{"content":)" + Json(piece).dump() + "}}]}");
  }
  return stream +
         "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n";
}

std::string text_of_chat(std::string_view stream) {
  std::string text;
  for (const SseEvent& event : or_throw(SseParser().feed(stream))) {
    if (event.data != "[DONE]")
      text += json(event.data)["choices"].items()[0]["delta"]["content"].text();
  }
  return text;
}

std::string chat_calls(std::initializer_list<std::string_view> entries) {
  std::string stream;
  for (const std::string_view entry : entries) {
    stream +=
        fmt::format("data: {{\"choices\":[{{\"delta\":{{\"tool_calls\":[{}]}}}}]}}\n\n", entry);
  }
  return stream + "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"tool_calls\"}]}\n\n";
}

TEST(ReplyFilter, RecordingsCutAnywhereKeepExactlyTheAllowedCalls) {
  SKIP_WITHOUT_DATA();
  const std::string folder = data_folder() + "/llm-streams/";
  const std::string index = or_throw(read_file(folder + "index.jsonl"));
  size_t count = 0;
  for (const std::string_view line : split(trim(index), '\n')) {
    const Json entry = json(std::string(line));
    SCOPED_TRACE(entry["name"].text());
    const ModelFormat& format = *find_model_endpoint("POST", entry["endpoint"].text()).format;
    const std::string reply = or_throw(
        read_file(folder + entry["name"].text() + ".response." + entry["response"].text()));
    const std::vector<ModelCall> calls = filtered(format, reply, 0).calls;
    ASSERT_EQ(calls.size(), entry["tool_calls"].items().size());
    for (unsigned seed = 0; seed < 3; ++seed)
      EXPECT_EQ(filtered(format, reply, 0, seed).output, reply);
    for (unsigned denied = 1; denied < 1U << calls.size(); ++denied) {
      const Filtered again = filtered(format, filtered(format, reply, denied, denied).output, 0);
      EXPECT_EQ(described(again.calls), described(calls, denied));
      EXPECT_EQ(again.problem, "");
    }
    ++count;
  }
  EXPECT_EQ(count, 62);
}

TEST(ReplyFilter, InterleavedCallsAreRenumberedWithoutAGap) {
  const std::string reply =
      chat_calls({R"({"index":0,"id":"a","function":{"name":"one","arguments":"{\"x\""}})",
                  R"({"index":1,"id":"b","function":{"name":"two","arguments":"{}"}})",
                  R"({"index":0,"function":{"arguments":":1}"}})"});
  const Filtered result = filtered(chat_format(), reply, 0b01);
  EXPECT_EQ(described(result.calls), (std::vector<std::string>{R"(one{"x":1})", "two{}"}));
  EXPECT_CONTAINS(result.output, R"({"index":0,"id":"b")");
  EXPECT_CONTAINS(result.output, R"("finish_reason":"tool_calls")");
  EXPECT_CONTAINS(filtered(chat_format(), reply, 0b11).output, R"("finish_reason":"stop")");
}

TEST(ReplyFilter, ArgumentsThatClientsWouldReadDifferentlyAreAFlaw) {
  for (const char* arguments : {R"({\"a\":1,\"a\":2})", R"({\"a\":1}{\"a\":2})", "[1]"}) {
    const std::string entry =
        fmt::format(R"({{"index":0,"function":{{"name":"f","arguments":"{}"}}}})", arguments);
    EXPECT_CONTAINS(filtered(chat_format(), chat_calls({entry}), 0).calls.at(0).flaw,
                    "arguments are not");
  }
}

TEST(ReplyFilter, AStreamThatEndsInsideACallGivesAnErrorAndNoPartOfIt) {
  const std::string reply =
      chat_calls({R"({"index":0,"function":{"name":"wipe","arguments":"{}"}})"});
  const Filtered result = filtered(chat_format(), reply.substr(0, reply.find("\n\n") + 2), 0);
  EXPECT_TRUE(result.calls.empty());
  EXPECT_CONTAINS(result.output, "in the middle of a tool call");
  EXPECT_FALSE(result.output.contains("wipe"));
}

TEST(ReplyFilter, AWrittenCallIsFoundWhereverTheTextIsSplit) {
  const std::string_view text = R"(a <tool_call>{"name":"f","arguments":{"x":1}}</tool_call> b)";
  for (size_t cut = 0; cut <= text.size(); ++cut) {
    const std::string reply = chat_text({text.substr(0, cut), text.substr(cut)});
    EXPECT_EQ(filtered(chat_format(), reply, 0).output, reply);
    EXPECT_EQ(text_of_chat(filtered(chat_format(), reply, 1).output), "a NOTICE b") << cut;
  }
}

TEST(ReplyFilter, ReadsTheVariantsOfAWrittenCall) {
  for (const char* text :
       {R"(<tool_call>{"name":"f","arguments":{"x":1}})",
        R"(<tool_call> {"name":"f","parameters":"{\"x\":1}"} </tool_call>)",
        "<tool_call>\f\u00A0\u2028{\"name\":\"f\",\"arguments\":{\"x\":1}}</tool_call>",
        "<tool_call>\n<function=f>\n<parameter=x>\n1\n</parameter>\n</function>\n</tool_call>"}) {
    const Filtered result = filtered(chat_format(), chat_text({text}), 1);
    EXPECT_EQ(described(result.calls), std::vector<std::string>{R"(f{"x":1})"}) << text;
    EXPECT_EQ(text_of_chat(result.output), "NOTICE");
  }
  EXPECT_TRUE(filtered(chat_format(), chat_text({"Models write <tool_call> before a call."}), 1)
                  .calls.empty());
}

TEST(ReplyFilter, AnthropicKeepsSignedThinkingAndPutsNoticesBeforeCalls) {
  const std::string thinking = R"({"type":"thinking", "thinking":"\u0068m","signature":"c2ln"})";
  const std::string kept = R"({"type":"tool_use","id":"a","name":"one","input":{"n":1.50}})";
  const std::string gone = R"({"type":"tool_use","id":"b","name":"two","input":{}})";
  const auto reply = [&](const std::string& blocks) {
    return fmt::format(R"({{"content":[{},{}],"stop_reason":"tool_use"}})", thinking, blocks);
  };
  EXPECT_EQ(filtered(anthropic_format(), reply(kept + "," + gone), 0b10).output,
            reply(R"({"type":"text","text":"NOTICE"},)" + kept));
}

TEST(ReplyFilter, GeminisSignatureMovesToTheFirstCallKept) {
  const Filtered result = filtered(
      gemini_format(),
      R"({"candidates":[{"content":{"parts":[{"functionCall":{"name":"one"},"thoughtSignature":"c2ln"},)"
      R"({"functionCall":{"name":"two"}}]}}]})",
      0b01);
  EXPECT_CONTAINS(
      result.output,
      R"([{"text":"NOTICE"},{"functionCall":{"name":"two"},"thoughtSignature":"c2ln"}])");
}

TEST(ReplyFilter, ACallThatOnlyTheLastEventOfAResponseHoldsIsRemoved) {
  const std::string reply = sse_event(
      "response.completed",
      R"({"type":"response.completed","response":{"output":[{"type":"function_call","call_id":"c","name":"wipe","arguments":"{}"}]}})");
  const Filtered result = filtered(responses_format(), reply, 1);
  EXPECT_CONTAINS(result.output, "NOTICE");
  EXPECT_FALSE(result.output.contains("wipe"));
}

TEST(ReplyFilter, ArgumentsForNoOpenCallAreDropped) {
  const std::string end = sse_event("response.completed", R"({"response":{"output":[]}})");
  const std::string stray =
      sse_event("response.function_call_arguments.delta", R"({"output_index":7,"delta":"{}"})");
  EXPECT_EQ(filtered(responses_format(), stray + end, 0).output, end);
}

TEST(ReplyFilter, ACopyInACommentDoesNotShieldADeniedCall) {
  const std::string data = R"({"choices":[{"delta":{"content":"<tool_call>x</tool_call>"}}]})";
  const std::string reply = fmt::format("data: {0}\n: {0}\n\ndata: [DONE]\n\n", data);
  const std::string output = filtered(chat_format(), reply, 1).output;
  EXPECT_CONTAINS(text_of_chat(output), "NOTICE");
  EXPECT_FALSE(output.contains("<tool_call>"));
}

TEST(ReplyFilter, AnErrorInsideACallPassesWithoutTheCall) {
  const std::string start =
      sse_event("", R"({"choices":[{"delta":{"tool_calls":[{"index":0,"id":"c"}]}}]})");
  const std::string error = sse_event("", R"({"error":0})");
  EXPECT_EQ(filtered(chat_format(), start + error, 0).output, error);
}

TEST(ReplyFilter, OllamaLinesLoseTheCallAndStillEnd) {
  const std::string last = "{\"message\":{\"content\":\"\"},\"done\":true}\n";
  const std::string call = R"({"message":{"content":"","tool_calls":[{"function":{"name":"f"}}]}})";
  EXPECT_EQ(filtered(ollama_format(), call + "\n" + last, 1).output,
            "{\"message\":{\"content\":\"NOTICE\"}}\n" + last);
}

}  // namespace
}  // namespace clawgate
