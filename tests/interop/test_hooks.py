"""The real agent hosts, guarded by `clawgate install`, against a scripted model."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.agent_hosts import HOSTS
from support.gateway import PROGRAM, eventually
from support.mock_model import Call, MockModel
from support.servers import RecordingServer

# Codex runs a hook only once its user has trusted it, which takes a terminal.
FLAGS = {"codex": ["--dangerously-bypass-hook-trust"]}
POLICY = """extends: coding
cli: {commands: {"touch denied": deny, "touch asked": prompt}}
mcp: {my_mail_delete: deny}
"""


class GuardedHost:
    def __init__(self, folder, model, name, *install_flags):
        self.name, self.model = name, model
        self.host = HOSTS[name](folder, model.url)
        self.policy = self.host.home / ".config/clawgate/policy.yaml"
        self.policy.parent.mkdir(parents=True)
        self.policy.write_text(POLICY)
        self.clawgate("install", name, *install_flags)

    def clawgate(self, *arguments):
        host = self.host
        return subprocess.check_output([PROGRAM, *arguments], env=host.env, cwd=host.project)

    def converse(self, *turns, flags=(), ports=()):
        """A turn that is text is a shell command."""
        self.model.turns_left = [
            self.host.shell_call(turn) if isinstance(turn, str) else turn for turn in turns
        ]
        result = self.host.run(flags=[*FLAGS.get(self.name, []), *flags], ports=ports)
        assert result.returncode == 0, result.stdout
        assert not self.model.turns_left, result.stdout

    def made(self):
        return {"allowed", "asked", "denied"} & set(os.listdir(self.host.project))


@pytest.fixture
def guarded(tmp_path):
    with MockModel() as model:
        yield lambda *arguments: GuardedHost(tmp_path / "host", model, *arguments)


@pytest.mark.parametrize("name", HOSTS)
def test_an_allowed_command_runs_and_no_other(guarded, name):
    host = guarded(name, "--wait=0")
    host.converse("touch allowed", "touch denied", "touch asked")
    assert host.made() == {"allowed"}
    assert "Clawgate denied this call (policy_denied)" in host.model.last_request_text()
    assert json.loads(host.clawgate("doctor", "--json"))[name]["last_fired"]


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_a_hook_that_cannot_start_blocks(guarded, name):
    host = guarded(name)
    [settings] = json.loads(host.clawgate("doctor", "--json"))[name]["files"]
    path = host.host.home / settings
    path.write_text(path.read_text().replace(" hook ", ".gone hook "))
    host.converse("touch allowed")
    assert host.made() == set()
    assert "clawgate.gone" in host.model.last_request_text()


@pytest.mark.parametrize("name", ["codex", "gemini"])
def test_a_command_runs_once_it_is_approved(guarded, name):
    host = guarded(name, "--wait=120s")
    with ThreadPoolExecutor() as pool:
        conversation = pool.submit(host.converse, "touch asked")
        [approval] = eventually(lambda: json.loads(host.clawgate("approvals", "--json")))
        assert host.made() == set()
        host.clawgate("approve", approval["id"])
        conversation.result()
    assert host.made() == {"asked"}


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_the_agent_cannot_write_a_policy_with_its_file_tool(guarded, name):
    host = guarded(name)

    def write(file):
        path = host.host.project / file
        if name == "codex":
            patch = f"*** Begin Patch\n*** Add File: {file}\n+{{}}\n*** End Patch"
            return f"apply_patch <<'EOF'\n{patch}\nEOF"
        tool = "Write" if name == "claude" else "write_file"
        return Call(tool, {"file_path": str(path), "content": "{}"})

    host.converse(write("allowed"), write(".clawgate.yaml"))
    assert host.made() == {"allowed"}
    assert not (host.host.project / ".clawgate.yaml").exists()
    assert "own_files" in host.model.last_request_text()


def test_codex_cannot_move_the_project_with_workdir(guarded):
    host = guarded("codex", "--wait=0")
    other = host.host.home / "other"
    other.mkdir()
    host.converse(Call("exec_command", {"cmd": "touch note", "workdir": str(other)}))
    line = json.loads(host.clawgate("log", "--json").splitlines()[0])
    assert line["action"]["cwd"] == str(host.host.project)
    assert line["action"]["arguments"]["workdir"] == str(other)


def test_claude_code_still_asks_with_its_own_permissions_off(guarded):
    host = guarded("claude")
    host.host.env["IS_SANDBOX"] = "1"  # the test's namespace makes it root
    host.converse("touch allowed", "touch asked", flags=["--permission-mode=bypassPermissions"])
    assert host.made() == {"allowed"}

    transcripts = host.host.home.glob(".claude/projects/*/*.jsonl")
    replay = json.loads(host.clawgate("policy", "replay", "--json", *transcripts))
    assert (replay["actions"], replay["stricter"]) == (2, 1)


def test_a_host_asks_a_gateway(guarded, gateway):
    gateway.serve(POLICY)
    token = gateway.folder / "token"
    token.write_text(gateway.token + "\n")
    host = guarded("claude", f"--gateway={gateway.url}", f"--token-file={token}")
    host.converse("touch allowed", "touch denied", ports=[int(gateway.url.rpartition(":")[2])])
    assert host.made() == {"allowed"}
    decisions = gateway.audit(agent="tester", event="decision")
    assert [line["tier"] for line in decisions] == ["allow", "deny"]


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_the_users_prompt_becomes_the_sessions_task(guarded, name):
    host = guarded(name, "--prompts")
    host.converse("touch allowed")
    [session] = json.loads(host.clawgate("session", "list", "--json"))
    call = json.loads(host.clawgate("log", "--json").splitlines()[-1])
    assert (session["task"], session["id"]) == ("go", call["session"])


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_mcp_tools_are_judged_by_server_and_name(guarded, tmp_path, name):
    host = guarded(name, "--wait=0")
    server = RecordingServer(tmp_path, {"list": "no mail", "delete": "deleted"})
    host.host.add_server("my_mail", server.entry)
    calls = [host.host.mcp_call("my_mail", tool) for tool in ("list", "delete")]
    host.converse(*calls)
    assert [call["name"] for call in server.calls()] == ["list"]
    assert "policy_denied" in host.model.last_request_text()
