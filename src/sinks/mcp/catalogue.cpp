#include "sinks/mcp/catalogue.h"

#include <algorithm>

#include "base/crypto.h"

namespace clawgate {
namespace {

constexpr size_t kMostListedItems = 100'000;
constexpr size_t kMostListPages = 10'000;

Task<Result<Json::Array>> fetch_pages(McpConnection& connection, const mcp::ListKind& kind) {
  Json::Array items;
  if (!connection.greeting()["capabilities"].has(kind.capability)) co_return items;
  std::set<std::string> seen;
  Json params = Json::object();
  for (size_t page = 0; page < kMostListPages && items.size() <= kMostListedItems; ++page) {
    auto reply =
        co_await connection.request({.method = std::string(kind.method), .params = params});
    if (!reply) co_return fail("{}", reply.error().message);
    if ((*reply)["error"]["code"].integer() == mcp::kMethodNotFound) co_return items;
    if (reply->has("error")) co_return fail("it answered {} with an error", kind.method);
    const Json& result = (*reply)["result"];
    for (const Json& item : result[kind.key].items()) {
      const std::string& identity = item[kind.identity].text();
      if (!identity.empty() && seen.insert(identity).second) items.push_back(item);
    }
    if (!result["nextCursor"].is_string() || result["nextCursor"] == params["cursor"])
      co_return items;
    params.set("cursor", result["nextCursor"]);
  }
  co_return fail("its {} does not end", kind.method);
}

}  // namespace

// A slash marks the names of rules for resources, prompts and sampling, so no tool may have one.
std::string McpCatalogue::exposed_name(std::string_view own_name) const {
  std::string name = server_.prefix + std::string(own_name);
  std::ranges::replace(name, '/', '_');
  return name;
}

const Json* McpCatalogue::find(mcp::ListIndex list, const std::string& name) const {
  const auto found = by_name_[list].find(name);
  return found == by_name_[list].end() ? nullptr : &lists_[list][found->second];
}

std::string McpCatalogue::instructions() const {
  return is_held(server_.name + "/instructions") ? "" : instructions_;
}

Task<Result<>> McpCatalogue::fetch(std::shared_ptr<McpConnection> connection, mcp::ListIndex list) {
  auto items = co_await fetch_pages(*connection, mcp::kLists[list]);
  if (!items) co_return fail(items.error());
  try {
    if (list == mcp::kTools) co_await pin(*items, connection->greeting()["instructions"].text());
  } catch (const Failure& failure) {
    co_return fail("its tools could not be pinned: {}", failure.what());
  }
  lists_[list].clear();
  by_name_[list].clear();
  for (Json& item : *items) {
    const std::string& identity = item[mcp::kLists[list].identity].text();
    const std::string name =
        list == mcp::kTools || list == mcp::kPrompts ? exposed_name(identity) : identity;
    if (by_name_[list].emplace(name, lists_[list].size()).second)
      lists_[list].push_back(std::move(item));
  }
  co_return Result<>();
}

Task<> McpCatalogue::pin(const Json::Array& tools, const std::string& instructions) {
  std::vector<ToolSighting> sightings{{server_.name + "/instructions", variant_, server_.name,
                                       Json::object({{"instructions", instructions}})}};
  std::string all_text = instructions;
  for (const Json& tool : tools) {
    all_text += tool.dump();
    // No model reads `_meta`, and some servers change it on every request.
    sightings.emplace_back(exposed_name(tool["name"].text()), variant_, server_.name, tool)
        .definition.erase("_meta");
  }
  const std::string hash = sha256(all_text);
  if (hash == pinned_hash_) co_return;
  const std::vector<std::string> changed =
      co_await offload([&] { return pins_.record(sightings); });

  std::map<std::string, ToolSighting> held;
  for (ToolSighting& sighting : sightings) {
    if (std::ranges::count(changed, sighting.tool) == 0) continue;
    if (!is_held(sighting.tool)) {
      const std::string text = fmt::format(
          "{} from the server {} differs from what was pinned, and is held; review it with "
          "`clawgate tools`",
          sighting.tool, server_.name);
      log_.append(AuditEntry::notice("tool_changed", text));
      report(text);
    }
    held.emplace(std::string(sighting.tool), std::move(sighting));
  }
  held_ = std::move(held);
  instructions_ = instructions;
  pinned_hash_ = hash;
}

bool McpCatalogue::release_accepted() {
  return std::erase_if(held_, [this](const auto& entry) { return pins_.is_pinned(entry.second); }) >
         0;
}

}  // namespace clawgate
