#include "vault/field_cursor.h"

#include "base/text.h"

namespace clawgate {

FieldCursor::FieldCursor(const std::vector<FieldPath>& paths, Reach reach)
    : paths_(&paths), reach_(reach) {
  add_starts();
}

void FieldCursor::add_starts() {
  for (const FieldPath& path : *paths_) add({&path, 0});
}

void FieldCursor::add(Place place) {
  if (std::ranges::count(places_, place) != 0) return;
  places_.push_back(place);
  // Where a list was expected, one item may stand alone.
  if (reach_ == Reach::anywhere && place.step + 1 < place.path->size() &&
      (*place.path)[place.step] == "*") {
    add({place.path, place.step + 1});
  }
}

FieldCursor FieldCursor::after(const std::string& name) const {
  FieldCursor next = *this;
  next.places_.clear();
  for (const auto& [path, step] : places_) {
    if (step < path->size() && glob_matches((*path)[step], name)) next.add({path, step + 1});
  }
  if (reach_ == Reach::anywhere) next.add_starts();
  return next;
}

FieldCursor FieldCursor::at_child(const DocumentNode& parent, size_t index) const {
  if (parent.kind == DocumentNode::Kind::list) {
    FieldCursor next = after(std::to_string(index));
    for (const Place& place : places_) {
      const bool takes_item = place.step < place.path->size() && (*place.path)[place.step] == "*";
      if (!takes_item) next.add(place);
    }
    return next;
  }
  const std::string key = lowercase(parent.children[index].key);
  FieldCursor next = after(key);
  if (!key.contains('.')) return next;
  // A flattened record has "user.email" as one key.
  FieldCursor flat = *this;
  for (const std::string_view step : split(key, '.')) flat = flat.after(std::string(step));
  for (const Place& place : flat.places_) next.add(place);
  return next;
}

bool FieldCursor::arrived() const {
  return std::ranges::any_of(places_,
                             [](const Place& place) { return place.step == place.path->size(); });
}

bool is_result_wrapper(const DocumentNode& node) {
  return node.kind == DocumentNode::Kind::map && node.children.size() == 1 &&
         (node.children[0].key == "result" || node.children[0].key == "content");
}

}  // namespace clawgate
