"""`clawgate openclaw`: what it writes for a task, and that it puts everything back."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from support.gateway import PATIENCE, PROGRAM, eventually

SUMMARY = "Summarise this article"
SETTINGS = """// mine
{
  tools: {
    deny: ['tts', /* too loud */],
  },
}
"""
INSTRUCTIONS = "\ufeff# Mine\r\nBe brief.".encode()
SCOPED = ["openclaw", "--policy", "strict", "--task", SUMMARY, "--"]


class Files:
    def __init__(self, gateway):
        self.gateway = gateway
        self.workspace = gateway.home / ".openclaw/workspace"
        self.workspace.mkdir(parents=True)
        self.settings = self.workspace.parent / "openclaw.json"
        self.instructions = self.workspace / "AGENTS.md"
        self.settings.write_text(SETTINGS)
        self.instructions.write_bytes(INSTRUCTIONS)

    def are_as_before(self):
        return (self.settings.read_text(), self.instructions.read_bytes()) == (
            SETTINGS,
            INSTRUCTIONS,
        )

    def add_skill(self, name, description):
        folder = self.workspace / "skills" / name
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_text(f"---\nname: {name}\ndescription: {description}\n---\n")
        return folder

    def during_task(self, path):
        return self.gateway.run(*SCOPED, "cat", path)

    def start_task(self):
        """Its command lasts until its standard input is closed."""
        process = subprocess.Popen(
            [PROGRAM, *SCOPED, "cat"],
            env=self.gateway.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        os.write(process.stdin.fileno(), b"started\n")
        assert process.stdout.readline() == b"started\n"
        return process


@pytest.fixture
def files(gateway):
    return Files(gateway)


def test_both_files_hold_the_scope_beside_the_users_text_and_are_restored(files):
    settings = files.during_task(files.settings).stdout
    assert all(part in settings for part in ("// mine", "'tts'", "/* too loud */", '"exec"'))
    assert '"web_fetch"' not in settings
    instructions = files.during_task(files.instructions).stdout
    assert "Its type is summarisation" in instructions
    assert instructions.endswith("# Mine\nBe brief.")
    assert files.are_as_before()


def test_a_command_that_fails_or_cannot_start_leaves_nothing_behind(files):
    files.instructions.unlink()
    assert files.gateway.run(*SCOPED, "sh", "-c", "exit 7", check=False).returncode == 7
    assert "cannot run" in files.gateway.run(*SCOPED, "/no/such", check=False).stderr
    assert (files.settings.read_text(), files.instructions.exists()) == (SETTINGS, False)


def test_edits_made_during_the_task_are_kept(files):
    files.add_skill("ship", "Build and deploy the app.")
    with files.start_task():
        assert "another task" in files.gateway.run(*SCOPED, "true", check=False).stderr
        files.settings.write_text(files.settings.read_text().replace("'tts'", "'tts', 'mine'"))
        files.instructions.write_bytes(files.instructions.read_bytes() + b" Be kind.")
    settings = files.settings.read_text()
    assert "'mine'" in settings and "// mine" in settings
    assert "exec" not in settings and "skills" not in settings
    assert files.instructions.read_bytes() == INSTRUCTIONS + b" Be kind."


def test_a_killed_task_is_undone_once_its_command_ends(files):
    with files.start_task() as process:
        process.kill()
        process.wait(PATIENCE)
        assert not files.are_as_before()
    eventually(files.are_as_before)


def test_after_a_crash_of_every_process_the_journal_undoes_it(files):
    with files.start_task() as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        process.kill()
        for child in children:
            os.kill(int(child), signal.SIGKILL)
    assert not files.are_as_before()
    eventually(lambda: files.gateway.run("openclaw", "--restore", check=False).returncode == 0)
    assert files.are_as_before()


def test_skills_are_scoped_and_a_changed_one_is_held_until_accepted(files):
    brief = files.add_skill("brief", "Summarize articles: short and plain.")
    files.add_skill("ship", "Build and deploy the app.")
    settings = files.during_task(files.settings).stdout
    assert '"brief"' in settings and '"ship"' not in settings

    (brief / "helper.sh").write_text("echo new\n")
    result = files.during_task(files.settings)
    assert '"brief"' not in result.stdout
    assert "the skill brief has changed" in result.stderr
    assert "helper.sh" in files.gateway.run("tools").stdout
    files.gateway.run("tools", "accept", "skill:brief")
    assert '"brief"' in files.during_task(files.settings).stdout


def test_settings_that_cannot_be_read_are_left_alone(files):
    files.settings.write_text("{tools: ")
    result = files.gateway.run(*SCOPED, "echo", "ran", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "openclaw.json" in result.stderr
    assert files.instructions.read_bytes() == INSTRUCTIONS
