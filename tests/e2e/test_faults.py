"""Crashes, a full disk, a stalled server and a jumping clock. `make faults` crashes 200 times."""

import collections
import contextlib
import itertools
import os
import random
import socket
import threading
import time
from pathlib import Path

import httpx
import pytest
from support.gateway import eventually
from support.servers import RecordingServer

CRASHES = int(os.environ.get("CLAWGATE_CRASHES", "8"))


@pytest.fixture
def bank(gateway):
    bank = RecordingServer(gateway.folder, dict.fromkeys(["pay", "wire"], "ok"))
    bank.policy = {
        "default": "allow",
        "servers": {"bank": bank.entry},
        "mcp": {"bank_wire": "prompt"},
        "authorizations": {"lifetime": "1h"},
        "approvals": {"timeout": "1h"},
    }
    return bank


class Load:
    """Clients that never give up: each sends its commit again until the gateway answers it."""

    def __init__(self, gateway):
        self.gateway, self.numbers, self.enough = gateway, itertools.count(), threading.Event()
        self.session = gateway.new_session("--agent", "tester")
        self.operator = gateway.headers((gateway.state / "operator.token").read_text().strip())
        self.operator_url = "http://" + gateway.address("Operator")
        self.acknowledged, self.done = [], []

    def insist(self, send):
        def attempt():
            with contextlib.suppress(httpx.TransportError):
                return send()

        return eventually(attempt, "the gateway's return")

    def post(self, path, body):
        return self.insist(lambda: self.gateway.post(path, body, self.session))

    def approve(self, approval):
        path = f"/api/approvals/{approval}/approve"
        post = self.gateway.http.post
        if self.insist(lambda: post(self.operator_url + path, headers=self.operator)).is_success:
            self.acknowledged.append(approval)

    def run(self, tool):
        while not self.enough.is_set():
            action = {"tool": tool, "arguments": {"n": next(self.numbers)}}
            while "approval" in (preview := self.post("/v1/preview", action).json()):
                assert preview["approval"] not in self.acknowledged, "an approval was lost"
                self.approve(preview["approval"])
            commit = {"action": action, "authorization": preview["authorization"]}
            answer = self.post("/v1/commit", commit).json()
            assert answer.get("code") in (None, "authorization_replayed"), answer
            if "result" in answer:
                self.done.append(action["arguments"]["n"])


@pytest.mark.timeout(60 + 5 * CRASHES)
@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
def test_crashes_lose_nothing_and_repeat_nothing(gateway, bank, background, request, store):
    if store == "postgresql":
        store = request.getfixturevalue("postgres").new_database()
    load, moments = Load(gateway.serve(bank.policy | {"store": store})), random.Random(1)
    clients = [background(load.run, tool) for tool in ["bank_pay", "bank_wire"] * 2]
    for _ in range(CRASHES):
        time.sleep(moments.uniform(0.03, 0.3))
        gateway.crash()
        load.operator_url = "http://" + gateway.serve().address("Operator")
    eventually(lambda: len(load.done) > CRASHES and load.acknowledged, "some work")
    load.enough.set()
    for client in clients:
        client.result()

    effects = collections.Counter(call["arguments"]["n"] for call in bank.calls())
    log = gateway.audit()
    commits = [line for line in log if line["event"] == "commit" and line["tier"] == "allow"]
    approved = {line["approval"] for line in log if line.get("status") == "approved"}
    print(f"{CRASHES} crashes, {len(effects)} effects, {len(load.acknowledged)} approvals")
    assert set(effects.values()) == {1}
    assert (
        set(load.done) <= effects.keys() <= {line["action"]["arguments"]["n"] for line in commits}
    )
    assert set(load.acknowledged) <= approved
    gateway.run("log", "verify")


def test_a_full_disk_refuses_calls_until_there_is_room(gateway, bank):
    gateway.state.mkdir(exist_ok=True)
    mount = f'mount -t tmpfs -o size=8m,mode=700 small {gateway.state} && exec "$@"'
    gateway.launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
    gateway.token = "none"
    gateway.serve(bank.policy, "--no-auth")
    gateway.env["CLAWGATE_STATE"] = inside = f"/proc/{gateway.process.pid}/root{gateway.state}"
    filler, large = Path(inside, "filler"), {"memo": "x" * 10_000}
    assert gateway.call("bank_pay").is_success
    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(9 << 20))

    assert gateway.call("bank_pay", large).json()["code"] == "gateway_error"
    assert gateway.http.get(gateway.url + "/healthz").json() == {"status": "log_unavailable"}
    assert "No space left" in gateway.output() and len(bank.calls()) == 1
    filler.unlink()
    assert gateway.call("bank_pay", large).is_success
    gateway.run("log", "verify")


def test_a_stalled_server_times_out_and_holds_nobody_up(gateway, bank, background):
    bank.entry["timeout"] = "2s"
    stalled = background(gateway.serve(bank.policy).call, "bank_pay", {"_sleep": 30})
    eventually(bank.calls, "the stalled call")
    assert gateway.call("bank_pay").is_success
    assert stalled.result().json()["code"] == "outcome_unknown"
    assert gateway.call("bank_pay").is_success and len(bank.calls()) == 3


def test_a_jumping_clock_revives_nothing(gateway, bank):
    def set_clock(offset):
        clock.with_suffix(".new").write_text(offset)
        clock.with_suffix(".new").replace(clock)

    def authorize():
        preview = gateway.post("/v1/preview", pay, session).json()
        return {"action": pay, "authorization": preview["authorization"]}

    def code_of(commit):
        return gateway.post("/v1/commit", commit, session).json().get("code")

    clock, pay = gateway.folder / "clock", {"tool": "bank_pay"}
    set_clock("+0")
    (library,) = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    settings = ["FAKETIME_NO_CACHE=1", "FAKETIME_DONT_FAKE_MONOTONIC=1"]
    # The sanitizer's allocator would read the clock, whose stand-in allocates.
    settings += ["ASAN_OPTIONS=allocator_release_to_os_interval_ms=-1"]
    gateway.launcher = [
        "env",
        f"LD_PRELOAD={library}",
        f"FAKETIME_TIMESTAMP_FILE={clock}",
        *settings,
    ]
    session = gateway.serve(bank.policy).new_session()
    used, unused = authorize(), authorize()
    assert code_of(used) is None
    for offset, code in ("+3d", "authorization_expired"), ("-3d", "authorization_not_yet_valid"):
        set_clock(offset)
        assert code_of(unused) == code
        assert code_of(authorize()) is None
    set_clock("+0")
    assert code_of(used) == "authorization_replayed" and len(bank.calls()) == 3
    gateway.run("log", "verify")


def test_slow_and_oversized_clients_hold_nobody_up(gateway, bank):
    address = ("127.0.0.1", httpx.URL(gateway.serve(bank.policy).url).port)
    with contextlib.ExitStack() as open_sockets:
        for _ in range(200):
            slow = open_sockets.enter_context(socket.create_connection(address))
            slow.sendall(b"POST /v1/call HTTP/1.1\r\nHost: loc")
        oversized = open_sockets.enter_context(socket.create_connection(address))
        oversized.sendall(b"GET /healthz HTTP/1.1\r\nX-Long: " + b"x" * 70_000)
        assert oversized.recv(100).startswith(b"HTTP/1.1 4")
        assert gateway.call("bank_pay").is_success
