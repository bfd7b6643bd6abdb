// The user's words in a session, and the tools that the operator listed for it.
#pragma once

#include <string>
#include <vector>

#include "store/caller.h"
#include "store/database.h"

namespace clawgate {

class SessionWords {
 public:
  struct Words {
    std::string text;
    // Globs.
    std::vector<std::string> tools;
  };

  explicit SessionWords(Database& database) : database_(database) {}

  // The operator's task, and with `trust_runtime` the latest messages after it.
  Words of(const Caller& caller, bool trust_runtime);
  // A message from the user, without what its host injected. A repeat is ignored.
  void add_message(const Caller& caller, const std::string& text);
  void list_tools(const std::string& session, const std::vector<std::string>& globs);

 private:
  void add(const std::string& session, const char* kind, const std::string& words);

  Database& database_;
};

}  // namespace clawgate
