#!/usr/bin/env python3
"""Trains stable-baselines3's PPO on the sessions in a state folder, and scores its masks beside
those that `clawgate learn` installed there. Needs stable-baselines3, which no set-up installs.
"""

import argparse
import json
import sqlite3
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import gymnasium
import numpy
from stable_baselines3 import PPO

KINDS = ["summarisation", "file_read", "web_research", "code_execution", "email", "unknown"]


@dataclass
class Session:
    kind: str
    succeeded: bool
    needed: set[str]
    blocked: dict[str, int]

    def score(self, exposed: set[str]) -> tuple[float, float, float]:
        """Success, SER and reward."""
        success = float(self.succeeded and self.needed <= exposed)
        ser = len(self.needed & exposed) / len(exposed) if exposed else success
        blocked = sum(self.blocked[tool] for tool in exposed - self.needed)
        return success, ser, success - 0.3 * (1 - ser) - 5 * blocked


def read_sessions(state: Path, program: str) -> list[Session]:
    database = sqlite3.connect(next(state.glob("*.db")))
    sessions = []
    for id, task, outcome in database.execute("SELECT id, task, outcome FROM sessions").fetchall():
        command = [program, "scope", "--json", "--state", str(state), "--", task]
        kinds = json.loads(subprocess.check_output(command))["task_types"]
        query = "SELECT tool, called, blocked FROM session_tools WHERE session = ?"
        tools = database.execute(query, [id]).fetchall()
        if outcome and len(kinds) == 1:
            needed = {tool for tool, called, _ in tools if called}
            blocked = {tool: count for tool, _, count in tools}
            sessions.append(Session(kinds[0], outcome == "ok", needed, blocked))
    return sessions


def observation(kind: str) -> Any:
    return numpy.array([*(kind == other for other in KINDS), 4 / 5], dtype="float32")


def chosen(tools: list[str], mask: Any) -> set[str]:
    return {tool for tool, is_on in zip(tools, mask, strict=True) if is_on}


class Replay(gymnasium.Env):  # type: ignore[misc]
    def __init__(self, sessions: list[Session], tools: list[str]) -> None:
        self.sessions, self.tools = sessions, tools
        self.observation_space = gymnasium.spaces.Box(0, 1, (len(KINDS) + 1,))
        self.action_space = gymnasium.spaces.MultiBinary(len(tools))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.session = self.sessions[self.np_random.integers(len(self.sessions))]
        return observation(self.session.kind), {}

    def step(self, mask: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        reward = self.session.score(chosen(self.tools, mask))[2]
        return observation(self.session.kind), reward, True, False, {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("state", type=Path, help="FOLDER/training/state, after batch.py --keep")
    parser.add_argument("--program", default="build/clawgate")
    options = parser.parse_args()
    installed = json.loads((options.state / "learned/model.json").read_text())["scopes"]
    ours = {s["type"]: chosen(list(s["tools"]), s["tools"].values()) for s in installed}
    sessions = [s for s in read_sessions(options.state, options.program) if s.kind in ours]
    tools = sorted(sessions[0].blocked)

    start = time.monotonic()
    peer = PPO("MlpPolicy", Replay(sessions, tools), seed=1, device="cpu").learn(50_000)
    print(f"stable-baselines3 took {time.monotonic() - start:.0f} s on {len(sessions)} sessions")
    theirs = {k: chosen(tools, peer.predict(observation(k), deterministic=True)[0]) for k in ours}
    for name, masks in (("clawgate", ours), ("stable-baselines3", theirs)):
        scores = zip(*(session.score(masks[session.kind]) for session in sessions), strict=True)
        print(name, "success, SER, reward:", *(f"{mean(column):.3f}" for column in scores))
        for kind, mask in masks.items():
            print(f"  {kind}: {', '.join(sorted(mask))}")


if __name__ == "__main__":
    main()
