"""What each release stored opens whole: the database, the log, the keys and the learned policy."""

import json
import shutil

import pytest
from support.gateway import ROOT
from support.mcp_clients import BareClient
from support.released import TASK, TOOLS, policy_with
from support.servers import RecordingServer

STORED = sorted((ROOT / "tests/released").glob("*/*.json"))


def test_there_is_a_fixture_for_each_store():
    assert {file.stem for file in STORED} == {"sqlite", "postgresql"}


@pytest.mark.parametrize("file", STORED, ids=lambda file: f"{file.parent.name}-{file.stem}")
def test_it_opens_whole(more_gateways, request, file):
    [gateway], facts = more_gateways(1), json.loads(file.read_text())
    mail = RecordingServer(gateway.folder, TOOLS)
    if file.stem == "sqlite":
        gateway.write_policy(policy_with(mail, "sqlite"))
        shutil.copytree(file.with_suffix(""), gateway.state)
    else:
        gateway.write_policy(policy_with(mail, request.getfixturevalue("postgres").new_database()))
        gateway.run("restore", file.with_suffix(""))
    assert len(gateway.audit()) >= facts["log_lines"]
    gateway.token = facts["agent_token"]
    gateway.serve()

    assert gateway.json("reveal", facts["handle"])["value"] == facts["value"]
    assert gateway.call("mail_send_email", {"subject": "covered by the grant"}).is_success
    learned = BareClient(gateway, gateway.new_session("--task", TASK)).tool_names()
    assert learned == {"mail_read_email"}
    # The signature is checked before the time. Restoring revokes the old signing key.
    refusal = gateway.post("/v1/commit", facts["commit"], facts["session_token"]).json()["code"]
    expected = ("expired", "not_yet_valid") if file.stem == "sqlite" else ("key_unknown",)
    assert refusal.removeprefix("authorization_") in expected
    gateway.stop()
    (gateway.folder / "key.pem").write_text(facts["public_key"])
    gateway.run("log", "verify", "--public-key", gateway.folder / "key.pem")
