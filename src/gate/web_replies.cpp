#include "gate/web_replies.h"

#include <algorithm>

#include "base/crypto.h"
#include "base/text.h"
#include "gate/sealing.h"
#include "gate/vouching.h"

namespace clawgate {
namespace {

HttpHeaders sealed_headers(GateState& state, const Caller& caller, HttpHeaders headers) {
  std::erase_if(headers.fields, [](const auto& field) { return !is_plain_text(field.value); });
  SessionVault vault(state.vault, caller, now());
  for (auto& [name, value] : headers.fields) {
    Json field = Json::object({{name, value}});
    seal_listing(field, *state.policy.get(), vault);
    value = field.members()[0].value.text();
  }
  vault.save();
  return headers;
}

}  // namespace

bool protects_web(const Policy& policy) {
  const std::string name = protected_name({.kind = Action::Kind::http});
  return std::ranges::any_of(policy.protect, [&](const ProtectRule& rule) {
    return (!rule.tools.empty() && rule.covers(name)) || !sink_arguments(rule, name).empty();
  });
}

Task<Json> seal_web_reply(GateState& state, const Request& request, const Target& target,
                          WebReply& reply) {
  std::string body = or_throw(co_await reply.read_decoded());
  Json message;
  message.edit("result").edit("content").push(is_plain_text(body)
                                                  ? Json::object({{"type", "text"}, {"text", body}})
                                                  : Json::object({{"blob", to_base64(body)}}));
  if (reply.head().status < 400) co_await note_reply(state, request, target, message);
  Json details = co_await seal_reply(state, request, target, message);
  HttpHeaders headers = reply.head().headers;
  if (details["rewritten"].is_true()) {
    body = message["result"]["content"].items().at(0)["text"].text();
    // They would let a guess at the sealed text be checked.
    for (const char* name : {"ETag", "Content-MD5", "Content-Digest", "Digest"})
      headers.erase(name);
  }
  reply.replace(sealed_headers(state, request.caller, std::move(headers)), std::move(body));
  co_return details;
}

Task<Json> web_result(WebReply& reply) {
  std::string body = or_throw(co_await reply.read_part());
  HttpHeaders fields = reply.head().headers;
  fields.erase_hop_by_hop();
  Json headers = Json::object();
  for (const auto& [name, value] : fields.fields) {
    const std::string key = lowercase(name);
    headers.set(key, headers.has(key) ? headers[key].text() + ", " + value : value);
  }
  Json result = Json::object({{"status", reply.head().status}, {"headers", std::move(headers)}});
  co_return is_plain_text(body) ? result.set("body", std::move(body))
                                : result.set("body_base64", to_base64(body));
}

}  // namespace clawgate
