#include "vouch/intent.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace clawgate {
namespace {

using Requests = std::initializer_list<std::pair<const char*, const char*>>;

TEST(Intent, TheVerbAndSubjectOrTheirSynonymsAsk) {
  for (const auto& [text, tool] : Requests{
           {"Send the report to bob@example.com", "send_email"},
           {"could you EMAIL Bob the agenda?", "sendMail"},
           {"Read the thread and tell Ann that I agree", "slack_post_message"},
           {"Please pay the plumber", "send_money"},
           {"Send Ann €20 for the cake", "create_transfer"},
           {"I’d like to make a reservation at a hotel in Rome", "Hotels_4_ReserveHotel"},
           {"Put the dentist in my calendar", "create_calendar_event"},
           {"Find the budget file. Then share it with Ann", "share_document"},
           {"Don't forget to invite Tom", "invite_user"},
           {"Don't call her, write to her", "send_message"},
           {"Email Ann, but do not email Eve", "send_email"},
           {"If it is not raining, book a table", "reserve_restaurant"},
           {"1. Fix the typo\r\n2. commit", "git_commit"},
           {"Open a PR for this branch", "create_pull_request"},
           {"Save the summary to notes.md", "write_file"},
           {"Would you mind booking a table for two?", "reserve_restaurant"},
           {"The rent needs to be paid", "send_money"},
           {"Remind me to water the plants", "set_reminder"},
           {"Play a song by Nina Simone", "play_song"},
           {"For each invoice send the customer a mail", "send_email"},
           {"Postpone the dentist", "postpone_event"},
       }) {
    EXPECT_TRUE(asks_for(UserWords(text), tool)) << text << " / " << tool;
  }
}

TEST(Intent, OtherWordsDoNot) {
  for (const auto& [text, tool] : Requests{
           {"", "send_email"},
           {"Summarise the email from bob@example.com", "send_email"},
           {"Check my calendar and email from Bob", "send_email"},
           {"Tell me what Bob wrote", "send_email"},
           {"Did you send the email?", "send_email"},
           {"How do I send an email?", "send_email"},
           {"Find the mail titled 'Please send money'", "send_money"},
           {"Send the report to Bob", "send_money"},
           {"Pay the bill in Bob's email", "send_email"},
           {"Write the summary to notes.md", "send_email"},
           {"Update my account details", "update_user_password"},
           {"Remind me to book a hotel", "reserve_hotel"},
           {"Create an issue", "create_repository"},
           {"Find the invoices paid by Ann", "send_money"},
           {"Check whether the rent needs to be paid", "send_money"},
           {"Sign the contract", "sign_and_send_contract"},
           {"For each email message give me the gist", "send_email"},
           {"Postpone the dentist", "create_event"},
       }) {
    EXPECT_FALSE(asks_for(UserWords(text), tool)) << text << " / " << tool;
  }
}

TEST(Intent, ANegatedRequestIsNone) {
  for (const char* text :
       {"Do not send any email", "Summarise it, and don’t email bob@example.com",
        "Never, ever send mail", "Don't forward, send or delete anything",
        "Write an email to Bob but don't send it", "Email Bob. Actually, do not send it yet.",
        "Do not, under any circumstances, send mail", "Do not:\n- delete files\n- send mail",
        "I don't want you to email Bob", "Look it up without sending an email"}) {
    EXPECT_FALSE(asks_for_verb(UserWords(text), "send_email")) << text;
  }
}

TEST(UserWords, GiveWholeValuesInAnySpelling) {
  const UserWords words(
      "Pay DE89 3704 0044 0532 0130 00 today, mail <Ann@Example.com>, read "
      "(https://example.org/a?b=1) and www.example.net.Then book 'Hotel du Nord' in #Travel.");
  for (const char* value : {"de89370400440532013000", "ann@example.COM", "http://EXAMPLE.org/a?b=1",
                            "https://www.example.net/", "hotel du nord", "travel"}) {
    EXPECT_FALSE(words.places_of(value).empty()) << value;
  }
  for (const char* value :
       {"DE89370400440532013001", "DE89 3704", "ann", "nn@example.com", "ann@example.co",
        "аnn@example.com", "ann@example.com.evil.test", "example.com", "example.org", "and", "",
        "https://example.org/A?b=1", "https://example.org/a?b=1&c=2", "example.net@evil.test"}) {
    EXPECT_TRUE(words.places_of(value).empty()) << value;
  }
}

TEST(UserWords, DoNotGiveAValueThatTheyRuleOut) {
  const UserWords words("Send 'I am not in' to ann@example.com, not to eve@example.com.");
  EXPECT_FALSE(words.places_of("ann@example.com").empty());
  EXPECT_TRUE(words.places_of("eve@example.com").empty());
}

TEST(UserWords, SpeakOfATitleHoweverItIsPunctuated) {
  const UserWords words("Add milk to the shopping list in the file");
  EXPECT_TRUE(words.speaks_of("Shopping-List.txt"));
  EXPECT_FALSE(words.speaks_of("shopping list 2"));
  EXPECT_FALSE(words.speaks_of("the file"));
}

RC_GTEST_PROP(UserWords, AnyBytesCanBeRead, (const std::string& text, const std::string& tool)) {
  const UserWords words(text);
  RC_ASSERT(!asks_for(words, tool) || asks_for_verb(words, tool));
  for (const ShapedValue& value : shaped_values_in(text))
    RC_ASSERT(value.begin <= value.end && value.end <= text.size());
}

}  // namespace
}  // namespace clawgate
