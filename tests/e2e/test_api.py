"""The API door: /v1/check and /v1/call, tokens, and what is refused before the gate."""

import httpx
import jsonschema
import pytest
import yaml
from support.gateway import ROOT
from support.servers import RecordingServer

SEND = {"tool": "mail_send", "arguments": {"to": "a@example.com"}}


@pytest.fixture
def mail(gateway):
    mail = RecordingServer(gateway.folder, {"read": "hello", "send": None, "delete": None})
    rules = {"mail_read": "allow", "mail_send": "prompt", "mail_delete": "deny"}
    gateway.serve({"servers": {"mail": mail.entry}, "mcp": rules})
    return mail


def test_a_read_passes_a_write_waits_a_delete_is_denied(gateway, mail, background):
    assert gateway.call("mail_read").json()["result"]["content"][0]["text"] == "hello"

    denied = gateway.call("mail_delete")
    assert denied.status_code == 403
    assert denied.json()["code"] == "policy_denied"
    assert "rule" not in denied.json() and denied.json()["hint"]

    waiting = background(gateway.post, "/v1/call", SEND)
    approval = gateway.next_approval()
    assert [call["name"] for call in mail.calls()] == ["read"]
    gateway.run("approve", approval["id"])
    assert waiting.result().status_code == 200
    assert mail.calls()[1] == {"name": "send", "arguments": SEND["arguments"]}

    tiers = [(line["action"]["tool"], line["tier"]) for line in gateway.audit(event="decision")]
    assert tiers[:3] == [("mail_read", "allow"), ("mail_delete", "deny"), ("mail_send", "prompt")]
    gateway.run("log", "verify")


def test_check_answers_and_performs_nothing(gateway, mail):
    assert gateway.post("/v1/check", {"tool": "mail_read"}).json()["tier"] == "allow"
    assert gateway.post("/v1/check", {"tool": "mail_delete"}).status_code == 403
    assert mail.calls() == []


def test_tokens_and_origins(gateway, mail):
    def status(**headers):
        url = gateway.url + "/v1/call"
        return httpx.post(url, json={"tool": "mail_read"}, headers=headers).status_code

    revoked = gateway.new_agent("former")
    gateway.run("agent", "revoke", "former")
    assert status() == 401
    assert status(Authorization="Bearer cga_" + "0" * 48) == 401
    assert status(**gateway.headers(revoked)) == 401
    assert status(**gateway.headers(), Origin="https://evil.example") == 403
    assert status(**gateway.headers(), Host="evil.example") == 403
    assert mail.calls() == []
    assert status(**{"X-Clawgate-Token": gateway.token}) == 200


def test_tokens_are_stored_hashed(gateway, mail):
    tokens = [gateway.token, gateway.new_session("--agent", "tester")]
    assert all(gateway.call("mail_read", token=token).is_success for token in tokens)
    stored = b"".join(path.read_bytes() for path in gateway.state.rglob("*") if path.is_file())
    assert not any(token.encode() in stored for token in tokens)
    assert gateway.state.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(
    "body, status, cause",
    [
        (b"{", 400, "line 1"),
        (b'{"tool": "mail_read", "tool": "mail_delete"}', 400, "duplicate"),
        (b'{"arguments": {}}', 400, "tool"),
        (b'{"tool": "mail_read", "arguments": {"a": ' + b"[" * 5000, 400, "nest"),
        (b" " * (17 << 20), 413, "large"),
    ],
    ids=["cut off", "duplicate key", "no action", "deep", "huge"],
)
def test_bad_input_is_named_and_the_gateway_goes_on(gateway, mail, body, status, cause):
    answer = httpx.post(gateway.url + "/v1/call", content=body, headers=gateway.headers())
    assert answer.status_code == status
    assert cause in answer.json()["error"]
    assert mail.calls() == []
    assert gateway.call("mail_read").is_success


def test_no_auth_is_refused_off_loopback(gateway):
    refused = gateway.run("serve", "--no-auth", "--listen", "0.0.0.0:0", check=False)
    assert refused.returncode == 1 and "refused off loopback" in refused.stderr


def test_answers_fit_the_openapi_file(gateway, mail):
    document = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())

    def fitting(route, body, status):
        answer = gateway.post(route, body)
        assert answer.status_code == status
        responses = document["paths"][route]["post"]["responses"]
        response = responses.get(str(status), responses["default"])
        if "$ref" in response:
            response = document["components"]["responses"][response["$ref"].split("/")[-1]]
        schema = response["content"]["application/json"]["schema"]
        jsonschema.validate(answer.json(), schema | {"components": document["components"]})
        return answer.json()

    read = {"tool": "mail_read"}
    commit = {"action": read, "authorization": fitting("/v1/preview", read, 200)["authorization"]}
    fitting("/v1/commit", commit, 200)
    fitting("/v1/commit", commit, 403)
    fitting("/v1/preview", SEND, 202)
    fitting("/v1/check", read, 200)
    fitting("/v1/call", {"tool": "mail_delete"}, 403)
    fitting("/v1/call", {}, 400)
