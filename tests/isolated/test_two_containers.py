"""The topology of deploy/compose.yaml, with its two scripts, in network namespaces."""

import os
import subprocess
from contextlib import contextmanager

from support.gateway import PATIENCE, PROGRAM, ROOT
from support.own_machine import PUBLIC, ip

GATEWAY, AGENT = "172.30.0.1", "172.30.0.2"


@contextmanager
def started(command, until, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes, **options) as process:
        try:
            assert any(line.startswith(until) for line in process.stdout)
            yield process
        finally:
            process.terminate()


def test_the_agent_reaches_only_the_gateway(gateway, web, tmp_path):
    handover = tmp_path / "handover"
    handover.mkdir()
    env = gateway.env | {
        "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}:/usr/sbin",
        "CLAWGATE_POLICY": str(ROOT / "deploy/policy.yaml"),
        "SSL_CERT_FILE": str(web.authority),
        "OPENAI_API_KEY": "the-users-own-key-0123456789",
    }
    with (
        started([ROOT / "deploy/start-gateway.sh", handover], "Agents:", env=env),
        started(["unshare", "--net", "sh", "-c", "echo up; exec cat"], "up") as container,
    ):
        ip("link", "add", "inside", "type", "veth", "peer", "name", "eth0", "netns", container.pid)
        ip("address", "add", GATEWAY + "/24", "dev", "inside")
        ip("link", "set", "inside", "up")

        def agent(script):
            enter = ["nsenter", f"--net=/proc/{container.pid}/ns/net"]
            command = [
                *enter,
                ROOT / "deploy/start-agent.sh",
                handover,
                GATEWAY,
                "sh",
                "-c",
                script,
            ]
            clean = {"PATH": env["PATH"]}
            return subprocess.run(command, env=clean, capture_output=True, timeout=PATIENCE)

        assert agent(f"ip address add {AGENT}/24 dev eth0 && ip link set eth0 up").returncode == 0
        for url in (f"http://{PUBLIC}/", f"http://{GATEWAY}:8081/"):
            assert agent(f"curl --noproxy '*' {url}").returncode == 7  # no connection
        assert web.connections == 0

        assert agent("curl https://pypi.org/").stdout == b"hello"
        models = 'curl $OPENAI_BASE_URL/models -H "Authorization: Bearer $OPENAI_API_KEY"'
        assert agent(models).stdout == b"hello"
        assert web.seen[-1].headers["Authorization"] == "Bearer the-users-own-key-0123456789"
