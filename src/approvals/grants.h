// Standing approvals. A grant lifts only `prompt`, for one agent and one subject.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "approvals/approval.h"
#include "approvals/argument_pattern.h"
#include "policy/decision.h"
#include "store/caller.h"
#include "store/database.h"

namespace clawgate {

struct GrantTerm {
  // "session", "always", or a length of time such as "1h".
  static Result<GrantTerm> parse(std::string_view text);

  bool session_only = false;
  std::optional<Millis> duration;
  std::optional<ArgumentPattern> pattern;
};

struct Grant {
  std::string covers() const { return pattern ? pattern->narrowing(subject) : subject; }
  // Who may do what, and for how long.
  std::string describe() const;
  Json to_json() const;

  std::string id;
  std::string agent;
  std::string subject;
  // Empty for all of the agent's sessions.
  std::string session;
  std::optional<Millis> expires;
  std::optional<ArgumentPattern> pattern;
};

class Grants {
 public:
  explicit Grants(Database& database) : database_(database) {}

  Grant add(const Approval& approval, const GrantTerm& term);
  std::vector<Grant> list();
  bool revoke(const std::string& id);

  // The decision, made `allow` if it prompts and a grant covers it. A narrowed grant needs the
  // call's arguments.
  Decision lift(const Caller& caller, Decision decision, const Json& arguments = {});

 private:
  Database& database_;
};

}  // namespace clawgate
