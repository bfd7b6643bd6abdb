"""The official TypeScript SDKs as the client, against the three reference servers at once."""

import json
import subprocess
from pathlib import Path

import pytest
from support.gateway import PROGRAM, ROOT
from support.servers import everything_server, filesystem_server, git_server


@pytest.mark.parametrize("sdk, transport", [("v1", "http"), ("v1", "stdio"), ("v2", "http")])
def test_reads_pass_a_write_waits_a_move_is_denied(gateway, background, sdk, transport):
    project, draft = gateway.project, gateway.project / "draft.txt"
    subprocess.run(["git", "init", "--quiet", project], check=True)
    servers = {
        "files": filesystem_server(project),
        "git": git_server(project),
        "all": everything_server(),
    }
    gateway.write_policy({"extends": "strict", "servers": servers, "mcp": {"*_move_*": "deny"}})
    target = gateway.serve().url + "/mcp" if transport == "http" else PROGRAM
    calls = {
        "all_get-structured-content": {"location": "Chicago"},
        "files_write_file": {"path": str(draft), "content": "new"},
        "git_git_status": {"repo_path": str(project)},
        "files_move_file": {"source": str(draft), "destination": str(project / "moved.txt")},
    }
    script = Path(__file__).with_name("typescript_client.cjs")
    listed = json.dumps([{"name": name, "arguments": given} for name, given in calls.items()])
    modules = {"NODE_PATH": str(ROOT / ".deps/test-node/node_modules"), "TOKEN": str(gateway.token)}
    client = background(
        subprocess.check_output, ["node", script, sdk, target, listed], env=gateway.env | modules
    )

    approval = gateway.next_approval()
    assert not draft.exists()
    gateway.run("approve", approval["id"])

    seen = json.loads(client.result())
    weather, written, status, moved = seen["results"]
    assert "files_write_file" in seen["tools"] and "files_move_file" not in seen["tools"]
    assert (seen.get("version") == "2026-07-28") == (sdk == "v2")
    assert "temperature" in weather["structuredContent"]
    assert not written.get("isError") and "draft.txt" in status["content"][0]["text"]
    assert moved["isError"] and "policy_denied" in moved["content"][0]["text"]
    assert draft.read_text() == "new"
