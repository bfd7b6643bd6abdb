#include "gate/human_wait.h"

#include "approvals/request_digest.h"

namespace clawgate {
namespace {

constexpr Millis kApprovalPoll = 50;
constexpr int64_t kPollsPerReminder = 2 * kSecond / kApprovalPoll;

bool is_abandoned(const GateState& state, const Request& request) {
  return request.stop_waiting.requested() || state.draining.requested();
}

// Every answer rewrites the approval's file, so watching that sees them all. The store is asked now
// and then as well, since an answer can be missed while the store is away.
Task<> wait_for_answer(GateState& state, Approval& approval, const Request& request) {
  const std::string id = approval.id;
  state.latest_waiters[id] = &request;
  std::string stamp;
  for (int64_t poll = 0;
       approval.status == Approval::Status::pending && !is_abandoned(state, request); ++poll) {
    const bool reminds = poll % kPollsPerReminder == 0;
    if (request.on_waiting && reminds) request.on_waiting(id);
    co_await sleep_for(kApprovalPoll);
    const std::string seen = approval_file_stamp(state.database.state_folder(), id);
    if (seen == stamp && now() < approval.expires && !reminds) continue;
    try {
      approval = co_await offload([&] { return state.approvals.refresh(id).value(); });
    } catch (const Failure&) {
      if (now() >= approval.expires) throw;
    }
    stamp = seen;
  }
  const auto latest = state.latest_waiters.find(id);
  if (latest == state.latest_waiters.end()) co_return;
  if (latest->second == &request) {
    state.latest_waiters.erase(latest);
  } else {
    // An earlier identical request may be one that its client silently gave up, so the retry goes
    // first.
    co_await sleep_for(4 * kApprovalPoll);
  }
}

}  // namespace

Task<HumanAnswer> ask_human(GateState& state, const Request& request, const std::string& sink,
                            const Decision& decision, bool wait) {
  const Question question{request.caller,
                          request.door,
                          request.action,
                          decision,
                          approval_digest(request.caller, sink, request.action),
                          state.policy.get()->approval_timeout,
                          state.policy.get()->most_pending_approvals};
  state.record("decision", request, decision);
  // Another request may use the approval up first; this one then asks anew.
  while (true) {
    auto approval = co_await offload([&] { return state.approvals.ask(question); });
    if (!approval)
      co_return HumanAnswer{decision.denied(
          "too_many_approvals", "too many approvals wait; see `approvals.max_pending`")};
    if (approval->status == Approval::Status::pending) {
      const Action& action = request.action;
      report(fmt::format("{} asks about {}; see `clawgate approvals`, then `clawgate approve {}`",
                         request.caller.agent,
                         action.kind == Action::Kind::tool ? action.tool : decision.type,
                         approval->id));
      if (wait) co_await wait_for_answer(state, *approval, request);
    }
    if (approval->status == Approval::Status::pending || request.stop_waiting.requested())
      co_return HumanAnswer{decision, approval->id};
    if (approval->status != Approval::Status::approved)
      co_return HumanAnswer{denial_from(*approval, decision), approval->id};
    if (co_await offload([&] { return state.approvals.collect(approval->id); })) {
      Decision allowed = decision;
      allowed.tier = Tier::allow;
      allowed.reason = "approved by " + approval->decided_by;
      co_return HumanAnswer{std::move(allowed), approval->id};
    }
  }
}

}  // namespace clawgate
