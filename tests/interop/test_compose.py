"""Docker Compose accepts deploy/compose.yaml. No engine is needed, and no image is built."""

import json
import subprocess

from support.gateway import ROOT


def test_the_agent_is_only_on_an_internal_network(tmp_path):
    compose = next((ROOT / ".deps/compose").rglob("docker-compose"))
    command = [compose, "-f", ROOT / "deploy/compose.yaml", "config", "--format", "json"]
    env = {"PROJECT": str(tmp_path), "HOME": str(tmp_path), "OPENAI_API_KEY": "made-up-key"}
    config = json.loads(subprocess.check_output(command, env=env))
    agent, gateway = config["services"]["agent"], config["services"]["gateway"]
    assert [config["networks"][name].get("internal") for name in agent["networks"]] == [True]
    assert "made-up-key" in json.dumps(gateway) and "made-up-key" not in json.dumps(agent)
    assert {volume["target"] for volume in agent["volumes"]} == {"/handover", "/project"}
    assert "ports" not in gateway
