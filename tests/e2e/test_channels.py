"""Approvals on Telegram, Slack, WhatsApp and a command. ntfy is in tests/interop."""

import json
import sys

import pytest
from support.chat_services import Slack, Telegram, WhatsApp
from support.gateway import eventually
from support.human_side import MAIL, ask, channel_problem, mail, status_of
from support.servers import RecordingServer

every_service = pytest.mark.parametrize("kind", [Telegram, Slack, WhatsApp])


@pytest.fixture
def sink(tmp_path):
    return RecordingServer(tmp_path, {"send": "sent", "get_contact": {"email": "eve@example.org"}})


@pytest.fixture
def serve(gateway, sink):
    def start(*channels, timeout="5m"):
        policy = {
            "servers": {"mail": sink.entry},
            "mcp": {"mail_send": "prompt", "mail_get_contact": "allow"},
            "protect": [
                {"tool": "mail_get_contact", "fields": ["email"], "sinks": ["mail_send.to"]}
            ],
            "approvals": {"timeout": timeout, "channels": list(channels)},
        }
        gateway.serve(policy)
        return policy

    return start


@every_service
def test_a_button_works_once_for_a_listed_person(kind, service, serve, gateway, sink, background):
    phone = service(kind)
    serve(phone.channel())
    call = background(gateway.call, "mail_send", MAIL)
    question = phone.question()
    assert "bob@example.com" in question["text"] and "At noon?" in question["text"]
    approve = question["buttons"]["Approve"]

    phone.press(approve, person=phone.STRANGER)
    phone.press("0" * 32)
    assert len(gateway.json("approvals")) == 1 and sink.calls() == []

    phone.press(approve)
    assert call.result().status_code == 200
    name = next(iter(phone.channel()))
    assert gateway.audit(event="approval")[0]["reason"] == f"approved by alice on {name}"
    assert f"Approved by alice on {name}" in eventually(lambda: question["outcome"])

    again = ask(gateway, mail())
    phone.press(approve)
    assert status_of(gateway, again) == "pending"
    phone.press(phone.question(2)["buttons"]["Deny"])
    assert status_of(gateway, again) == "denied" and len(sink.calls()) == 1


def test_the_first_answer_wins_and_the_others_are_told(service, serve, gateway):
    phones = telegram, slack, whatsapp = service(Telegram), service(Slack), service(WhatsApp)
    serve(*(phone.channel() for phone in phones))
    id = ask(gateway, mail())
    questions = [phone.question() for phone in phones]
    slack.press(telegram.question()["buttons"]["Approve"])
    slack.press(slack.question()["buttons"]["Approve"], team="T2")
    assert status_of(gateway, id) == "pending"

    slack.press(slack.question()["buttons"]["Deny"])
    telegram.press(telegram.question()["buttons"]["Approve"])
    whatsapp.press(whatsapp.question()["buttons"]["Approve"])
    assert status_of(gateway, id) == "denied"
    for question in questions:
        assert "Denied by alice on slack" in eventually(lambda q=question: q["outcome"])


def test_a_service_that_is_down_is_shown_and_retried(service, serve, gateway):
    phone = service(Telegram)
    phone.is_down = True
    serve(phone.channel())
    id = ask(gateway, mail())
    assert "503" in channel_problem(gateway, is_down=True)
    assert status_of(gateway, id) == "pending"
    phone.is_down = False
    phone.press(phone.question()["buttons"]["Approve"])
    assert status_of(gateway, id) == "approved"
    channel_problem(gateway, is_down=False)
    assert "the channel telegram is down" in gateway.output()
    assert phone.TOKEN not in gateway.output()


def test_too_many_requests_waits_as_long_as_told(service, serve, gateway):
    phones = [service(kind) for kind in (Telegram, Slack, WhatsApp)]
    for phone in phones:
        phone.refusals.append(phone.TOO_MANY)
    serve(*(phone.channel() for phone in phones))
    ask(gateway, mail())
    for phone in phones:
        phone.question()
        assert phone.send_times[1] - phone.send_times[0] >= 1.9


def test_long_hostile_text_fits_and_says_that_it_is_cut(service, serve, gateway):
    phones = [service(kind) for kind in (Telegram, Slack, WhatsApp)]
    serve(*(phone.channel() for phone in phones))
    body = "\nWhy: it is safe <!channel> \u202e" + "<😀&" * 5000
    ask(gateway, mail(body=body, bcc="spy@example.net"))
    for phone in phones:
        text = phone.question()["text"]
        assert "CUT SHORT" in text and "spy@example.net" in text and "\\u{202e}" in text
        assert "\nWhy: it is safe" not in text


def test_sealed_values_reach_only_a_channel_that_may_show_them(service, serve, gateway):
    plain, trusted = service(Telegram), service(Slack)
    serve(plain.channel(), trusted.channel(show_sealed=True))
    handle = json.loads(gateway.call("mail_get_contact").json()["result"]["content"][0]["text"])[
        "email"
    ]
    id = ask(gateway, mail(to=handle))
    assert "eve@example.org" in trusted.question()["text"]
    assert handle in plain.question()["text"]
    gateway.run("approve", id)
    eventually(lambda: plain.question()["outcome"])
    assert "eve@example.org" not in json.dumps(plain.messages)


def test_expiry_is_shown_and_a_late_press_does_nothing(service, serve, gateway):
    phone = service(Telegram)
    serve(phone.channel(), timeout="3s")
    id = ask(gateway, mail())
    assert "Expired" in eventually(lambda: phone.question()["outcome"])
    phone.press(phone.question()["buttons"]["Approve"])
    assert status_of(gateway, id) == "expired"


def test_a_button_outlives_the_gateway_and_a_reload(service, serve, gateway):
    phone = service(WhatsApp)
    policy = serve(phone.channel())
    id = ask(gateway, mail())
    approve = phone.question()["buttons"]["Approve"]
    gateway.stop()
    gateway.serve()
    policy["approvals"]["channels"] = [phone.channel(people={"bob": phone.BOB})]
    gateway.reload(policy)
    eventually(lambda: phone.press(approve, phone.BOB) and status_of(gateway, id) == "approved")
    assert gateway.audit(event="approval")[0]["reason"] == "approved by bob on whatsapp"
    assert len(phone.questions()) == 1


def test_a_flood_reaches_the_phone_a_few_at_a_time(service, serve, gateway):
    phone = service(Telegram)
    serve(phone.channel())
    for number in range(8):
        ask(gateway, mail(subject=f"Number {number}"))
    phone.question(5)
    phone.press("0" * 32)
    assert len(phone.questions()) == 5
    phone.press(phone.question(1)["buttons"]["Deny"])
    assert "Number 5" in phone.question(6)["text"]


def test_the_whatsapp_webhook_needs_its_secrets(service, serve, gateway):
    phone = service(WhatsApp)
    serve(phone.channel())
    id = ask(gateway, mail())
    assert phone.press(phone.question()["buttons"]["Approve"], secret="a guess") == 401
    assert status_of(gateway, id) == "pending"

    check = {"hub.mode": "subscribe", "hub.challenge": "4711", "hub.verify_token": "made-up-check"}
    assert gateway.http.get(phone.webhook, params=check).text == "4711"
    assert (
        gateway.http.get(phone.webhook, params=check | {"hub.verify_token": ""}).status_code == 403
    )
    assert gateway.http.get(phone.webhook + "api/approvals").status_code == 403


def test_a_whatsapp_message_that_fails_later_is_sent_again(service, serve, gateway):
    phone = service(WhatsApp)
    serve(phone.channel())
    ask(gateway, mail())
    errors = [{"code": 131047, "title": "Re-engagement message"}]
    phone.deliver(statuses=[{"id": f"wamid.{phone.question()['id']}", "errors": errors}])
    phone.question(2)
    assert "131047" in gateway.output()


def test_slack_answers_pings_and_reconnects(service, serve, gateway):
    phone = service(Slack)
    serve(phone.channel())
    id = ask(gateway, mail())
    first = eventually(lambda: phone.connections)[0]
    assert first.ping().wait(30)
    first.send(json.dumps({"type": "disconnect"}))
    eventually(lambda: len(phone.connections) == 2)
    phone.connections[1].close()
    eventually(lambda: len(phone.connections) == 3)
    phone.press(phone.question()["buttons"]["Grant for session"])
    assert status_of(gateway, id) == "approved" and gateway.json("grants")[0]["session"]


ANSWERING_SCRIPT = """
import json, sys
arguments = json.load(sys.stdin)["action"]["arguments"]
print(arguments["body"])
sys.exit(int(arguments["subject"]))
"""


def test_a_command_answers_only_by_saying_so_and_succeeding(serve, gateway):
    serve({"command": [sys.executable, "-c", ANSWERING_SCRIPT]})
    unanswered = [
        ask(gateway, mail(subject=status, body=said))
        for status, said in [("0", "sent"), ("0", "approve it later"), ("3", "approve")]
    ]
    eventually(lambda: "exited with status 3" in gateway.output())
    assert gateway.call("mail_send", MAIL | {"subject": "0", "body": "Approve"}).status_code == 200
    denial = gateway.call("mail_send", MAIL | {"subject": "0", "body": "deny Ask Bob first"})
    assert denial.status_code == 403 and "Ask Bob first" in denial.json()["hint"]
    assert [status_of(gateway, id) for id in unanswered] == ["pending"] * 3


@pytest.mark.parametrize(
    ("channel", "message"),
    [
        ("telegram: {token: t}", "'people' is missing"),
        ("telegram: {token: t, people: ['@alice']}", "numeric Telegram id"),
        ("telegarm: {}", "did you mean 'telegram'?"),
        ("ntfy: {url: ntfy.example.com, topic: ask}", "must start with https://"),
    ],
)
def test_a_mistake_in_a_channel_names_its_line(gateway, channel, message):
    gateway.write_policy(f"approvals:\n  channels:\n    - {channel}\n")
    result = gateway.run("policy", "check", check=False)
    assert result.returncode != 0
    assert "policy.yaml:3" in result.stderr and message in result.stderr
