// The gate's steps that involve vouching. All but the first do nothing under a policy with no use
// for them.
#pragma once

#include "gate/judgement.h"

namespace clawgate {

// Lifts a `vouched` call that the session backs up, and asks about a sealed value or a fetch that
// goes where nothing vouches for.
Decision with_vouching(GateState& state, const Request& request, const Target& target,
                       Decision decision);

// From here on the call's destinations are vouched for in this session.
Task<> note_approval(GateState& state, const Request& request, const Target& target);
// From here on the call's values are echoes when a result holds them.
Task<> note_write(GateState& state, const Request& request, const Target& target, bool was_vouched);
// `reply` is shaped as in MCP, and not yet sealed.
Task<> note_reply(GateState& state, const Request& request, const Target& target,
                  const Json& reply);
// The same for a web server's reply, which is left as it was. One that `streams` is held back only
// if it is short, or has fields that the policy trusts.
Task<> note_web_reply(GateState& state, const Request& request, const Target& target,
                      WebReply& reply, bool streams);

// A result that did not come back through the executor's reply.
struct SeenResult {
  Action call;
  std::vector<std::string> texts;
  // A result with an id that the session knows is ignored.
  std::string id;
  // The agent's runtime reports it; the gateway did not see it come.
  bool relayed = false;
};

Task<> note_results(GateState& state, const Caller& caller, std::vector<SeenResult> results);

}  // namespace clawgate
