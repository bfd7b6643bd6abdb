// An action as vouching sees it, whichever door and host it came through.
#pragma once

#include <set>

#include "policy/facts.h"
#include "vouch/destinations.h"

namespace clawgate {

struct OpenedHandles {
  const std::map<std::string, Secret>* values = nullptr;
  // Those that a `protect` rule's `to` has already held to its list of destinations.
  std::set<std::string> bound;
};

struct VouchedCall {
  // `action` is as the agent wrote it.
  static VouchedCall of(const Policy& policy, const Action& action, const ToolOrigin& origin = {},
                        const OpenedHandles& handles = {});

  // The name that the policy's rules know, or a request's URL without its query.
  std::string name;
  std::string server;
  ToolName tool;
  Json arguments;
  std::vector<const ToolRule*> rules;
  std::vector<Destination> destinations;
  // For a web request.
  std::string method;
  bool reads = false;
  bool deletes = false;
  // A shell command, or a server's own request to the client. Neither is ever vouched for.
  bool is_opaque = false;
  // Its content, as opposed to its destinations, opens a handle that `to` does or does not bind.
  bool opens_bound_handle = false;
  bool opens_free_handle = false;
};

}  // namespace clawgate
