#include "wire/json_patch.h"

namespace clawgate {

void JsonPatch::replace(const Json& value, const Json& with) {
  if (!value.source().empty()) edits_[value.source().data()].replacement = with;
}

void JsonPatch::remove(const Json& value) {
  if (!value.source().empty()) edits_[value.source().data()].removed = true;
}

void JsonPatch::set(const Json& object, std::string_view key, const Json& value) {
  if (const Json* member = object.find(key)) return replace(*member, value);
  if (object.is_object()) edits_[object.source().data()].last_members.set(key, value);
}

void JsonPatch::prepend(const Json& array, const Json& item) {
  if (array.is_array()) edits_[array.source().data()].first_items.push_back(item);
}

const JsonPatch::Edit* JsonPatch::edit_of(const Json& value) const {
  const auto found = edits_.find(value.source().data());
  return found == edits_.end() ? nullptr : &found->second;
}

bool JsonPatch::removes(const Json& value) const {
  const Edit* edit = edit_of(value);
  return edit != nullptr && edit->removed;
}

const Json& JsonPatch::current(const Json& value) const {
  const Edit* edit = edit_of(value);
  return edit != nullptr && edit->replacement ? *edit->replacement : value;
}

std::string JsonPatch::apply(const Json& root) const {
  std::string out;
  out.reserve(root.source().size());
  write(root, out);
  return out;
}

void JsonPatch::write(const Json& value, std::string& out) const {
  const std::string_view source = value.source();
  const auto next = edits_.lower_bound(source.data());
  const bool is_edited = next != edits_.end() && next->first < source.end();
  if (is_edited && next->first == source.data() && next->second.replacement) {
    out += next->second.replacement->dump();
  } else if (is_edited && (value.is_array() || value.is_object())) {
    write_container(value, out);
  } else {
    out += source;
  }
}

void JsonPatch::write_container(const Json& value, std::string& out) const {
  const char* at = value.source().data();
  out += *at++;
  const size_t empty_size = out.size();
  const auto separate = [&] { out += out.size() == empty_size ? "" : ","; };
  const auto write_child = [&](const Json& child) {
    // The comma, the white space and the key that come before the child.
    std::string_view lead(at, child.source().begin());
    const bool has_comma = at != value.source().data() + 1;
    at = child.source().end();
    if (removes(child)) return;
    if (!has_comma) separate();
    if (has_comma && out.size() == empty_size) lead.remove_prefix(lead.find(',') + 1);
    out += lead;
    write(child, out);
  };

  static const Edit kNone;
  const Edit& edit = edit_of(value) != nullptr ? *edit_of(value) : kNone;
  for (const Json& item : edit.first_items) {
    separate();
    out += item.dump();
  }
  for (const Json& item : value.items()) write_child(item);
  for (const auto& member : value.members()) write_child(member.value);
  for (const auto& [key, member] : edit.last_members.members()) {
    separate();
    out.append(Json(key).dump()).append(":").append(member.dump());
  }
  out.append(at, value.source().end());
}

}  // namespace clawgate
