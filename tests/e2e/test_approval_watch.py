"""`clawgate approvals --watch` on a real terminal."""

import contextlib
import os
import pty
import subprocess

import pytest
from support.gateway import PROGRAM, eventually
from support.human_side import ask, status_of


class Terminal:
    def __init__(self, gateway):
        self.ours, theirs = pty.openpty()
        os.set_blocking(self.ours, False)
        command = [PROGRAM, "approvals", "--watch"]
        self.process = subprocess.Popen(command, env=gateway.env, stdin=theirs, stdout=theirs)
        os.close(theirs)
        self.unread = b""

    def until(self, text):
        """What was printed up to this text."""

        def has_come():
            with contextlib.suppress(BlockingIOError):
                self.unread += os.read(self.ours, 65536)
            return text.encode() in self.unread

        eventually(has_come, text)
        before, self.unread = self.unread.split(text.encode(), 1)
        return before.decode()

    def type(self, line):
        os.write(self.ours, line.encode() + b"\n")


@pytest.fixture
def terminal(gateway):
    terminal = Terminal(gateway.serve())
    yield terminal
    terminal.process.terminate()
    terminal.process.wait()
    os.close(terminal.ours)


def test_each_request_is_shown_and_answered(gateway, terminal):
    terminal.until("Waiting")
    terminal.type("y")
    first = ask(gateway, {"command": "git push origin '\x1b[2Jmain\u202e'"})
    shown = terminal.until("later >")
    assert "\\u{1b}[2Jmain\\u{202e}" in shown and "\x1b" not in shown
    terminal.type("n Open a pull request")
    terminal.until("Denied.")
    assert gateway.audit(approval=first, event="approval")[0]["status"] == "denied"

    second = ask(gateway, {"command": "git push"})
    terminal.until("later >")
    terminal.type("s")
    terminal.until("Grant")
    assert status_of(gateway, second) == "approved" and gateway.json("grants")[0]["session"]


def test_an_answer_meant_for_a_settled_request_misses_the_next(gateway, terminal):
    first, second = (ask(gateway, {"command": f"git push origin {name}"}) for name in "ab")
    terminal.until("later >")
    gateway.run("deny", first)
    terminal.until("Denied by")
    terminal.type("y")
    terminal.until("later >")
    terminal.type("n")
    terminal.until("Denied.")
    assert status_of(gateway, second) == "denied"
