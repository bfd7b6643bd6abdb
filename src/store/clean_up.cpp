#include "store/clean_up.h"

namespace clawgate {

// Each margin is there so that a clock that jumps ahead and back again revives nothing.
void remove_expired_rows(Database& database, Millis time) {
  database.run("DELETE FROM spent_authorizations WHERE expires < ?", {time - 7 * kDay});
  database.run("DELETE FROM grants WHERE expires < ?", {time - 7 * kDay});
  database.run("DELETE FROM approvals WHERE expires < ?", {time - kApprovalsKeptFor});
  database.run("DELETE FROM limited_uses WHERE time < ?", {time - 400 * kDay});
}

}  // namespace clawgate
