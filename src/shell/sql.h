// Tells SQL that only reads from SQL that changes something. Words are in rules/shell/sql.yaml.
#pragma once

#include <string_view>

#include "shell/effect.h"

namespace clawgate::shell {

// `database_read` only when every statement reads, however a server treats quotes and comments.
Effect effect_of_sql(std::string_view text);

// Whether the first word is one that statements start with. It looks at the start alone.
bool starts_like_sql(std::string_view text);

// Whether text of unknown purpose is SQL that changes something, as against prose such as
// "delete from my list the old ones".
bool looks_like_sql_change(std::string_view text);

}  // namespace clawgate::shell
