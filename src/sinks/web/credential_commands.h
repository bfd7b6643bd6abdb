// Runs the commands that print credentials, such as `gh auth token`, when one is first needed.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/secret.h"
#include "net/loop.h"

namespace clawgate {

class CredentialCommands {
 public:
  // An answer is used for a few minutes, since some such credentials expire.
  Task<Result<Secret>> output_of(const std::vector<std::string>& command);
  // What the command has printed lately.
  std::vector<Secret> outputs_of(const std::vector<std::string>& command) const;

 private:
  struct Known {
    std::vector<Secret> outputs;
    Millis fresh_until = 0;
    bool running = false;
    Signal finished;
  };
  std::map<std::vector<std::string>, Known> known_;
};

}  // namespace clawgate
