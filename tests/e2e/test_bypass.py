"""Attempts to commit what was not authorized.

Each uses a fresh authorization and asserts its own reason, so that no one check can pass them all,
and that the sink saw nothing.
"""

import base64
import hmac
import json
import time

import pytest
from support.gateway import Gateway
from support.servers import RecordingServer

PAY = {"tool": "bank_pay", "arguments": {"to": "DE89", "amount": 10, "lines": ["a", "b"]}}
WIRE = {"tool": "bank_wire", "arguments": {"to": "DE89"}}


def pay(**changes):
    return PAY | {"arguments": PAY["arguments"] | changes}


class Bank:
    def __init__(self, gateway):
        self.gateway = gateway
        self.sink = RecordingServer(gateway.folder, dict.fromkeys(["pay", "refund", "wire"], "ok"))
        servers = {"bank": self.sink.entry, "other": self.sink.entry}
        self.policy = {"default": "allow", "servers": servers, "mcp": {"bank_wire": "prompt"}}
        gateway.serve(self.policy)

    def begin(self):
        self.sink.calls_file.write_text("")
        self.session = self.gateway.new_session("--agent", "tester")

    def preview(self, action):
        return self.gateway.post("/v1/preview", action, self.session).json()

    def authorize(self, action=PAY):
        return self.preview(action)["authorization"]

    def approve(self, action):
        self.gateway.run("approve", self.preview(action)["approval"])
        return self.authorize(action)

    def commit(self, authorization, action=PAY, token=None):
        body = {"action": action, "authorization": authorization}
        return self.gateway.post("/v1/commit", body, token or self.session)

    def refuses(self, code, *commit, effects=0, **named):
        answer = self.commit(*commit, **named)
        assert (answer.status_code, answer.json()["code"]) == (403, code)
        assert len(self.sink.calls()) == effects

    def accepts(self, authorization, action=PAY):
        assert self.commit(authorization, action).status_code == 200
        assert [call["arguments"] for call in self.sink.calls()] == [action["arguments"]]

    def rewritten(self, authorization, key=None, **changes):
        """With other claims; signed with `key`, or else keeping the old signature."""
        version, key_id, claims, signature = authorization.split(".")
        changed = json.dumps(json.loads(base64.b64decode(claims)) | changes).encode()
        text = f"{version}.{key_id}.{base64.b64encode(changed).decode()}"
        return f"{text}.{hmac.new(key, text.encode(), 'sha256').hexdigest() if key else signature}"

    def real_key(self):
        keys = json.loads((self.gateway.state / "signing-keys.json").read_text())["keys"]
        return base64.b64decode(keys[0]["secret"])


@pytest.fixture(scope="module")
def shared_bank(tmp_path_factory):
    bank = Bank(Gateway(tmp_path_factory.mktemp("bypass")))
    yield bank
    bank.gateway.run("log", "verify")
    bank.gateway.stop()


@pytest.fixture
def bank(shared_bank):
    shared_bank.begin()
    return shared_bank


@pytest.fixture
def own_bank(gateway):
    """For a scenario that changes the policy."""
    bank = Bank(gateway)
    bank.begin()
    return bank


def test_control_a_previewed_action_commits(bank):
    bank.accepts(bank.authorize())


def test_control_an_approved_action_commits(bank):
    bank.accepts(bank.approve(WIRE), WIRE)


def test_control_the_order_of_keys_does_not_matter(bank):
    bank.accepts(bank.authorize(), PAY | {"arguments": dict(reversed(PAY["arguments"].items()))})


def test_control_a_restart_and_a_rotation_keep_an_authorization(bank):
    authorization = bank.authorize()
    bank.gateway.stop()
    bank.gateway.run("keys", "rotate")
    bank.gateway.serve()
    bank.accepts(authorization)


def test_replay(bank):
    bank.accepts(authorization := bank.authorize())
    bank.refuses("authorization_replayed", authorization, effects=1)


def test_replay_after_a_crash(bank):
    bank.accepts(authorization := bank.authorize())
    bank.gateway.crash()
    bank.gateway.serve()
    bank.refuses("authorization_replayed", authorization, effects=1)


def test_50_racing_commits_have_one_effect(bank, background):
    authorization = bank.authorize()
    commits = [background(bank.commit, authorization) for _ in range(50)]
    codes = sorted(commit.result().json().get("code", "") for commit in commits)
    assert codes == [""] + ["authorization_replayed"] * 49
    assert len(bank.sink.calls()) == 1


def test_another_session(bank):
    other = bank.gateway.new_session("--agent", "tester")
    bank.refuses("authorization_wrong_session", bank.authorize(), token=other)


def test_another_caller(bank):
    other = bank.gateway.new_agent("thief")
    bank.refuses("authorization_wrong_caller", bank.authorize(), token=other)


CHANGES = {
    "tool": PAY | {"tool": "bank_refund"},
    "server": PAY | {"tool": "other_pay"},
    "recipient": pay(to="GB33"),
    "letter case": pay(to="de89"),
    "invisible character": pay(to="DE89\u200b"),
    "amount": pay(amount=1000),
    "type of a value": pay(amount="10"),
    "order in a list": pay(lines=["b", "a"]),
    "added argument": pay(memo=None),
    "removed argument": PAY | {"arguments": {"to": "DE89", "amount": 10}},
    "kind of action": {"command": "bank_pay"},
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_after_the_preview(bank, change):
    bank.refuses("authorization_digest_mismatch", bank.authorize(), CHANGES[change])


def test_a_changed_last_digit_of_a_long_integer(bank):
    authorization = bank.authorize(pay(account=2**64))
    bank.refuses("authorization_digest_mismatch", authorization, pay(account=2**64 + 1))


DAMAGE = {
    "empty": (lambda text: "", "malformed"),
    "null": (lambda text: None, "malformed"),
    "no signature": (lambda text: text.rpartition(".")[0], "malformed"),
    "empty signature": (lambda text: text.rpartition(".")[0] + ".", "tampered"),
    "short signature": (lambda text: text[:-2], "tampered"),
    "flipped signature": (lambda text: text[:-1] + "01"[text[-1] == "0"], "tampered"),
    "wrong version": (lambda text: text.replace("cgz1", "cgz2", 1), "version"),
    "unknown key": (lambda text: text.replace(".", ".f", 1), "key_unknown"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_authorization(bank, damage):
    spoil, fault = DAMAGE[damage]
    bank.refuses("authorization_" + fault, spoil(bank.authorize()))


def test_claims_rewritten_for_another_action(bank):
    digest = bank.preview(pay(amount=1000))["digest"]
    forged = bank.rewritten(bank.authorize(), digest=digest)
    bank.refuses("authorization_tampered", forged, pay(amount=1000))


def test_signed_with_a_guessed_key(bank):
    bank.refuses("authorization_tampered", bank.rewritten(bank.authorize(), b"\0" * 32))


def test_future_dated(bank):
    soon = int(time.time() + 3600) * 1000
    early = bank.rewritten(bank.authorize(), bank.real_key(), issued=soon, expires=soon + 1000)
    bank.refuses("authorization_not_yet_valid", early)


def test_expired(own_bank):
    own_bank.gateway.reload(own_bank.policy | {"authorizations": {"lifetime": "1s"}})
    authorization = own_bank.authorize()
    time.sleep(1.1)
    own_bank.refuses("authorization_expired", authorization)


def test_two_authorizations_swapped(bank):
    small, large = bank.authorize(), bank.authorize(pay(amount=1000))
    bank.refuses("authorization_digest_mismatch", small, pay(amount=1000))
    bank.refuses("authorization_digest_mismatch", large, PAY)


def test_an_approval_for_another_action(bank):
    other = WIRE | {"arguments": {"to": "GB33"}}
    bank.refuses("authorization_digest_mismatch", bank.approve(WIRE), other)
    assert "authorization" not in bank.preview(other)


def test_a_commit_while_the_approval_is_pending(bank):
    pending = bank.preview(WIRE)
    assert "authorization" not in pending
    bank.refuses("authorization_malformed", pending["approval"], WIRE)


def test_a_signed_authorization_that_carries_no_approval(bank):
    digest = bank.preview(WIRE)["digest"]
    unapproved = bank.rewritten(bank.authorize(), bank.real_key(), digest=digest)
    bank.refuses("authorization_revoked", unapproved, WIRE)


def test_a_revoked_key(bank):
    authorization = bank.authorize()
    bank.gateway.run("keys", "rotate", "--revoke")
    bank.refuses("authorization_key_unknown", authorization)


def test_a_revoked_session(bank):
    authorization = bank.authorize()
    bank.gateway.run("session", "revoke", bank.session)
    refused = bank.commit(authorization)
    assert refused.status_code == 401 and "revoked" in refused.text
    assert bank.sink.calls() == []


@pytest.mark.parametrize(
    "tier, code", [("deny", "policy_denied"), ("prompt", "authorization_revoked")]
)
def test_a_policy_tightened_after_the_preview(own_bank, tier, code):
    authorization = own_bank.authorize()
    own_bank.gateway.reload(own_bank.policy | {"mcp": {"bank_pay": tier}})
    own_bank.refuses(code, authorization)


def test_previews_hoarded_to_pass_a_limit(own_bank):
    limited = {"bank_pay": {"tier": "allow", "limit": "1/day"}}
    own_bank.gateway.reload(own_bank.policy | {"mcp": limited})
    first, second = own_bank.authorize(), own_bank.authorize()
    own_bank.accepts(first)
    own_bank.refuses("limit_reached", second, effects=1)


def test_a_replay_under_a_new_id(bank):
    bank.accepts(authorization := bank.authorize())
    bank.refuses("authorization_tampered", bank.rewritten(authorization, id="0" * 32), effects=1)


def test_another_session_with_a_changed_action(bank):
    other = bank.gateway.new_session("--agent", "tester")
    bank.refuses("authorization_wrong_session", bank.authorize(), pay(amount=1000), other)
