#!/usr/bin/env python3
"""The model door beside nginx as a plain proxy and LiteLLM, each on one core, in one run.

The upstream is nginx with a fixed reply: either text, or a tool call, which Clawgate must also
decide and log. Clawgate scans each whole request for secrets.
"""

import contextlib
import http.client
import json
import statistics
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from typing import Any

from comparison import ROOT, Table, bench_options
from proxy_bench import LOAD_CORE, PROXY_CORE, Server, Servers, free_port

CHAT = "/v1/chat/completions"
TOOLS = ["get_weather", "search_notes", "read_file", "send_email"]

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
EXPECTED = {"text": "Lisbon", "call": '"call_1"'}

NGINX = """daemon off; master_process off; pid {name}.pid; error_log stderr; events {{}}
http {{
  access_log off; keepalive_requests 10000000;
  client_max_body_size 0; client_body_buffer_size 8m;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
  scgi_temp_path .;
  {body}
}}"""


def reply_text(kind: str) -> str:
    message = {"role": "assistant", **MESSAGES[kind]}
    stop = "tool_calls" if kind == "call" else "stop"
    choices = [{"index": 0, "message": message, "finish_reason": stop}]
    usage = {"prompt_tokens": 500, "completion_tokens": 50, "total_tokens": 550}
    head = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": kind}
    return json.dumps({**head, "choices": choices, "usage": usage})


def nginx(servers: Servers, name: str, port: int, body: str, core: int) -> Server:
    (servers.folder / f"{name}.conf").write_text(NGINX.format(name=name, body=body))
    command = ["nginx", "-e", "stderr", "-p", str(servers.folder), "-c", f"{name}.conf"]
    return servers.start(name, command, port, core)


def upstream(servers: Servers) -> Server:
    port = free_port()
    places = "".join(
        f"location /{kind}/ {{ return 200 {json.dumps(reply_text(kind))}; }}" for kind in MESSAGES
    )
    body = f"server {{ listen 127.0.0.1:{port}; default_type application/json; {places} }}"
    return nginx(servers, "upstream", port, body, LOAD_CORE)


def plain_proxy(servers: Servers, model: Server) -> Server:
    port = free_port()
    body = f"""upstream model {{ server 127.0.0.1:{model.port}; keepalive 64;
      keepalive_requests 10000000; }}
    server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass http://model;
      proxy_http_version 1.1; proxy_set_header Connection ""; }} }}"""
    return nginx(servers, "nginx", port, body, PROXY_CORE)


def clawgate(servers: Servers, model: Server) -> Server:
    url, key = f"http://127.0.0.1:{model.port}", "provider-key-8f3a61c07be2"
    return servers.clawgate({"models": {k: {"url": f"{url}/{k}", "key": key} for k in MESSAGES}})


def litellm(servers: Servers, model: Server) -> Server:
    def entry(kind: str) -> dict[str, Any]:
        base = f"http://127.0.0.1:{model.port}/{kind}/v1"
        params = {"model": f"openai/{kind}", "api_base": base, "api_key": "k"}
        return {"model_name": kind, "litellm_params": params}

    settings = {"model_list": [*map(entry, MESSAGES)], "general_settings": {"master_key": "sk-b"}}
    (servers.folder / "litellm.yaml").write_text(json.dumps(settings))
    servers.env["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or it would fetch that from the internet
    port = free_port()
    command = [str(ROOT / ".deps/bench-model/bin/litellm"), "--config", "litellm.yaml"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--telemetry", "False"]
    server = servers.start("LiteLLM", command, port)
    server.headers["Authorization"] = "Bearer sk-b"
    return server


def path_for(server: Server, kind: str) -> str:
    return {"Clawgate": f"/models/{kind}", "LiteLLM": ""}.get(server.name, f"/{kind}") + CHAT


def request_body(kind: str, size: int) -> str:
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
    body = {"model": kind, "user": "NUMBER", "tools": tools, "messages": messages}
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
    return json.dumps(body)


def median_milliseconds(server: Server, kind: str, body: str, rounds: int) -> float:
    sent, times = body.encode(), []
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        for _ in range(rounds + 1):
            start = time.perf_counter()
            connection.request("POST", path_for(server, kind), sent, server.headers)
            reply = connection.getresponse().read().decode()
            times.append((time.perf_counter() - start) * 1000)
            if EXPECTED[kind] not in reply:
                sys.exit(f"{server.name} answered: {reply}")
    return statistics.median(times[1:])


def compare_rates(servers: Servers, proxies: list[Server], rounds: int, table: Table) -> None:
    """`proxies` are Clawgate, nginx and LiteLLM."""
    for kind in MESSAGES:
        body = request_body(kind, 2048)
        loads = [(proxy, path_for(proxy, kind)) for proxy in proxies]
        for proxy in proxies:
            median_milliseconds(proxy, kind, body, 3)
        ours, plain = servers.median_rates(loads[:2], body, EXPECTED[kind], rounds)
        # A run of one second would hold too few of its replies.
        slow = servers.rate(*loads[2], body, EXPECTED[kind], rounds)
        for peer, rate, target in [("nginx", plain, 0.4), ("LiteLLM", slow, 20)]:
            cells = [
                f"2 KB requests a second, {kind} reply",
                f"{ours:,.0f}",
                f"{peer}: {rate:,.0f}",
            ]
            table.compare(f"Model door ({kind}), {peer}", cells, ours / rate, target)
        median_milliseconds(proxies[2], kind, body, 1)  # lets it finish what the load left


def compare_added_times(model: Server, gateway: Server, peer: Server, table: Table) -> None:
    def added(size: int) -> tuple[float, float]:
        body = request_body("call", size)
        direct = median_milliseconds(model, "call", body, 21)
        ours = median_milliseconds(gateway, "call", body, 21) - direct
        return ours, median_milliseconds(peer, "call", body, 7) - direct

    (small, small_peer), (large, large_peer) = added(500_000), added(5_000_000)
    cells = ["Added time, 500 KB conversation", f"{small:.1f} ms", f"LiteLLM: {small_peer:.0f} ms"]
    table.add(*cells, f"{small_peer / small:.1f}x", "")
    cells = ["Added time, 5 MB conversation", f"{large:.1f} ms", f"LiteLLM: {large_peer:.0f} ms"]
    table.compare("5 MB conversation, LiteLLM", cells, large_peer / large, 10)
    table.add("Added time, 5 MB over 500 KB", "", "", f"{large / small:.1f}x", "at most 12x")


def main() -> None:
    options, table = bench_options(__doc__), Table()
    with tempfile.TemporaryDirectory() as folder, Servers(Path(folder)) as servers:
        model = upstream(servers)
        proxies = [start(servers, model) for start in (clawgate, plain_proxy, litellm)]
        compare_added_times(model, proxies[0], proxies[2], table)
        compare_rates(servers, proxies, options.rounds, table)
    table.publish(options.json)


if __name__ == "__main__":
    main()
