"""The files for a team's deployment, each read by the program that it is for."""

import json
import os
import subprocess

from support.gateway import PROGRAM, ROOT
from support.mcp_clients import BareClient
from support.servers import free_port, listening

TEAM = ROOT / "deploy/team"


def test_compose_gives_two_replicas_one_database_and_their_own_logs(tmp_path):
    compose = next((ROOT / ".deps/compose").rglob("docker-compose"))
    command = [compose, "-f", TEAM / "compose.yaml", "config", "--format", "json"]
    env = {"DATABASE_PASSWORD": "made-up", "CLAWGATE_KEY_SECRET": "too", "HOME": str(tmp_path)}
    services = json.loads(subprocess.check_output(command, env=env))["services"]
    one, two = services["one"], services["two"]
    assert one["environment"] == two["environment"]
    assert one["volumes"][0]["source"] != two["volumes"][0]["source"]
    assert [name for name in services if "ports" in services[name]] == ["balancer"]


def test_the_balancer_keeps_an_mcp_session_to_one_replica(more_gateways, postgres, tmp_path):
    port, url, replicas = free_port(), postgres.new_database(), more_gateways(2)
    site = (TEAM / "nginx.conf").read_text()
    site = site.replace("listen 8080", f"listen 127.0.0.1:{port}")
    site = site.replace("listen 8081", f"listen 127.0.0.1:{free_port()}")
    for name, replica in zip(["one", "two"], replicas, strict=True):
        replica.env["DATABASE_URL"], replica.token = url, "not needed"
        replica.serve((TEAM / "policy.yaml").read_text())
        site = site.replace(f"{name}:8080", replica.address("Agents"))
        site = site.replace(f"{name}:8081", replica.address("Operator"))
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    folders = "".join(f"{kind}_temp_path {tmp_path};" for kind in kinds)
    settings = tmp_path / "nginx.conf"
    settings.write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; error_log stderr; events {{}}\n"
        f"http {{ access_log off; {folders}\n{site} }}"
    )
    with listening(port, "/usr/sbin/nginx", "-c", settings):
        replicas[0].url = f"http://127.0.0.1:{port}"
        for number in range(6):
            client = BareClient(replicas[0], replicas[0].new_agent(f"agent-{number}"))
            assert [client.request("ping")["result"] for _ in range(4)] == [{}] * 4


def test_systemd_accepts_the_unit():
    command = ["systemd-analyze", "verify", ROOT / "deploy/clawgate.service"]
    env = {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    result = subprocess.run(command, env=env, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
