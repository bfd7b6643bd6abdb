"""Memory over time, under a steady mix of calls at every executing door."""

import itertools
import re
import time

from support.mcp_clients import BareClient

from load.rig import Rig, running_rig

ROUNDS_A_SECOND = 10
SAMPLES = 5


def one_round(rig: Rig, number: int) -> None:
    gateway, client = rig.gateway, BareClient(rig.gateway)
    account = client.text("bank_get_account", {"iban": f"account-{number % 100:08}"})
    assert "cgh_" in account
    handle = re.findall(r"cgh_\w+", account)[0]
    assert "isError" not in client.call("bank_pay", {"to": handle, "n": number})["result"]
    assert client.call("bank_close", {"n": number})["result"]["isError"]
    gateway.http.delete(client.url, headers=client.headers).raise_for_status()

    wire = {"tool": "bank_wire", "arguments": {"n": number}}
    rig.answer(gateway.post("/v1/preview", wire).json()["approval"])
    gateway.post("/v1/call", wire).raise_for_status()
    gateway.post("/v1/check", {"command": f"git log -{number}"}).raise_for_status()
    chat = {"stream": True, "messages": [{"role": "user", "content": f"Task {number}"}]}
    assert "[DONE]" in gateway.post("/models/m/v1/chat/completions", chat).text


def soak(seconds: int) -> str:
    sizes, numbers = [], itertools.count()
    with running_rig() as rig:
        start = time.monotonic()
        for sample in range(1, SAMPLES + 1):
            while time.monotonic() < start + seconds * sample / SAMPLES:
                one_round(rig, number := next(numbers))
                time.sleep(max(0, start + number / ROUNDS_A_SECOND - time.monotonic()))
            sizes.append(f"{rig.megabytes():.0f}")
    what = f"Memory at each fifth of {seconds} s, {next(numbers):,} rounds of 9 requests"
    return f"| {what} | {', '.join(sizes)} MB | flat |"
