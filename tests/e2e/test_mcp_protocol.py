"""The MCP door, message by message."""

import json

import pytest
from support.mcp_clients import BareClient
from support.servers import RecordingServer

MIXED = {
    "content": [
        {"type": "audio", "data": "UklGRg==", "mimeType": "audio/wav"},
        {"type": "hologram", "depth": 0.7, "id": 123456789012345678901234567890},
    ],
    "structuredContent": {"nested": [None, True, "\ud83d"]},
    "_meta": {"vendor/key": 1},
}


@pytest.fixture
def sink(gateway):
    sink = RecordingServer(gateway.folder, {"echo": None, "mixed": MIXED})
    gateway.serve({"default": "allow", "servers": {"sink": sink.entry}})
    return sink


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_each_revision_is_agreed(gateway, sink, version):
    client = BareClient(gateway, version=version)
    assert client.greeting["protocolVersion"] == version
    assert client.call("sink_mixed", request_id="a")["id"] == "a"


def test_results_and_arguments_pass_unchanged(gateway, sink):
    client = BareClient(gateway)
    assert client.call("sink_mixed")["result"] == MIXED
    arguments = {"long": 2**70 + 1, "fraction": 0.7, "text": "\u2028\0é😀"}
    assert json.loads(client.text("sink_echo", arguments)) == arguments


def test_two_clients_with_one_id_each_get_their_own_answer(gateway, sink, background):
    slow = background(BareClient(gateway).text, "sink_echo", {"who": "slow", "_sleep": 0.5})
    quick = background(BareClient(gateway).text, "sink_echo", {"who": "quick"})
    assert "slow" in slow.result() and "quick" in quick.result()


def test_300_concurrent_calls_get_300_replies(gateway, sink):
    calls = [
        BareClient.message(
            "tools/call", {"name": "sink_echo", "arguments": {"n": n, "_sleep": 1}}, n
        )
        for n in range(300)
    ]
    replies = map(json.loads, gateway.run("mcp", input="\n".join(calls)).stdout.splitlines())
    answers = {reply["id"]: reply["result"]["content"][0]["text"] for reply in replies}
    assert {n: json.loads(text)["n"] for n, text in answers.items()} == {n: n for n in range(300)}
    gateway.run("log", "verify")


def test_a_long_list_comes_in_pages(gateway):
    sink = RecordingServer(gateway.folder, {f"get_{n}": "" for n in range(1200)})
    client = BareClient(gateway.serve({"default": "allow", "servers": {"sink": sink.entry}}))
    first = client.request("tools/list")["result"]
    second = client.request("tools/list", {"cursor": first["nextCursor"]})["result"]
    assert len({tool["name"] for tool in first["tools"] + second["tools"]}) == 1200
    assert "nextCursor" not in second


def test_bad_messages_get_protocol_errors_and_the_gateway_goes_on(gateway, sink):
    client = BareClient(gateway)
    call = client.message("tools/call", {"name": "sink_echo"})
    faults = {
        "{": -32700,
        call.replace('"name"', '"name": "other", "name"'): -32700,
        f"[{call}]": -32600,
        call.replace("2.0", "1.0"): -32600,
        " " * (17 << 20): -32600,
        client.message("tools/call", {"name": "sink_echo", "arguments": [1]}): -32602,
        client.message("tools/call", {"name": "sink_absent"}): -32602,
        client.message("no/such", {}): -32601,
    }
    assert [client.post(body).json()["error"]["code"] for body in faults] == list(faults.values())
    on_stdio = gateway.run("mcp", input="\n".join([*faults, call])).stdout.splitlines()
    assert sum("error" in json.loads(line) for line in on_stdio) == len(faults)
    assert len(sink.calls()) == 1
    assert client.text("sink_echo") == "{}"


def test_a_session_is_only_its_own_agents(gateway, sink):
    client = BareClient(gateway)
    client.headers |= gateway.headers(gateway.new_agent("other"))
    assert client.post(client.message("tools/call", {"name": "sink_echo"})).status_code == 404
    assert sink.calls() == []


def test_an_argument_that_names_the_gateways_own_files_is_denied(gateway, sink):
    client = BareClient(gateway)
    (gateway.project / "link").symlink_to(gateway.state)
    for path in (gateway.policy, gateway.state / "approvals/x.json", "link/audit.jsonl"):
        assert "own_files" in client.text("sink_echo", {"path": str(path)})
    assert sink.calls() == []
