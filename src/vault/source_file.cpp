#include "vault/source_file.h"

#include "base/text.h"
#include "vouch/destinations.h"
#include "vouch/field_paths.h"

namespace clawgate {

std::string file_mark(const Action& action, const std::string& server, VaultKey& key) {
  std::vector<Destination> found = find_destinations(action.arguments, {});
  std::erase_if(found, [](const Destination& to) { return to.kind == Destination::Kind::link; });
  if (found.size() != 1) return "";
  const std::string argument = lowercase(last_key(found[0].argument));
  if (!argument.ends_with("path") && !argument.starts_with("file")) return "";
  return "file " + key.fingerprint(Json::strings({server, found[0].value}).dump());
}

}  // namespace clawgate
