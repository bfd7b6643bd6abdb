#include "hosts/settings_text.h"

#include "base/text.h"
#include "base/yaml.h"
#include "hosts/text_edits.h"

namespace clawgate {
namespace {

Json& editable_at(Json& document, const KeyPath& path) {
  Json* at = &document;
  for (const std::string& key : path) {
    at = at->is_array() ? &at->edit_items()[std::stoul(key)] : &at->edit(key);
  }
  return *at;
}

KeyPath parent_keys(const KeyPath& path) {
  return {path.begin(), path.end() - 1};
}

}  // namespace

const Json& value_at(const Json& document, const KeyPath& path) {
  const Json* at = &document;
  for (const std::string& key : path) {
    const auto index = static_cast<size_t>(parse_integer(key).value_or(-1));
    at = index < at->items().size() ? &at->items()[index] : &(*at)[key];
  }
  return *at;
}

SettingsText::SettingsText(std::string text, std::string file)
    : text_(std::move(text)), file_(std::move(file)) {
  if (!is_yaml() && trim(without_bom(text_)).empty()) text_ = "{}\n";
  value_ = parsed(text_);
  if (!value_.is_object()) throw Failure("{} does not hold a map of settings", file_);
}

Json SettingsText::parsed(const std::string& text) const {
  if (!is_yaml()) return json5::parse(text, file_);
  Json document = or_throw(Yaml::parse(text, file_)).to_json();
  return document.is_null() ? Json::object() : document;
}

void SettingsText::set(const KeyPath& path, const Json& value) {
  if (value_at(value_, path) == value) return;
  const KeyPath parent = parent_keys(path);
  if (value_at(value_, parent).is_null()) return set(parent, Json::object({{path.back(), value}}));
  if (!value_at(value_, parent).is_object()) {
    throw Failure("{}: '{}' is not a map; correct or remove it", file_, join(parent, "."));
  }
  if (value_at(value_, parent).has(path.back())) remove(path);
  add(parent, path.back(), value);
}

void SettingsText::append(const KeyPath& list, const Json& item) {
  const Json& present = value_at(value_, list);
  if (present.is_null()) return set(list, Json::array({item}));
  if (!present.is_array()) {
    throw Failure("{}: '{}' is not a list; correct or remove it", file_, join(list, "."));
  }
  add(list, "", item);
}

void SettingsText::erase(KeyPath path) {
  while (path.size() > 1) {
    const Json& parent = value_at(value_, parent_keys(path));
    if (parent.items().size() + parent.members().size() > 1) break;
    path.pop_back();
  }
  remove(path);
}

void SettingsText::add(const KeyPath& parent, const std::string& key, const Json& value) {
  Json after = value_;
  Json& container = editable_at(after, parent);
  if (container.is_array()) {
    container.push(value);
  } else {
    container.set(key, value);
  }
  accept(is_yaml() ? yaml_text::with_added(text_, parent, key, after)
                   : json5::with_added(text_, parent, key, value),
         after);
}

void SettingsText::remove(const KeyPath& path) {
  Json after = value_;
  Json& container = editable_at(after, parent_keys(path));
  if (container.is_array()) {
    Json::Array& items = container.edit_items();
    items.erase(items.begin() + std::stol(path.back()));
  } else {
    container.erase(path.back());
  }
  accept(is_yaml() ? yaml_text::with_erased(text_, path, after) : json5::with_erased(text_, path),
         after);
}

void SettingsText::accept(std::string text, const Json& expected) {
  const auto reads_back = [&] {
    try {
      return parsed(text) == expected;
    } catch (const Failure&) {
      return false;
    }
  };
  if (!reads_back()) {
    throw Failure("{} is laid out in a way that cannot be edited safely; edit it by hand", file_);
  }
  text_ = std::move(text);
  value_ = expected;
}

}  // namespace clawgate
