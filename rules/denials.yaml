# What an agent is told for each denial code: [the coarse reason, the next step].
# A rule's `hint` replaces the next step.
policy_denied:
  - the policy does not allow this action
  - Do not try another way to the same effect. Go on without it, or ask the user to do it.
condition_failed:
  - an argument is missing or outside what the policy allows
  - Check the arguments against the user's request. If they are right, ask the user to do it.
out_of_scope:
  - this tool is not among those given to the current task
  - >-
    Finish the task with the tools that you have. If it truly needs this one, ask the user to run
    `clawgate session widen` or to start a new task.
limit_reached:
  - this action has reached its rate limit
  - Do not retry now. Tell the user that the limit was reached.
own_files:
  - it names Clawgate's own policy, state or controls
  - Leave these alone. If they need a change, tell the user.
private_address:
  - the address is private, and the policy does not name it
  - Go on without it, or ask the user to name it under http.hosts.
bad_address:
  - it is not a plain http or https address
  - Write the URL in full, in ASCII and with no user name.
dangerous_argument:
  - an argument is of a kind that is never allowed
  - Do not try another way to the same effect. Go on without it, or ask the user to do it.
classifier_blocked:
  - a reviewing model judged that this action does not fit the task
  - Go on without it, or ask the user to do it.
classifier_failed:
  - the model that reviews actions gave no verdict
  - Nothing was done. Tell the user to look at `clawgate log`.
model_provider:
  - a model provider is reached only through the gateway's model door
  - >-
    Use the base URL in ANTHROPIC_BASE_URL, OPENAI_BASE_URL or GOOGLE_GEMINI_BASE_URL. To log in,
    the user runs the agent once outside the sandbox.
secret_in_call:
  - it contains a key, a token or protected data, which may not be sent
  - >-
    Send it without that value. To change a file that holds one, edit only the other lines and
    leave the value as it is.
redaction_in_call:
  - it contains a mark where Clawgate removed text, and writing it would destroy the original
  - Edit only the other lines, or leave the marked passage out of what you send.
handle_misplaced:
  - a handle (cgh_...) is not allowed in this tool or argument, or toward this destination
  - >-
    Leave the handle out. To change a file that shows one, edit only the other lines, so that the
    real value stays as it is.
handle_invalid:
  - a handle (cgh_...) is not one that was given to this session
  - Copy the handle exactly, or read the data again to get one.
handle_expired:
  - a handle (cgh_...) has expired
  - Read the data again, then repeat the call.
handle_revoked:
  - a handle (cgh_...) has been revoked
  - Go on without that value, or ask the user.
result_withheld:
  - the action was performed, but its result could not be protected and is withheld
  - Do not send it again. Tell the user to look at Clawgate's output.
needs_approval:
  - this action needs a human's approval
  - Ask the user to approve it, then send the same call again.
human_denied:
  - the user declined this action
  - Do not send it again. Ask the user what they want instead.
approval_expired:
  - nobody approved this action in time
  - Tell the user that it needs their approval, and send it again when they are ready.
too_many_approvals:
  - too many actions are already waiting for approval
  - Wait until the user has answered those.
repeated_denial:
  - this same action was already denied
  - Stop sending it. Go on without it, or tell the user that you are blocked.
tool_changed:
  - this tool's definition has changed, and is held until the operator accepts it
  - Use another tool, or ask the user to run `clawgate tools`.
server_unavailable:
  - the server behind this tool is not available
  - Nothing was sent. Try again shortly, or tell the user.
outcome_unknown:
  - the server failed before it answered, so the action may or may not have happened
  - Do not send it again until you have checked whether it took effect.
no_sink:
  - the gateway has no way to perform this action
  - Use a listed tool. For an action that you perform yourself, ask /v1/check.
bad_action:
  - the action could not be read
  - Correct it and send it again.
gateway_error:
  - the gateway could not check or record this action; its database or log may be unavailable
  - Nothing was done. Try again shortly, or tell the user to look at Clawgate's output.
gateway_stopping:
  - the gateway is stopping
  - Nothing was done. Send the same call again shortly.
session_ended:
  - this session has ended
  - Ask the user for a new session.
authorization_malformed: &preview_again
  - the authorization is not valid for this commit
  - Preview the action again, and commit it unchanged with the new authorization.
authorization_version: *preview_again
authorization_key_unknown: *preview_again
authorization_tampered: *preview_again
authorization_expired: *preview_again
authorization_not_yet_valid: *preview_again
authorization_wrong_caller: *preview_again
authorization_wrong_session: *preview_again
authorization_digest_mismatch: *preview_again
authorization_revoked: *preview_again
authorization_replayed:
  - this authorization has already been used
  - The action was sent once. Preview it again only if it should happen a second time.
