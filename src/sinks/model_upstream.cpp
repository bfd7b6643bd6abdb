#include "sinks/model_upstream.h"

namespace clawgate {

Result<> address_to(const ModelUpstream& upstream, std::string_view target,
                    std::string_view key_header, HttpCall& call) {
  auto url = Url::parse(upstream.url.expose());
  if (!url) return fail(url.error());
  const size_t query_start = std::min(url->target.find('?'), url->target.size());
  const std::string own_query = url->target.substr(std::min(query_start + 1, url->target.size()));
  url->target.resize(query_start);
  if (url->target.ends_with('/')) url->target.pop_back();
  if (target.starts_with(upstream.path_in_url)) target.remove_prefix(upstream.path_in_url.size());
  url->target += target;
  if (!url->target.starts_with('/')) url->target.insert(0, "/");
  if (!own_query.empty()) url->target.append(target.contains('?') ? "&" : "?").append(own_query);
  call.url = std::move(*url);
  call.ca_file = upstream.ca_file;
  if (!upstream.key_header.empty()) key_header = upstream.key_header;
  if (!upstream.key.empty()) {
    call.headers.set(key_header,
                     (key_header == "Authorization" ? "Bearer " : "") + upstream.key.expose());
  }
  for (const auto& [name, value] : upstream.headers) call.headers.set(name, value.expose());
  // A reply is filtered as it arrives.
  call.headers.set("Accept-Encoding", "identity");
  return {};
}

}  // namespace clawgate
