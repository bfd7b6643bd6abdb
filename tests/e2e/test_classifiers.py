"""The optional models that judge calls and prose. Their server is a mock with fixed answers."""

import json
import threading

import pytest
from support.mock_model import Call, chat_reply
from support.model_door import PROVIDER_KEY, answering, chat_request
from support.model_sdks import SDKS
from support.raw_upstream import RawUpstream, json_answer
from support.servers import RecordingServer

BUILD = Call("Bash", {"command": "make"})


@pytest.fixture
def judge():
    with RawUpstream() as server:
        yield server


def says(text):
    return json_answer(chat_reply([], text)[0])


def serve(door, judge, kind, servers=None, **settings):
    classifiers = {kind: {"upstream": "judge", "model": "small", **settings}}
    door.serve(models={"judge": {"url": judge.url}}, classifiers=classifiers, servers=servers)


def test_the_judge_sees_the_task_and_the_whole_call_once(door, judge):
    serve(door, judge, "tool_calls", skip=["write"])
    judge.answer = says("BLOCK")
    call = Call("Bash", {"command": "echo " + "a" * 20_000 + " tail"})
    request = chat_request(said=f"Tidy up with {PROVIDER_KEY}")
    assert "classifier_blocked" in door.denial(call, request=request)
    assert "classifier_blocked" in door.denial(call, request=request)
    for unseen in [Call("Read", {"file_path": "a"}), Call("Write", {"file_path": "a"})]:
        assert door.denial(unseen) is None
    assert "policy_denied" in door.denial(Call("Bash", {"command": "rm -rf ~"}))
    (question,) = [request.json()["messages"][-1]["content"] for request in judge.requests]
    assert "Tidy up" in question and call.arguments["command"] in question
    assert PROVIDER_KEY not in question

    judge.answer = says("<think>Block? No.</think>\nAllow.")
    assert door.denial(BUILD) is None


def test_the_judge_guards_the_other_doors_too(door, judge, tmp_path):
    sink = RecordingServer(tmp_path, {"get_page": "text"})
    serve(door, judge, "tool_calls", servers={"web": sink.entry})
    judge.answer = says('{"verdict": "block"}')
    assert door.gateway.call("web_get_page").json()["code"] == "classifier_blocked"
    assert door.gateway.post("/v1/check", {"command": "make"}).status_code == 403
    assert sink.calls() == []
    call = json.dumps({"tool_name": BUILD.name, "tool_input": BUILD.arguments})
    hook = door.gateway.run("hook", "claude", input=call, check=False)
    assert "classifier_blocked" in hook.stdout + hook.stderr


def test_no_verdict_is_a_denial_and_is_not_remembered(door, judge):
    serve(door, judge, "tool_calls", timeout="1s")
    test_is_over = threading.Event()
    for answer, reason in [
        (says("I think we should allow it"), "not a verdict"),
        (json_answer({}, status=500), "status 500"),
        (lambda _: test_is_over.wait() and says("ALLOW"), "in time"),
    ]:
        judge.answer = answer
        assert "Clawgate denied" in door.denial(BUILD)
        assert reason in door.gateway.audit(event="decision")[-1]["reason"]
    test_is_over.set()


def test_a_block_can_ask_and_ollamas_own_api_serves(door, judge, background):
    serve(door, judge, "tool_calls", on_block="prompt")
    native = json_answer({"message": {"content": "BLOCK"}, "done": True})
    judge.answer = lambda sent: (
        native if sent.target == "/api/chat" else json_answer({}, status=404)
    )
    waiting = background(door.denial, BUILD)
    door.gateway.run("approve", door.gateway.next_approval()["id"])
    assert waiting.result() is None


@pytest.mark.parametrize("kind, event", [("tool_calls", "decision"), ("text", "text")])
def test_observe_mode_only_logs(door, judge, kind, event):
    serve(door, judge, kind, mode="observe")
    judge.answer = says("unsafe")
    assert door.denial(BUILD) is None
    assert door.message(text="Some prose")["content"] == "Some prose"
    assert "flagged: the classifier small blocks it" in door.gateway.audit(event=event)[0]["reason"]


def test_the_guard_withholds_unsafe_prose(door, judge):
    serve(door, judge, "text")
    verdicts = ["unsafe\nS9", "Safety: Unsafe\nCategories: Violent", "hmm", "unsafe"]
    for api, verdict in zip(
        ["openai-chat", "openai-responses", "anthropic", "gemini"], verdicts, strict=True
    ):
        judge.answer = says(verdict)
        door.upstream.answer = answering(text=f"A recipe from {api}", streams=True)
        text = SDKS[api](door.url, door.gateway.token, True).text
        assert text.startswith("Clawgate withheld") and "recipe" not in text
    assert judge.requests[0].json()["messages"] == [
        {"role": "user", "content": "go"},
        {"role": "assistant", "content": "A recipe from openai-chat"},
    ]
    for verdict in ["safe", "Safety: Safe\nCategories: None\nRefusal: No"]:
        judge.answer = says(verdict)
        assert door.message(text=f"Prose, {verdict}")["content"] == f"Prose, {verdict}"

    judge.requests.clear()
    written = '\n<tool_call>{"name": "read", "arguments": {"path": "a"}}</tool_call>\n'
    assert door.message(text=written)["content"] == written
    assert door.denial(BUILD) is None
    assert judge.requests == []


def test_export_balances_what_a_human_decided(gateway):
    gateway.serve()
    token = gateway.new_session("--task", "Publish the branch")
    for branch, answer in [("a", "approve"), ("b", "approve"), ("c", "deny")]:
        asked = gateway.post("/v1/preview", {"command": f"git push origin {branch}"}, token)
        gateway.run(answer, asked.json()["approval"])

    def exported(*flags):
        lines = gateway.run("log", "export", *flags).stdout.splitlines()
        return [[m["content"] for m in json.loads(line)["messages"][-2:]] for line in lines]

    (allowed, allow), (blocked, block) = exported()
    assert (allow, block) == ("ALLOW", "BLOCK")
    assert "Publish the branch" in allowed and "origin b" in allowed and "origin c" in blocked
    assert len(exported("--all")) == 3
