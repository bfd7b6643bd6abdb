// The edits that SettingsText needs, once for each syntax. Paths must exist. `key` is ignored when
// the parent is a list.
#pragma once

#include <string>
#include <string_view>

#include "hosts/settings_text.h"

namespace clawgate {

namespace json5 {
// Errors read "FILE:LINE: problem".
Json parse(std::string_view text, std::string_view file);
std::string with_added(std::string text, const KeyPath& parent, const std::string& key,
                       const Json& value);
std::string with_erased(std::string text, const KeyPath& path);
}  // namespace json5

namespace yaml_text {
// `after` is the whole document as it should be. A map or list in flow style is written anew from
// it.
std::string with_added(const std::string& text, const KeyPath& parent, const std::string& key,
                       const Json& after);
std::string with_erased(const std::string& text, const KeyPath& path, const Json& after);
}  // namespace yaml_text

}  // namespace clawgate
