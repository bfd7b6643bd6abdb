// Where an MCP reply, notification or request carries data, as opposed to the protocol's own words.
// An HTTP response is a reply whose result has `status`, `headers` and `body` or `body_base64`.
#pragma once

#include <functional>
#include <string>

#include "base/json.h"

namespace clawgate {

struct MessagePart {
  enum class Kind {
    // A content block's text, or a message of progress or of an error.
    text,
    // Structured content, or the data of an error or a log line.
    data,
    // Base64: a picture, a sound or a file.
    blob,
    // What describes the rest, such as a link's name or `_meta`.
    description,
    // What the client needs in order to go on, such as a URI or a form's schema.
    reference
  };

  Kind kind;
  // The object that it is a member of.
  Json& holder;
  std::string key;

  Json& value() const { return holder.edit(key); }
};

// A member that is not known counts as a description, so nothing is passed over.
void for_each_part(Json& message, const std::function<void(const MessagePart&)>& visit);

// Puts text in the place of a blob, in the form that its block allows.
void replace_blob(const MessagePart& blob, std::string text);

// A result of the same kind as `result` that holds nothing but `content`.
Json result_holding_only(const Json& result, const Json& content);

}  // namespace clawgate
