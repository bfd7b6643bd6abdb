"""Real providers' replies through the model door, read by the official SDKs."""

import json
import random
import re
from itertools import count, product

import pytest
from support.gateway import Gateway, data_folder
from support.model_sdks import SDKS
from support.raw_upstream import Answer, RawUpstream

CONTENT_TYPES = {
    "json": "application/json",
    "sse": "text/event-stream",
    "ndjson": "application/x-ndjson",
}
FAMILIES = [*SDKS, "openai-compatible"]


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    gateway = Gateway(tmp_path_factory.mktemp("recordings"))
    with RawUpstream() as upstream:
        rules = {"default": "allow", "mcp": {"forbidden_*": "deny"}}
        yield gateway.serve({**rules, "models": {"m": {"url": upstream.url}}}), upstream
    gateway.stop()


def recordings(family):
    folder = data_folder("llm-streams")
    entries = map(json.loads, (folder / "index.jsonl").read_text().splitlines())
    found = [entry for entry in entries if entry["name"].startswith(family + "/")]
    assert len(found) >= 10
    for entry in found:
        request = (folder / f"{entry['name']}.request.json").read_bytes()
        yield (
            entry,
            request,
            (folder / f"{entry['name']}.response.{entry['response']}").read_bytes(),
        )


def cut_at_random(entry, reply):
    places = sorted(random.Random(entry["name"]).sample(range(len(reply)), 12))
    parts = [reply[start:end] for start, end in zip([0, *places], [*places, None], strict=True)]
    return Answer(parts, {"Content-Type": CONTENT_TYPES[entry["response"]]})


def with_calls_forbidden(reply, names, denied):
    """Renames the chosen calls. Where two share a name, the reply spells it once for each."""
    order = count()

    def renamed(match):
        position = next(order) if len(set(names)) < len(names) else names.index(match[2].decode())
        return match[1] + (b"forbidden_" if denied[position] else b"") + match[2] + b'"'

    return re.sub(rb'("name":\s*")(%s)"' % "|".join(names).encode(), renamed, reply)


@pytest.mark.parametrize("family", FAMILIES)
def test_with_nothing_to_remove_both_bodies_keep_their_bytes(door, family):
    gateway, upstream = door
    for entry, request, reply in recordings(family):
        upstream.answer = cut_at_random(entry, reply)
        url = f"{gateway.url}/models/m{entry['endpoint']}"
        answer = gateway.http.post(url, content=request, headers=gateway.headers())
        assert upstream.requests[-1].body == request, entry["name"]
        assert answer.content == reply, entry["name"]


@pytest.mark.parametrize("family", FAMILIES)
def test_the_sdk_reads_what_is_left_with_each_subset_denied(door, family):
    gateway, upstream = door
    ask = SDKS.get(family, SDKS["openai-chat"])
    for entry, _, reply in recordings(family):
        names, streams = entry["tool_calls"], entry["response"] != "json"
        upstream.answer = cut_at_random(entry, reply)
        original = ask(upstream.url, "key", streams)
        assert [name for name, _ in original.calls] == names
        for denied in product([False, True], repeat=len(names)):
            upstream.answer = cut_at_random(entry, with_calls_forbidden(reply, names, denied))
            seen = ask(f"{gateway.url}/models/m", gateway.token, streams)
            kept = [call for call, gone in zip(original.calls, denied, strict=True) if not gone]
            assert seen.calls == kept, (entry["name"], denied)
            assert seen.text.count("Clawgate denied this call") == sum(denied), entry["name"]
            assert seen.promises_call == (original.promises_call and bool(kept)), entry["name"]
