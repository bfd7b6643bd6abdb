#include "vault/plain_values.h"

#include "base/text.h"
#include "scan/ascii.h"
#include "scan/handle_text.h"
#include "scan/json_edit.h"
#include "scan/redact.h"

namespace clawgate {
namespace {

// An agent writes a word such as "active" or a number such as 2024 without having seen it anywhere.
// Refusing that would hinder it, and would tell it that its guess was right.
bool is_commonplace(std::string_view value) {
  return value.size() < 6 || (value.size() < 12 && std::ranges::all_of(value, ascii::is_letter));
}

// An excerpt may have shown all of a short record.
bool may_have_been_released(const Sealed& sealed, const Policy& policy) {
  return is_record(sealed) && std::ranges::any_of(policy.protect, [&](const ProtectRule& rule) {
           return rule.summary && rule.summary->excerpt > 0 && sealed.rules.contains(rule.key);
         });
}

}  // namespace

std::optional<std::string> sealed_value_in(const Action& action, const Policy& policy,
                                           const SessionVault& vault) {
  if (vault.watches_nothing()) return std::nullopt;
  // What the user wrote, the agent knows by right.
  std::set<const Sealed*> known;
  for (const Echo& echo : vault.echoes(vault.caller().task)) known.insert(echo.source);
  std::optional<std::string> handle;
  Json content = action.to_json();
  content.erase("tool");
  for_each_scalar(content, [&](const JsonScalar& scalar) {
    for (const Echo& echo : vault.echoes(scalar.text)) {
      const Sealed* source = echo.source;
      if (source == nullptr || !echo.whole || known.contains(source) || source->agent_knows ||
          source->rules.empty())
        continue;
      if (!is_commonplace(source->value.expose()) && !may_have_been_released(*source, policy))
        handle = source->handle;
    }
  });
  return handle;
}

void redact_sealed_values(Json& value, const SessionVault& vault) {
  if (vault.watches_nothing()) return;
  edit_scalars(value, [&](const JsonScalar& scalar) -> std::optional<std::string> {
    std::vector<Echo> echoes = vault.echoes(scalar.text);
    const bool may_be_key = scalar.key.empty() && !value.is_string();
    if (echoes.empty() || (may_be_key && is_commonplace(scalar.text))) return std::nullopt;
    std::ranges::sort(echoes, comes_before);
    merge_overlaps(echoes);
    return spliced(scalar.text, echoes, [](const Echo&) { return redaction_mark("sealed_value"); });
  });
}

void redact_sealed_values(AuditEntry& entry, const SessionVault& vault) {
  if (vault.watches_nothing()) return;
  for (auto& [key, part] : entry.action.edit_members()) {
    if (key != "tool" && key != "method") redact_sealed_values(part, vault);
  }
  Json reason = entry.reason;
  redact_sealed_values(reason, vault);
  entry.reason = reason.text();
}

Json with_real_values(Json value, const std::string& agent, HandleStore& store) {
  edit_scalars(value, [&](const JsonScalar& scalar) -> std::optional<std::string> {
    const std::vector<TextSpan> handles = find_handles(scalar.text);
    if (handles.empty()) return std::nullopt;
    return spliced(scalar.text, handles, [&](TextSpan span) {
      const std::string handle(span.of(scalar.text));
      const auto sealed = store.find(handle);
      return sealed && sealed->agent == agent ? sealed->value.expose() : handle;
    });
  });
  return value;
}

}  // namespace clawgate
