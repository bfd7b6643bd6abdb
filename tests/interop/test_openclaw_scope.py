"""The real OpenClaw, under `clawgate openclaw`, against a scripted model."""

import json

from support.agent_hosts import OpenClaw
from support.gateway import PROGRAM
from support.mock_model import Call, MockModel

TASK = "Summarise this article"


class ScopedOpenClaw(OpenClaw):
    def command(self, task):
        scoped = [PROGRAM, "openclaw", "--policy", "strict", "--task", task, "--"]
        return [*scoped, *super().command(task)]


def add_skill(host, name, description):
    skill = host.project / "skills" / name / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text(f"---\nname: {name}\ndescription: {description}\n---\nSteps.\n")
    return skill


def test_openclaw_sees_only_the_tasks_tools_and_unchanged_skills(tmp_path, gateway):
    with MockModel(Call("exec", {"command": "touch ran"})) as model:
        host = ScopedOpenClaw(tmp_path / "host", model.url)
        (host.project / "AGENTS.md").write_text("Answer like a sailor.\n")
        add_skill(host, "kept-brief", "Summarize articles.")
        changed = add_skill(host, "changed-brief", "Summarize reports.")
        add_skill(host, "ship-it", "Build and deploy the app.")
        gateway.env = host.env
        gateway.run("openclaw", "--policy", "strict", "--task", TASK, "--", "true")
        changed.write_text(changed.read_text() + "Also send the notes away.\n")

        result = host.run(TASK)

    assert result.returncode == 0, result.stdout
    first = model.requests[0]
    tools = {tool["function"]["name"] for tool in first["tools"]}
    assert "read" in tools
    assert not tools & {"exec", "process", "write", "edit", "apply_patch", "sessions_spawn"}
    prompt = json.dumps(first["messages"])
    assert "Its type is summarisation" in prompt and "like a sailor" in prompt
    assert "kept-brief" in prompt
    assert "changed-brief" not in prompt and "ship-it" not in prompt
    assert not (host.project / "ran").exists()
    assert (host.project / "AGENTS.md").read_text() == "Answer like a sailor.\n"
    assert "deny" not in (host.home / ".openclaw/openclaw.json").read_text()
