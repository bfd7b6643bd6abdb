#include <atomic>
#include <thread>

#include "store/identities.h"
#include "store/usage.h"
#include "support/support.h"

namespace clawgate {
namespace {

class StoreTest : public testing::Test {
 protected:
  TemporaryFolder folder;
  Database database{folder.path()};
  Identities identities{database};
};

TEST_F(StoreTest, RefusesADatabaseFromANewerRelease) {
  database.run("PRAGMA user_version=999");
  EXPECT_THROW(Database(folder.path()).rows("SELECT 1"), Failure);
}

TEST_F(StoreTest, AFailedTransactionLeavesNothing) {
  EXPECT_THROW(database.transaction([&] {
    or_throw(identities.add_agent("a", 4));
    throw Failure("no");
  }),
               Failure);
  EXPECT_TRUE(identities.agents().empty());
}

TEST_F(StoreTest, RevokingAnAgentEndsItsSessions) {
  const Secret standing = or_throw(identities.add_agent("a", 2));
  const Secret session = or_throw(identities.new_session("a", "a task", std::nullopt));
  EXPECT_EQ(identities.authenticate(standing)->agent, "a");
  EXPECT_EQ(identities.authenticate(session)->trust, 2);
  EXPECT_FALSE(identities.add_agent("a", 4));
  EXPECT_TRUE(identities.revoke_agent("a"));
  or_throw(identities.add_agent("a", 4));
  EXPECT_FALSE(identities.authenticate(standing));
  EXPECT_FALSE(identities.authenticate(session));
}

TEST_F(StoreTest, TheCurrentSessionEndsWhenIdle) {
  const std::string first = identities.join({}, "", kDay).session;
  EXPECT_EQ(identities.join({}, "", kDay + 20 * kMinute).session, first);
  EXPECT_EQ(identities.join({}, "", kDay + 40 * kMinute).session, first);
  EXPECT_NE(identities.join({}, "", kDay + 80 * kMinute).session, first);
  EXPECT_NE(identities.join({.agent = "other"}, "key", kDay).session,
            identities.join({}, "key", kDay).session);
}

TEST_F(StoreTest, RacingCallsCannotExceedALimitAndItsWindowSlides) {
  const Decision limited{.tier = Tier::allow, .limits = {{"pay", 3, kDay}}};
  std::atomic<int> allowed = 0;
  {
    std::vector<std::jthread> threads(8);
    for (auto& thread : threads) {
      thread = std::jthread([&] {
        allowed += count_against_limits(database, "a", limited, kDay).tier == Tier::allow ? 1 : 0;
      });
    }
  }
  EXPECT_EQ(allowed, 3);
  EXPECT_EQ(within_limits(database, "a", limited, 2 * kDay - 1).code, "limit_reached");
  EXPECT_EQ(within_limits(database, "a", limited, 2 * kDay).tier, Tier::allow);
  EXPECT_EQ(within_limits(database, "b", limited, kDay).tier, Tier::allow);
}

}  // namespace
}  // namespace clawgate
