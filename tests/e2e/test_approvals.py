"""Calls that wait for a human, and grants."""

import json

import httpx
import pytest
from support.gateway import eventually
from support.mcp_clients import BareClient
from support.servers import RecordingServer

ADA, BOB = {"to": "ada@example.com"}, {"to": "bob@example.com"}


@pytest.fixture
def mail(gateway):
    mail = RecordingServer(gateway.folder, {"send": "sent", "archive": "archived"})
    mail.policy = {"default": "prompt", "servers": {"mail": mail.entry}}
    gateway.serve(mail.policy)
    return mail


def preview(gateway, tool="mail_send", arguments=ADA, token=None):
    return gateway.post("/v1/preview", {"tool": tool, "arguments": arguments}, token)


def test_a_denial_reaches_the_agent_with_its_note(gateway, mail, background):
    waiting = background(BareClient(gateway).text, "mail_send", ADA)
    gateway.run("deny", gateway.next_approval()["id"], "--note", "Ask me tomorrow")
    assert "human_denied" in waiting.result() and "Ask me tomorrow" in waiting.result()
    assert mail.calls() == []


@pytest.mark.parametrize(
    "status, saved_as, recipient, sent",
    [
        ("approved", "{}", "ada@", 1),
        ("Approved", "\ufeff{}\r\n\r\n", "ada@", 1),
        ("denied", "{}", "ada@", 0),
        ("approved", "{}", "eve@", 0),
    ],
)
def test_an_edit_of_the_file_decides_but_cannot_change_the_action(
    gateway, mail, background, status, saved_as, recipient, sent
):
    waiting = background(gateway.call, "mail_send", ADA)
    file = gateway.state / "approvals" / (gateway.next_approval()["id"] + ".json")
    edited = file.read_text().replace('"pending"', f'"{status}"').replace("ada@", recipient)
    file.write_text(saved_as.format(edited))
    assert waiting.result().json().get("code") == (None if sent else "human_denied")
    assert [call["arguments"] for call in mail.calls()] == [ADA] * sent


def test_an_unanswered_request_expires(gateway, mail):
    gateway.reload(mail.policy | {"approvals": {"timeout": "1s"}})
    answer = gateway.call("mail_send", ADA)
    assert (answer.status_code, answer.json()["code"]) == (408, "approval_expired")
    (file,) = (gateway.state / "approvals").glob("*.json")
    assert json.loads(file.read_text())["status"] == "expired"
    assert "expired" in gateway.run("approve", file.stem, check=False).stderr
    assert mail.calls() == []


def test_an_approval_outlives_its_client_and_a_crash_and_runs_once(gateway, mail, background):
    with pytest.raises(httpx.TimeoutException):
        body = {"tool": "mail_send", "arguments": ADA}
        httpx.post(gateway.url + "/v1/call", json=body, headers=gateway.headers(), timeout=1)
    approval = gateway.next_approval()
    gateway.crash()
    gateway.run("approve", approval["id"])
    gateway.serve()
    assert mail.calls() == []

    assert preview(gateway, arguments=BOB).status_code == 202
    assert BareClient(gateway).text("mail_send", ADA) == "sent"
    assert preview(gateway).status_code == 202
    assert [call["arguments"] for call in mail.calls()] == [ADA]


def test_one_approval_serves_one_of_two_identical_calls(gateway, mail, background):
    calls = [background(gateway.call, "mail_send", ADA) for _ in range(2)]
    eventually(lambda: len(gateway.audit(event="decision")) == 2, "both calls")
    first = gateway.next_approval()["id"]
    gateway.run("approve", first)
    gateway.run("deny", gateway.next_approval()["id"])
    assert sorted(call.result().status_code for call in calls) == [200, 403]
    assert len(mail.calls()) == 1


@pytest.mark.parametrize(
    "term, in_other_sessions", [("session", 202), ("1h", 200), ("always", 200)]
)
def test_a_grant_covers_what_it_says_until_revoked(gateway, mail, term, in_other_sessions):
    mine, other = (gateway.new_session("--agent", "tester") for _ in range(2))
    approval = preview(gateway, token=mine).json()["approval"]
    assert "mail_send" in gateway.run("approve", approval, "--for", term).stdout
    gateway.stop()
    gateway.serve()

    assert gateway.call("mail_send", ADA, mine).is_success
    again = ADA | {"subject": "Again"}
    assert gateway.call("mail_send", again, mine).is_success
    assert preview(gateway, arguments=again, token=other).status_code == in_other_sessions
    assert preview(gateway, "mail_archive", token=mine).status_code == 202
    assert preview(gateway, token=gateway.new_agent("stranger")).status_code == 202

    (grant,) = gateway.json("grants")
    gateway.run("grants", "revoke", grant["id"])
    assert preview(gateway, arguments=again, token=mine).status_code == 202


def test_a_grant_does_not_lift_a_denial(gateway, mail):
    gateway.run("approve", preview(gateway).json()["approval"], "--for", "always")
    gateway.reload(mail.policy | {"mcp": {"mail_send": "deny"}})
    assert gateway.call("mail_send", ADA).json()["code"] == "policy_denied"
    assert mail.calls() == []


def test_a_session_ended_during_the_wait_gets_nothing(gateway, mail, background):
    token = gateway.new_session()
    waiting = background(gateway.call, "mail_send", ADA, token)
    approval = gateway.next_approval()
    gateway.run("session", "revoke", token)
    gateway.run("approve", approval["id"], check=False)
    assert waiting.result().json()["code"] == "session_ended"
    assert mail.calls() == []
