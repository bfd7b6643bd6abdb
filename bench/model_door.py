#!/usr/bin/env python3
"""The model door beside nginx as a plain proxy and LiteLLM, each on one core, in one run.

The upstream (nginx with a fixed reply) and the load (wrk) share a second core. Everything listens
on loopback. Run `scripts/setup.sh bench_model` first.
"""

import argparse
import contextlib
import http.client
import json
import os
import re
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROXY_CORE, LOAD_CORE = sorted(os.sched_getaffinity(0))[:2]
CHAT = "/v1/chat/completions"
TOOLS = ["get_weather", "search_notes", "read_file", "send_email"]
SIZES = {"500 KB": 500_000, "5 MB": 5_000_000}

# The upstream answers each model of this name with this message.
MESSAGES: dict[str, dict[str, Any]] = {
    "text": {"content": "It is 18 degrees and dry in Lisbon, so the walk can go ahead. " * 4},
    "call": {
        "content": None,
        "tool_calls": [
            {
                "id": "call_1",
                "type": "function",
                "function": {"name": "get_weather", "arguments": '{"query": "Lisbon"}'},
            }
        ],
    },
}

NGINX = """daemon off; master_process off; pid {name}.pid; error_log stderr; events {{}}
http {{
  access_log off; keepalive_requests 10000000;
  client_max_body_size 0; client_body_buffer_size 8m;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
  scgi_temp_path .;
  {body}
}}"""


@dataclass
class Server:
    name: str
    port: int
    pid: int
    # For each kind of reply, the path that gives it.
    paths: dict[str, str]
    key: str = "sk-bench"

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextlib.contextmanager
def running(command: list[str], core: int, port: int, folder: Path) -> Iterator[int]:
    env = {"PATH": f"{os.environ['PATH']}:/usr/sbin", "HOME": str(folder)}
    env["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or it would fetch that from the internet
    pinned = ["taskset", "-c", str(core), *command]
    with (
        (folder / f"{port}.log").open("w+") as log,
        subprocess.Popen(pinned, cwd=folder, env=env, stdout=log, stderr=log) as process,
    ):
        try:
            while True:
                assert process.poll() is None, Path(log.name).read_text()
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield process.pid
        finally:
            process.terminate()


def reply_text(kind: str) -> str:
    message = {"role": "assistant", **MESSAGES[kind]}
    stop = "tool_calls" if kind == "call" else "stop"
    choices = [{"index": 0, "message": message, "finish_reason": stop}]
    usage = {"prompt_tokens": 500, "completion_tokens": 50, "total_tokens": 550}
    head = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": kind}
    return json.dumps({**head, "choices": choices, "usage": usage})


class Servers(contextlib.ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.upstream_port = free_port()
        self.bases = {kind: f"http://127.0.0.1:{self.upstream_port}/{kind}" for kind in MESSAGES}

    def start(self, command: list[str], port: int, core: int = PROXY_CORE) -> int:
        return self.enter_context(running(command, core, port, self.folder))

    def nginx(self, name: str, port: int, body: str, core: int) -> Server:
        (self.folder / f"{name}.conf").write_text(NGINX.format(name=name, body=body))
        command = ["nginx", "-e", "stderr", "-p", str(self.folder), "-c", f"{name}.conf"]
        paths = {kind: f"/{kind}{CHAT}" for kind in MESSAGES}
        return Server(name, port, self.start(command, port, core), paths)

    def upstream(self) -> Server:
        places = "".join(
            f"location /{kind}/ {{ return 200 {json.dumps(reply_text(kind))}; }}"
            for kind in MESSAGES
        )
        listen = f"listen 127.0.0.1:{self.upstream_port}; default_type application/json;"
        return self.nginx(
            "direct", self.upstream_port, f"server {{ {listen} {places} }}", LOAD_CORE
        )

    def plain_proxy(self) -> Server:
        port = free_port()
        body = f"""upstream model {{ server 127.0.0.1:{self.upstream_port}; keepalive 64;
          keepalive_requests 10000000; }}
        server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass http://model;
          proxy_http_version 1.1; proxy_set_header Connection ""; }} }}"""
        return self.nginx("nginx", port, body, PROXY_CORE)

    def clawgate(self, program: str) -> Server:
        key = "provider-key-8f3a61c07be2"
        models = {kind: {"url": url, "key": key} for kind, url in self.bases.items()}
        (self.folder / "policy.yaml").write_text(
            json.dumps({"extends": "coding", "models": models})
        )
        own = ["--policy", str(self.folder / "policy.yaml"), "--state", str(self.folder / "state")]
        token = subprocess.check_output([program, "agent", "add", "bench", *own], text=True)
        port = free_port()
        listen = ["--listen", f"127.0.0.1:{port}", "--admin-listen", "127.0.0.1:0"]
        paths = {kind: f"/models/{kind}{CHAT}" for kind in MESSAGES}
        pid = self.start([program, "serve", *own, *listen], port)
        return Server("Clawgate", port, pid, paths, token.strip())

    def litellm(self) -> Server:
        models = [
            {
                "model_name": kind,
                "litellm_params": {
                    "model": f"openai/{kind}",
                    "api_base": f"{url}/v1",
                    "api_key": "k",
                },
            }
            for kind, url in self.bases.items()
        ]
        settings = {"model_list": models, "general_settings": {"master_key": "sk-bench"}}
        (self.folder / "litellm.yaml").write_text(json.dumps(settings))
        port = free_port()
        command = [str(ROOT / ".deps/bench-model/bin/litellm"), "--config", "litellm.yaml"]
        command += ["--host", "127.0.0.1", "--port", str(port), "--telemetry", "False"]
        return Server("LiteLLM", port, self.start(command, port), dict.fromkeys(MESSAGES, CHAT))


def request_body(kind: str, size: int) -> bytes:
    """An agent's conversation, in which the tool results are this project's source files."""
    schema = {"type": "object", "properties": {"query": {"type": "string"}}}
    tools = [
        {
            "type": "function",
            "function": {"name": name, "description": f"The tool {name}.", "parameters": schema},
        }
        for name in TOOLS
    ]
    messages: list[dict[str, Any]] = [
        {"role": "system", "content": "You are a careful assistant."},
        {"role": "user", "content": "Read the notes and tell me whether the walk can go ahead."},
    ]
    body = {"model": kind, "tools": tools, "messages": messages}
    left = size - len(json.dumps(body))
    for number, path in enumerate(cycle(sorted((ROOT / "src").rglob("*.cpp")))):
        function = {"name": "read_file", "arguments": json.dumps({"query": path.name})}
        call = {"id": f"call_{number}", "type": "function", "function": function}
        messages.append({"role": "assistant", "tool_calls": [call]})
        text = path.read_text()[: max(left - 250, 0)]
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
        left -= len(json.dumps(messages[-2:]))
        if left <= 0:
            break
    return json.dumps(body).encode()


def median_milliseconds(server: Server, kind: str, body: bytes, rounds: int) -> float:
    headers = {"Authorization": f"Bearer {server.key}", "Content-Type": "application/json"}
    expected = "call_1" if kind == "call" else "Lisbon"
    times = []
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        for _ in range(rounds + 1):
            start = time.perf_counter()
            connection.request("POST", server.paths[kind], body, headers)
            reply = connection.getresponse().read().decode()
            times.append((time.perf_counter() - start) * 1000)
            assert expected in reply, f"{server.name}: {reply}"
    return statistics.median(times[1:])


def load(server: Server, kind: str, seconds: int, folder: Path) -> tuple[float, float]:
    """Requests a second, and microseconds of the server's processor time for each."""
    body = request_body(kind, 2048)
    median_milliseconds(server, kind, body, 3)
    (folder / "load.lua").write_text(
        f"""wrk.method = "POST"
        wrk.body = [==[{body.decode()}]==]
        wrk.headers["Content-Type"] = "application/json"
        wrk.headers["Authorization"] = "Bearer {server.key}" """
    )
    url = f"http://127.0.0.1:{server.port}{server.paths[kind]}"
    command = ["wrk", "-t1", "-c32", f"-d{seconds}s", "--timeout=30s", "-s", "load.lua", url]
    before = server.cpu_seconds()
    report = subprocess.check_output(
        ["taskset", "-c", str(LOAD_CORE), *command], cwd=folder, text=True
    )
    used = server.cpu_seconds() - before
    assert "Non-2xx" not in report and "Socket errors" not in report, report
    count, rate = re.findall(r"(\d+) requests in.*Requests/sec:\s+([\d.]+)", report, re.DOTALL)[0]
    return float(rate), used * 1e6 / int(count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/clawgate")
    parser.add_argument("--seconds", type=int, default=2, help="for each run of wrk")
    parser.add_argument("--rounds", type=int, default=3, help="runs of wrk; the median counts")
    parser.add_argument("--without-litellm", action="store_true")
    options = parser.parse_args()
    os.sched_setaffinity(0, {LOAD_CORE})

    with tempfile.TemporaryDirectory() as name, Servers(Path(name)) as servers:
        direct = servers.upstream()
        proxies = [servers.plain_proxy(), servers.clawgate(str(options.program.resolve()))]
        proxies += [] if options.without_litellm else [servers.litellm()]
        for kind in MESSAGES:
            rounds = [
                [load(proxy, kind, options.seconds, servers.folder) for proxy in proxies]
                for _ in range(options.rounds)
            ]
            runs = list(zip(*rounds, strict=True))
            rates = [statistics.median(rate for rate, _ in run) for run in runs]
            print(f"2 KB requests; the reply is a {kind}")
            for proxy, rate, run in zip(proxies, rates, runs, strict=True):
                cost = statistics.median(cost for _, cost in run)
                print(f"  {proxy.name:9}{rate:9.0f} a second{cost:9.0f} us of CPU each", end="")
                print("" if proxy.name == "Clawgate" else f"   Clawgate: {rates[1] / rate:.2f}x")
        for label, size in SIZES.items():
            body = request_body("call", size)
            base = median_milliseconds(direct, "call", body, 15)
            print(f"Added time for a {label} conversation")
            for proxy in proxies:
                print(
                    f"  {proxy.name:9}{median_milliseconds(proxy, 'call', body, 15) - base:9.1f} ms"
                )


if __name__ == "__main__":
    main()
