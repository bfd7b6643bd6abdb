"""Approvals through the real ntfy server, set up as docs/channels.md says."""

import json
import re
import subprocess
from contextlib import suppress

import httpx
import pytest
import yaml
from support.chat_services import free_address
from support.gateway import ROOT, eventually
from support.human_side import ask, channel_problem, status_of

NTFY = ROOT / ".deps/ntfy/bin/ntfy"


class Ntfy:
    def __init__(self, folder):
        address = free_address()
        self.url, self.config = f"http://{address}", folder / "ntfy.yml"
        self.env = {"HOME": str(folder), "NTFY_PASSWORD": "made-up"}
        files = {"cache-file": str(folder / "cache.db"), "auth-file": str(folder / "auth.db")}
        settings = {"listen-http": address, "base-url": self.url, "auth-default-access": "deny-all"}
        # The test polls far faster than a phone.
        unlimited = {"visitor-request-limit-burst": 100_000}
        self.config.write_text(yaml.safe_dump(settings | files | unlimited))
        self.http = httpx.Client(base_url=self.url, trust_env=False)
        self.start()
        self.manage("user", "add", "gateway")
        self.manage("access", "gateway", "ask*", "rw")
        self.manage("access", "everyone", "ask-reply", "write")
        self.token = re.search(r"tk_\w+", self.manage("token", "add", "gateway"))[0]

    def start(self):
        self.process = subprocess.Popen([NTFY, "serve", "-c", self.config], env=self.env)

        def is_up():
            with suppress(httpx.TransportError):
                return self.http.get("/v1/health").is_success

        eventually(is_up, "ntfy")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def manage(self, command, *arguments):
        words = [NTFY, command, "-c", self.config, *arguments]
        result = subprocess.run(words, env=self.env, capture_output=True, text=True, check=True)
        return result.stdout + result.stderr

    def event(self, kind, approval):
        def find():
            authorization = {"Authorization": f"Bearer {self.token}"}
            lines = self.http.get("/ask/json?poll=1", headers=authorization).text.split("\n")[:-1]
            events = map(json.loads, lines)
            return [e for e in events if (e["event"], e.get("sequence_id")) == (kind, approval)]

        return eventually(find, kind)[0]

    def press(self, message, label):
        """As the phone's app does."""
        [action] = [action for action in message["actions"] if action["label"] == label]
        self.http.post(action["url"], content=action["body"]).raise_for_status()


@pytest.fixture
def ntfy(tmp_path, gateway):
    server = Ntfy(tmp_path)
    channel = {"url": server.url, "topic": "ask", "token": server.token, "approver": "alice"}
    gateway.serve({"extends": "coding", "approvals": {"channels": [{"ntfy": channel}]}})
    yield server
    server.stop()


def test_a_button_approves_once_and_the_message_is_withdrawn(ntfy, gateway, background):
    push = {"command": "git push --force"}
    call = background(gateway.post, "/v1/check", push)
    id = gateway.next_approval()["id"]
    message = ntfy.event("message", id)
    assert "git push --force" in message["message"] and ntfy.token not in json.dumps(message)
    assert ntfy.http.get("/ask/json?poll=1").status_code == 403
    ntfy.press(message, "Approve")
    assert call.result().status_code == 200
    assert gateway.audit(event="approval")[0]["reason"] == "approved by alice on ntfy"
    ntfy.event("message_delete", id)

    again = ask(gateway, push)
    ntfy.press(message, "Approve")
    ntfy.http.post("/ask-reply", content=f"approve {again}")
    ntfy.press(ntfy.event("message", again), "Deny")
    assert eventually(lambda: status_of(gateway, again).replace("pending", "")) == "denied"


def test_a_long_request_waits_out_a_server_that_is_down(ntfy, gateway):
    ntfy.stop()
    id = ask(gateway, {"command": "git push origin '" + '"\\' * 20_000 + "'"})
    channel_problem(gateway, is_down=True)
    assert status_of(gateway, id) == "pending"
    ntfy.start()
    message = ntfy.event("message", id)
    assert "CUT SHORT" in message["message"]
    ntfy.press(message, "Approve")
    eventually(lambda: status_of(gateway, id) == "approved")
