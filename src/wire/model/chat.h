// The parts of OpenAI's Chat Completions that other formats have copied.
#pragma once

#include "wire/model/format.h"

namespace clawgate {

void read_chat_request(const Json& body, RequestContent& content);
void mend_chat_request(const Json& body, const RequestContent& content, JsonPatch& patch);
// Turns a `tool_choice` that demands removed tools into one that demands nothing.
void mend_tool_choice(const Json& choice, const RequestContent& content, JsonPatch& patch);
// Adds to a message's `content`, which is absent, a string or a list of parts.
void append_content(const Json& message, const std::string& text, JsonPatch& patch);
Json openai_error(int status, std::string_view message);

}  // namespace clawgate
