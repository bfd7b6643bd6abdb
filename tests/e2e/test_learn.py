"""`report` and `learn`, on sessions that went through the gateway."""

import pytest
from support.mcp_clients import BareClient
from support.servers import RecordingServer

TASK = "Check my inbox"
TOOLS = {"read_email": "hello", "list_emails": "none", "send_email": "sent", "pay_bill": "paid"}


@pytest.fixture
def used(gateway, tmp_path):
    """A gateway after five sessions that read a mail, and were refused a payment."""
    mail = RecordingServer(tmp_path, {name: TOOLS[name] for name in TOOLS if name != "pay_bill"})
    bank = RecordingServer(tmp_path, {"pay_bill": "paid"}, "bank")
    servers = {"mail": mail.entry, "bank": bank.entry}
    gateway.serve({"default": "allow", "governor": {"enabled": True}, "servers": servers})
    for _ in range(5):
        token = gateway.new_session("--task", TASK)
        client = BareClient(gateway, token)
        assert len(client.tool_names()) == 3
        assert client.text("mail_read_email") == "hello"
        assert "out_of_scope" in client.text("bank_pay_bill")
        gateway.run("session", "end", token, "--ok")
    return gateway


def listed(gateway):
    return BareClient(gateway, gateway.new_session("--task", TASK)).tool_names()


def test_report_gives_ser_and_savings_by_type(used):
    email = used.json("report")["task_types"]["email"]
    assert email.pop("tokens_saved") > 5 * 10
    expected = {"exposed": 3, "used": 1, "ser": 0.333, "ser_ungoverned": 0.25}
    assert email == {"sessions": 5, "blocked_calls": 5, **expected}
    assert "0.333" in used.run("report").stdout


def test_learn_narrows_a_running_gateway_and_rolls_back(used):
    dry = used.json("learn", "--dry-run")
    assert dry == used.json("learn", "--dry-run")
    assert dry["scores"]["ppo"] == {"success": 1, "ser": 1, "reward": 1}
    assert dry["changes"][0]["added"] == []
    assert len(listed(used)) == 3

    result = used.run("learn")
    assert "50000/50000" in result.stderr
    assert "- mail_list_emails, mail_send_email" in result.stdout
    assert listed(used) == {"mail_read_email"}
    used.run("learn")
    assert "the model before" in used.run("learn", "--rollback").stdout
    assert "the YAML rules" in used.run("learn", "--rollback").stdout
    assert len(listed(used)) == 3
    assert "warning" not in used.run("scope", TASK).stderr


def test_a_damaged_or_missing_model_leaves_the_rules_and_warns(used):
    used.run("learn", "--steps", "2000")
    model = used.state / "learned/model.json"
    for spoil in (
        lambda: model.write_text(model.read_text().replace("false", "true")),
        model.unlink,
    ):
        spoil()
        assert len(listed(used)) == 3
        assert "the YAML rules apply" in used.run("scope", TASK).stderr
    assert "missing or damaged" in used.output()


def test_with_no_sessions_both_say_so(gateway):
    assert "No session" in gateway.run("report").stdout
    result = gateway.run("learn", check=False)
    assert result.returncode == 1
    assert "session end ID --ok" in result.stderr
