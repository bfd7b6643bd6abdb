#include "vouch/result_text.h"

#include <algorithm>

#include "base/text.h"
#include "base/yaml.h"
#include "scan/ascii.h"

namespace clawgate {
namespace {

constexpr size_t kLongestHeaderName = 32;
constexpr size_t kMostHeaders = 100;

std::optional<Json> json_lines(std::string_view text) {
  Json records = Json::array();
  for (const std::string_view line : split(text, '\n')) {
    if (trim(line).empty()) continue;
    auto record = Json::parse(std::string(line));
    if (!record || !record->is_object()) return std::nullopt;
    records.push(std::move(*record));
  }
  return records;
}

// Every scalar stays text, so that "007" and "1e5" keep their spelling.
Json yaml_texts(const Yaml& node) {
  if (node.kind == Yaml::Kind::scalar) return node.text;
  Json::Array items;
  Json::Object members;
  for (const Yaml& item : node.items) items.push_back(yaml_texts(item));
  for (const auto& [key, value] : node.entries) members.push_back({key, yaml_texts(value)});
  return members.empty() ? Json::array(std::move(items)) : Json::object(std::move(members));
}

bool is_header_name(std::string_view name) {
  return !name.empty() && name.size() <= kLongestHeaderName && ascii::is_letter(name[0]) &&
         std::ranges::all_of(name, [](char c) {
           return ascii::is_alphanumeric(c) || c == ' ' || c == '-' || c == '_';
         });
}

// From the first block that is anything else, all is the body: it could imitate any header.
std::optional<Json> header_blocks(std::string_view text) {
  Json blocks = Json::array();
  Json block = Json::object();
  size_t body = 0;
  for (const std::string_view line : split(text, '\n')) {
    const size_t colon = line.find(": ");
    const std::string_view name = line.substr(0, colon);
    if (trim(line).empty()) {
      if (!block.members().empty()) blocks.push(std::exchange(block, Json::object()));
      body = line.end() - text.begin();
    } else if (colon != std::string_view::npos && is_header_name(name) && !block.has(name) &&
               block.members().size() < kMostHeaders) {
      block.set(name, trim(line.substr(colon + 2)));
    } else {
      if (blocks.items().empty()) return std::nullopt;
      blocks.edit_items().back().set("Body text", text.substr(body));
      return blocks;
    }
  }
  return blocks.push(std::move(block));
}

}  // namespace

Json structure_of(std::string_view text) {
  text = trim(without_bom(text));
  if (auto json = Json::parse(std::string(text))) return std::move(*json);
  if (auto lines = text.starts_with('{') ? json_lines(text) : std::nullopt)
    return std::move(*lines);
  const auto yaml = Yaml::parse(text, "result");
  if (yaml && (!yaml->items.empty() || !yaml->entries.empty())) return yaml_texts(*yaml);
  return header_blocks(text).value_or(Json(text));
}

}  // namespace clawgate
