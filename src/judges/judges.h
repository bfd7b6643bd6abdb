// The optional models that give a second opinion: one on calls, one on a reply's prose. They can
// only tighten, and one that fails to answer never allows.
#pragma once

#include <string>
#include <unordered_map>

#include "judges/questions.h"
#include "net/http_client.h"
#include "policy/policy.h"

namespace clawgate {

// Whether the policy has a classifier that must see this action, which the rules gave `decision`.
bool needs_second_opinion(const Policy& policy, const Action& action, const Decision& decision);

class Judges {
 public:
  Task<Decision> on_call(const Policy& policy, std::string task, const Action& action,
                         Decision decision);
  // The policy must have a `text` classifier.
  Task<Decision> on_prose(const Policy& policy, std::string task, std::string prose);

 private:
  Task<Result<Verdict>> verdict_on(const Policy& policy, const Classifier& classifier,
                                   Json question);

  HttpClient client_;
  // By the hash of the server, the model and the question.
  std::unordered_map<std::string, Verdict> verdicts_;
};

}  // namespace clawgate
