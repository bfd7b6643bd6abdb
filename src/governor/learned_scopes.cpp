#include "governor/learned_scopes.h"

#include "base/crypto.h"

namespace clawgate {
namespace {

constexpr int kLearnedScopesVersion = 1;

}  // namespace

Result<LearnedScopes> LearnedScopes::parse(std::string text) {
  const auto json = Json::parse(std::move(text), Json::Syntax::settings);
  if (!json) return fail(json.error());
  if ((*json)["version"].integer() != kLearnedScopesVersion)
    return fail("it is not a model of version {}", kLearnedScopesVersion);
  const Json& scopes = (*json)["scopes"];
  if ((*json)["sha256"].text() != sha256_hex(scopes.canonical()))
    return fail("it does not match its checksum");
  LearnedScopes learned;
  for (const Json& scope : scopes.items()) {
    const auto trust = static_cast<int>(scope["trust"].integer().value_or(0));
    ToolChoices& tools = learned.choices[{scope["type"].text(), trust}];
    for (const auto& [tool, exposed] : scope["tools"].members()) tools[tool] = exposed.is_true();
  }
  return learned;
}

std::string LearnedScopes::text() const {
  Json scopes = Json::array();
  for (const auto& [state, tools] : choices) {
    Json::Object exposed;
    for (const auto& [tool, is_exposed] : tools) exposed.push_back({tool, is_exposed});
    scopes.push(Json::object({{"type", state.kind},
                              {"trust", state.trust},
                              {"tools", Json::object(std::move(exposed))}}));
  }
  return Json::object({{"version", kLearnedScopesVersion},
                       {"sha256", sha256_hex(scopes.canonical())},
                       {"scopes", scopes}})
             .pretty() +
         "\n";
}

TaskDescriptor LearnedScopes::applied_to(TaskDescriptor task) const {
  task.learned.clear();
  for (const std::string& kind : task.type.kinds) {
    if (const auto found = choices.find({kind, task.trust}); found != choices.end())
      task.learned[kind] = found->second;
  }
  return task;
}

}  // namespace clawgate
