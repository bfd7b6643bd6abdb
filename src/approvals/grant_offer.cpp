#include "approvals/grant_offer.h"

#include <algorithm>

#include "base/crypto.h"

namespace clawgate {
namespace {

constexpr size_t kApprovalsBeforeOffer = 3;
constexpr int kApprovalsLookedAt = 200;

struct EarlierRequest {
  Json arguments;
  std::string session;
  Millis created;
};

// Those that a human approved since last denying one of this kind, newest first.
std::vector<EarlierRequest> approved_before(Database& database, const Approval& approval) {
  std::vector<EarlierRequest> earlier;
  for (const Json& row :
       database.rows("SELECT action, session, status, created FROM approvals WHERE id IN "
                     "(SELECT id FROM approvals WHERE agent = ? ORDER BY created DESC LIMIT ?) "
                     "AND grant_subject = ? AND status IN ('approved', 'denied') "
                     "AND decided_by NOT LIKE 'grant:%' ORDER BY created DESC LIMIT 20",
                     {approval.agent, kApprovalsLookedAt, approval.grant_subject})) {
    if (row["status"].text() == "denied") break;
    earlier.push_back({or_throw(Json::parse(row["action"].text())).take("arguments"),
                       row["session"].text(), *row["created"].integer()});
  }
  return earlier;
}

}  // namespace

std::optional<GrantOffer> GrantOffer::for_approval(Database& database, const Approval& approval) {
  if (approval.grant_subject.empty()) return std::nullopt;
  std::vector<EarlierRequest> earlier = approved_before(database, approval);
  if (earlier.size() < kApprovalsBeforeOffer) return std::nullopt;
  GrantOffer offer{.covers = approval.grant_subject, .times_approved = earlier.size()};

  // The requests most like this one leave the fewest arguments free.
  const Json& arguments = approval.action["arguments"];
  std::ranges::sort(earlier, std::less(), [&](const EarlierRequest& request) {
    return std::pair(ArgumentPattern::common_to(arguments, {request.arguments}).varying.size(),
                     -request.created);
  });
  earlier.resize(kApprovalsBeforeOffer);
  if (arguments.is_object()) {
    std::vector<Json> others;
    others.reserve(earlier.size());
    for (const EarlierRequest& request : earlier) others.push_back(request.arguments);
    offer.term.pattern = ArgumentPattern::common_to(arguments, others);
    offer.covers = offer.term.pattern->narrowing(approval.grant_subject);
  }
  offer.term.session_only = std::ranges::all_of(
      earlier, [&](const EarlierRequest& request) { return request.session == approval.session; });
  const bool within_the_hour = std::ranges::all_of(earlier, [&](const EarlierRequest& request) {
    return request.created > approval.created - kHour;
  });
  if (!offer.term.session_only && within_the_hour) offer.term.duration = kHour;
  return offer;
}

std::string GrantOffer::choice() const {
  return "offer-" + sha256_hex(fmt::format("{}\n{}", term_text(), covers)).substr(0, 12);
}

std::string_view GrantOffer::term_text() const {
  return term.session_only ? "for this session" : term.duration ? "for an hour" : "always";
}

Json GrantOffer::to_json() const {
  return Json::object({{"choice", choice()},
                       {"covers", covers},
                       {"term", term_text()},
                       {"times_approved", times_approved}});
}

}  // namespace clawgate
