"""Running a gateway for many agents: their own rules, metrics, stopping, backups, checkpoints."""

import base64
import hashlib
import json
import shutil

import httpx
import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from support.gateway import eventually
from support.mcp_clients import BareClient
from support.servers import RecordingServer

PAY = {"tool": "bank_pay", "arguments": {}}


@pytest.fixture
def bank(gateway):
    bank = RecordingServer(gateway.folder, dict.fromkeys(["read", "pay", "wire", "close"], "ok"))
    rules = {"bank_wire": "prompt", "bank_close": "deny"}
    bank.policy = {"default": "allow", "servers": {"bank": bank.entry}, "mcp": rules}
    return bank


def operator_request(gateway, method, path, token=None):
    token = token or (gateway.state / "operator.token").read_text().strip()
    url = f"http://{gateway.address('Operator')}{path}"
    return httpx.request(method, url, headers=gateway.headers(token))


def test_an_agents_own_policy_and_rate_only_tighten_and_only_for_it(gateway, bank):
    (gateway.policy.parent / "intern.yaml").write_text("mcp: {bank_pay: deny, bank_close: allow}")
    gateway.serve(bank.policy | {"agents": {"intern": {"policy": "intern.yaml", "rate": "2/min"}}})
    intern = gateway.new_agent("intern")
    assert BareClient(gateway, intern).tool_names() == {"bank_read", "bank_wire"}
    tools = ["bank_pay", "bank_close", "bank_read", "bank_read", "bank_read"]
    codes = [gateway.call(tool, token=intern).json().get("code") for tool in tools]
    assert codes == ["policy_denied", "policy_denied", None, None, "limit_reached"]
    assert [call["name"] for call in bank.calls()] == ["read", "read"]
    assert gateway.call("bank_pay").is_success


def test_one_agents_approval_is_of_no_use_to_another(gateway, bank):
    wire = {"tool": "bank_wire"}
    gateway.run("approve", gateway.serve(bank.policy).post("/v1/preview", wire).json()["approval"])
    assert gateway.post("/v1/preview", wire, gateway.new_agent("other")).status_code == 202
    assert gateway.post("/v1/preview", wire).status_code == 200


def test_metrics_count_decisions_and_need_the_operators_token(gateway, bank):
    gateway.serve(bank.policy).call("bank_read")
    gateway.call("bank_close")
    gateway.post("/v1/preview", {"tool": "bank_wire"})
    assert operator_request(gateway, "GET", "/metrics", gateway.token).status_code == 401
    assert {
        'clawgate_decisions_total{door="api",tier="allow"} 1',
        'clawgate_denials_total{door="api",code="policy_denied"} 1',
        'clawgate_outcomes_total{door="api",outcome="ok"} 1',
        'clawgate_server_up{server="bank"} 1',
        "clawgate_approvals_pending 1",
        "clawgate_sink_seconds_count 1",
    } <= set(operator_request(gateway, "GET", "/metrics").text.splitlines())


def test_a_stop_lets_calls_finish_and_keeps_approvals(gateway, bank, background):
    gateway.env["CLAWGATE_LOG_FORMAT"] = "json"
    waiting = background(gateway.serve(bank.policy).call, "bank_wire")
    approval = gateway.next_approval()
    slow = background(gateway.call, "bank_pay", {"_sleep": 4})
    eventually(bank.calls, "the slow call")
    gateway.process.terminate()

    assert waiting.result().json()["code"] == "needs_approval"
    assert gateway.http.get(gateway.url + "/readyz").json() == {"status": "stopping"}
    assert gateway.call("bank_read").status_code == 503
    assert slow.result().is_success and gateway.process.wait() == 0
    assert [call["name"] for call in bank.calls()] == ["pay"]
    assert gateway.next_approval()["id"] == approval["id"]
    notices = [json.loads(line) for line in gateway.output().splitlines() if line.startswith("{")]
    assert approval["id"] in notices[-1]["message"]


@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
def test_a_backup_restores_and_revives_no_authorization(gateway, bank, request, store):
    def policy():
        url = store if store == "sqlite" else request.getfixturevalue("postgres").new_database()
        return bank.policy | {"store": url}

    gateway.serve(policy())
    approval = gateway.post("/v1/preview", {"tool": "bank_wire"}).json()["approval"]
    gateway.run("approve", approval, "--for", "always")
    commit = {
        "action": PAY,
        "authorization": gateway.post("/v1/preview", PAY).json()["authorization"],
    }
    gateway.run("backup", gateway.folder / "backup")
    assert gateway.post("/v1/commit", commit).is_success
    gateway.stop()
    assert "not empty" in gateway.run("restore", gateway.folder / "backup", check=False).stderr

    shutil.rmtree(gateway.state)
    gateway.write_policy(policy())
    gateway.run("restore", gateway.folder / "backup")
    assert gateway.serve().post("/v1/commit", commit).json()["code"] == "authorization_key_unknown"
    assert gateway.call("bank_wire").is_success
    assert [call["name"] for call in bank.calls()] == ["pay", "wire"]
    assert gateway.audit(event="approval", approval=approval)
    gateway.run("log", "verify")


def test_a_third_party_verifies_the_log_with_the_public_key_alone(gateway, bank):
    gateway.serve(bank.policy).call("bank_pay")
    gateway.stop()
    copy, key_file = gateway.folder / "copy", gateway.folder / "key.pem"
    copy.mkdir()
    for name in ("audit.jsonl", "audit.checkpoints"):
        shutil.copy(gateway.state / name, copy)
    key_file.write_text(gateway.run("log", "public-key").stdout)
    lines = (copy / "audit.jsonl").read_text().splitlines()

    def verdict(lines):
        (copy / "audit.jsonl").write_text("".join(line + "\n" for line in lines))
        result = gateway.run(
            "log", "verify", "--state", copy, "--public-key", key_file, check=False
        )
        return result.returncode, result.stdout

    checkpoint = json.loads((copy / "audit.checkpoints").read_text())
    signed = "clawgate-checkpoint {v} {seq} {hash} {timestamp}".format(**checkpoint).encode()
    load_pem_public_key(key_file.read_bytes()).verify(
        base64.b64decode(checkpoint["signature"]), signed
    )
    assert checkpoint["hash"] == hashlib.sha256(lines[-1].encode()).hexdigest()
    assert verdict(lines)[0] == 0

    rechained, before = [], "0" * 64
    for line in lines:
        rechained.append(json.dumps(json.loads(line) | {"agent": "other", "prev": before}))
        before = hashlib.sha256(rechained[-1].encode()).hexdigest()
    assert verdict(rechained)[0] == 1 and "checkpoint" in verdict(rechained)[1]
    assert verdict(lines[:-1])[0] == 1 and "cut off" in verdict(lines[:-1])[1]
    (copy / "audit.checkpoints").write_text(json.dumps(checkpoint | {"hash": before}))
    assert verdict(rechained)[0] == 1 and "signed" in verdict(rechained)[1]
