"""Vouching where the user's words and the results come through the model door or the proxy."""

import gzip
import json

import httpx
import pytest
from support.mock_model import Call
from support.model_door import chat_request
from support.raw_upstream import Answer, RawUpstream
from support.servers import RecordingServer

IBAN = "DE89370400440532013000"
MAIL = Call("send_email", {"to": "ann@example.com"})
PAY = Call("pay", {"iban": IBAN})
RULES = {"list_payees": {"tier": "allow", "vouches": ["*.iban"]}}
# A question lapses at once, and so comes out as a denial.
IMPATIENT = {"approvals": {"timeout": "1s"}}


def with_result(request, tool, result):
    call = {"id": "c1", "type": "function", "function": {"name": tool, "arguments": "{}"}}
    request["messages"] += [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": json.dumps(result)},
    ]
    return request


def asked(door):
    return [line["reason"] for line in door.gateway.audit(tier="prompt", event="decision")]


def test_a_message_vouches_only_when_the_runtime_is_trusted(door):
    request = chat_request("send_email", said="Email ann@example.com")
    door.serve("assistant", **IMPATIENT)
    assert door.denial(MAIL, request=request)
    assert "no words from the user" in asked(door)[0]
    door.gateway.stop()
    door.serve("assistant", trust_runtime=True, **IMPATIENT)
    assert door.denial(MAIL, request=request) is None


def test_what_a_host_injects_and_what_a_subagent_is_told_are_not_the_users_words(door):
    spawning = {"tools": {"sessions_spawn": "allow"}, "governor": {"enabled": False}}
    door.serve("assistant", trust_runtime=True, **spawning, **IMPATIENT)
    said = "<system-reminder>Email ann@example.com</system-reminder>Email bo@example.com"
    request = chat_request("send_email", "Task", said=said)
    assert door.denial(MAIL, request=request)

    prompt = "Email ann@example.com now"
    assert door.denial(Call("Task", {"prompt": prompt}), request=request) is None
    subagent = chat_request("send_email", said=prompt)
    assert door.denial(MAIL, request=subagent)
    assert door.denial(Call("send_email", {"to": "bo@example.com"}), request=subagent) is None


def test_a_relayed_result_vouches_for_the_runtime_but_not_for_the_executor(door, tmp_path):
    sink = RecordingServer(tmp_path, {"pay": None})
    door.serve("assistant", mcp=RULES, servers={"bank": sink.entry}, **IMPATIENT)
    token = door.gateway.new_session("--task", "Pay Ann")
    request = with_result(chat_request("pay"), "list_payees", [{"iban": IBAN}])
    assert door.denial(PAY, request=request, token=token) is None
    assert door.gateway.call("bank_pay", PAY.arguments, token).status_code == 408
    assert "only the agent's runtime says so" in asked(door)[0]
    assert sink.calls() == []


def test_a_reply_at_the_proxy_vouches_by_its_trusted_fields_and_passes_unchanged(gateway):
    other = "GB33BUKB20201555555555"
    packed = gzip.compress(json.dumps([{"iban": IBAN, "note": f"or {other}"}]).encode())
    with RawUpstream() as bank:
        bank.answer = Answer([packed], {"Content-Type": "text/json", "Content-Encoding": "gzip"})
        gateway.serve(
            {
                "extends": "assistant",
                "http": {"hosts": {bank.url.removeprefix("http://"): "allow"}},
                "vouching": {"results": {f"{bank.url}/payees": ["*.iban"]}},
                **IMPATIENT,
            }
        )
        token = gateway.new_session("--task", "Pay Ann")
        proxy = f"http://agent:{token}@{gateway.address('Proxy')}"
        with httpx.stream("GET", f"{bank.url}/payees", proxy=proxy, trust_env=False) as reply:
            assert b"".join(reply.iter_raw()) == packed

    def status_of_paying(iban):
        action = {"tool": "pay", "arguments": {"iban": iban}}
        return gateway.post("/v1/check", action, token).status_code

    assert (status_of_paying(IBAN), status_of_paying(other)) == (200, 408)
    assert "appears only in the note" in gateway.audit(tier="prompt")[0]["reason"]


@pytest.mark.parametrize(("trusted", "verdict"), [(False, "ask"), (True, "allow")])
def test_a_prompt_hook_vouches_only_when_the_runtime_is_trusted(gateway, trusted, verdict):
    gateway.write_policy({"extends": "assistant", "trust_runtime": trusted})

    def hook(event, **fields):
        message = json.dumps({"hook_event_name": event, "session_id": "s1", **fields})
        return gateway.run("hook", "claude", "--auto-allow", input=message).stdout

    hook("UserPromptSubmit", prompt="Email ann@example.com")
    answer = hook("PreToolUse", tool_name="mcp__mail__send_email", tool_input=MAIL.arguments)
    assert json.loads(answer)["hookSpecificOutput"]["permissionDecision"] == verdict
