"""Memory with many streams open and many calls waiting for a human. All then finish."""

import http.client
import json
import resource

from support.gateway import eventually

from load.rig import running_rig

CALLS_A_SESSION = 10


def crowd(streams: int, approvals: int) -> str:
    def send(path: str, body: object, token: str) -> http.client.HTTPConnection:
        connection = http.client.HTTPConnection(rig.gateway.address("Agents"), timeout=60)
        connection.request("POST", path, json.dumps(body), rig.gateway.headers(token))
        return connection

    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with running_rig() as rig:
        rig.model.holds = True
        replies = []
        for number in range(streams):
            chat = {"stream": True, "messages": [{"role": "user", "content": f"Task {number}"}]}
            replies.append(
                send("/models/m/v1/chat/completions", chat, rig.gateway.token).getresponse()
            )
            assert b"word" in replies[-1].readline()
        waiting = []
        for number in range(approvals):
            if number % CALLS_A_SESSION == 0:
                session = rig.gateway.new_session()
            wire = {"tool": "bank_wire", "arguments": {"n": number}}
            waiting.append(send("/v1/call", wire, session))
        eventually(lambda: len(rig.gateway.json("approvals")) == approvals, "the approvals")
        assert rig.gateway.call("bank_pay").is_success

        rig.model.finish()
        for approval in rig.gateway.json("approvals"):
            rig.answer(approval["id"])
        assert all(reply.read().endswith(b"[DONE]\n\n") for reply in replies)
        assert all(call.getresponse().status == 200 for call in waiting)
        peak = rig.megabytes("VmHWM")
    return f"| {streams:,} streams, {approvals} approvals | {peak:.0f} MB at most | under 300 MB |"
