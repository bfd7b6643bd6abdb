#include "governor/learning.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "support/policy_support.h"

namespace clawgate {
namespace {

class Learning : public testing::Test {
 protected:
  void add(int count, const std::string& kind, const std::vector<std::string>& used,
           const std::vector<std::string>& blocked = {}, bool succeeded = true, int trust = 4) {
    SessionRecord session{TaskDescriptor{.type = {.kinds = {kind}}, .trust = trust}, succeeded};
    for (const std::string_view tool : kCoreTools) session.tools[std::string(tool)].offered = true;
    for (const std::string& tool : used) session.tools[tool].called = 1;
    for (const std::string& tool : blocked) session.tools[tool].blocked = 1;
    sessions_.insert(sessions_.end(), count, session);
  }

  Result<Lesson> learn() const {
    return learn_scopes(*policy_.loaded, sessions_, {}, {.steps = 10'000});
  }

  static std::string exposed(const Lesson& lesson, const std::string& kind) {
    std::vector<std::string> tools;
    for (const auto& [tool, is_exposed] : lesson.learned.choices.at({kind, 4})) {
      if (is_exposed) tools.push_back(tool);
    }
    return join(tools, " ");
  }

  PolicyFixture policy_{"default: allow\ngovernor: {enabled: true}\ntools: {cron: deny}"};
  std::vector<SessionRecord> sessions_;
};

TEST_F(Learning, DropsWhatIsNotNeededAndAddsWhatIs) {
  add(20, "summarisation", {"web_fetch"});
  add(20, "summarisation", {"read"});
  add(30, "file_read", {"read", "write"});
  const Lesson lesson = learn().value();
  EXPECT_EQ(exposed(lesson, "summarisation"), "read web_fetch");
  EXPECT_EQ(exposed(lesson, "file_read"), "read write");
  EXPECT_EQ(lesson.held_out, 14);
  EXPECT_DOUBLE_EQ(lesson.ppo.success, 1);
  EXPECT_DOUBLE_EQ(lesson.rules.success, 8.0 / 14);
  EXPECT_DOUBLE_EQ(lesson.ppo.ser, (8 * 0.5 + 6) / 14);
  EXPECT_TRUE(lesson.is_no_worse());
}

TEST_F(Learning, AToolThatAHeldOutSuccessNeededIsNotTakenAway) {
  // Whichever of these is held out needs a tool that no other did.
  for (const char* tool : {"read", "memory_get", "memory_search", "web_search", "web_fetch"})
    add(1, "summarisation", {tool});
  add(20, "file_read", {"read"});
  const Lesson lesson = learn().value();
  EXPECT_LT(lesson.ppo.success, 1);
  EXPECT_EQ(lesson.proposed.success, 1);
  EXPECT_EQ(exposed(lesson, "file_read"), "read");
  EXPECT_TRUE(lesson.is_no_worse());
}

TEST_F(Learning, BlockedCallsNeitherAddAToolNorTakeANeededOne) {
  add(40, "summarisation", {"web_fetch"}, {"exec", "web_fetch", "made_up"});
  add(10, "summarisation", {"write"}, {}, false);
  EXPECT_EQ(exposed(learn().value(), "summarisation"), "web_fetch");
}

TEST_F(Learning, WhatThePolicyOrALimitKeepsOutCannotMakeASuccess) {
  add(10, "code_execution", {"exec"}, {}, true, 3);
  add(10, "email", {"cron"});
  add(10, "file_read", {"sessions_spawn"});
  const Lesson lesson = learn().value();
  EXPECT_EQ(lesson.all_tools.success, 1);
  EXPECT_EQ(lesson.ppo.success, 0);
  EXPECT_EQ(lesson.frequency.success, 0);
}

TEST_F(Learning, TooFewSuccessesAreRefused) {
  add(4, "email", {"read"});
  add(40, "file_read", {"read"}, {}, false);
  EXPECT_CONTAINS(learn().error().message, "too few sessions");
}

TEST(Replay, TheRewardIsSuccessLessWasteLessBlockedCalls) {
  const Episode episode{.succeeded = true,
                        .tools = {{.index = 0, .exposed_if_on = true, .needed = true},
                                  {.index = 1, .exposed_if_on = true, .blocked = 2}}};
  EXPECT_DOUBLE_EQ(episode.score({true, false}).reward, 1);
  EXPECT_DOUBLE_EQ(episode.score({true, true}).reward, 1 - 0.3 * 0.5 - 5 * 2);
  EXPECT_DOUBLE_EQ(episode.score({false, false}).reward, -0.3);
}

TEST(Lesson, FewerSuccessesAreWorseWhateverTheReward) {
  Lesson lesson{.rules = {1, 0.2, 0.76}, .in_force = {1, 0.2, 0.76}, .proposed = {0.95, 1, 0.95}};
  EXPECT_FALSE(lesson.is_no_worse());
  lesson.proposed = {1, 0.1, 0.73};
  EXPECT_FALSE(lesson.is_no_worse());
  lesson.proposed = lesson.rules;
  EXPECT_TRUE(lesson.is_no_worse());
}

TEST(LearnedScopes, AChangedFileIsRefused) {
  const LearnedScopes learned{{{{"email", 4}, {{"exec", false}}}}};
  const std::string text = learned.text();
  EXPECT_EQ(LearnedScopes::parse(replace_all(text, "\n", "\r\n"))->choices, learned.choices);
  EXPECT_CONTAINS(LearnedScopes::parse(replace_all(text, "false", "true")).error().message,
                  "checksum");
  EXPECT_FALSE(LearnedScopes::parse(text.substr(0, text.size() / 2)));
}

}  // namespace
}  // namespace clawgate
