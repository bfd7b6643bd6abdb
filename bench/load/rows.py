"""The time of a call, with few and with many rows in each table that a call touches."""

import contextlib
import sqlite3
import statistics
import subprocess
import time

from support.postgres import Cluster

from load.rig import Rig, running_rig

CALLS = 400
LATER = 4_000_000_000_000
# `id` differs in each row, and `n` counts from 1.
FILLERS = {
    "spent_authorizations (id, expires)": f"id, {LATER}",
    "sessions (id, agent, kind, task, trust, created, last_seen)": (
        "id, 'tester', 'door', '', 4, n, n"
    ),
    "approvals (id, digest, agent, session, door, action, type, reason, rule, grant_subject,"
    " status, created, expires)": (
        f"id, id, 'tester', id, 'api', '{{}}', '', '', '', '', 'denied', n, {LATER}"
    ),
    "handles (handle, agent, session, sealed, rules, is_json, watch, agent_knows, expires,"
    " revision)": f"id, 'tester', id, '', '[]', 0, 1, 0, {LATER}, n",
}


def fill(rig: Rig, store: str, rows: int) -> None:
    numbers = (
        f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers"
        f" WHERE n < {rows // len(FILLERS)})"
    )
    script = ";".join(
        f"{numbers} INSERT INTO {table} SELECT {values}"
        f" FROM (SELECT n, 'row' || n AS id FROM numbers) AS made"
        for table, values in FILLERS.items()
    )
    if store != "sqlite":
        subprocess.run(["psql", "--quiet", store, "--command", script + ";ANALYZE"], check=True)
        return
    with contextlib.closing(sqlite3.connect(rig.gateway.state / "clawgate.db")) as database:
        database.executescript(script)


def timed_pair(rig: Rig, number: int) -> float:
    start = time.perf_counter()
    rig.gateway.call("bank_get_account", {"iban": f"account-{number:08}"}).raise_for_status()
    rig.gateway.call("bank_pay", {"n": number}).raise_for_status()
    return (time.perf_counter() - start) * 1000


def cost_by_rows(name: str, stores: list[str], many: int) -> str:
    with running_rig(stores[0]) as small, running_rig(stores[1]) as large:
        fill(small, stores[0], 1000)
        fill(large, stores[1], many)
        times = [(timed_pair(small, n), timed_pair(large, n)) for n in range(CALLS)]
    few_ms, many_ms = map(statistics.median, zip(*times, strict=True))
    what = f"{name}: a sealed read and a write, at 1,000 and {many:,} rows"
    return f"| {what} | {few_ms:.1f} and {many_ms:.1f} ms | flat |"


def costs(many: int) -> str:
    cluster = Cluster()
    try:
        shared = cost_by_rows("PostgreSQL", [cluster.new_database(), cluster.new_database()], many)
    finally:
        cluster.remove()
    return cost_by_rows("SQLite", ["sqlite"] * 2, many) + "\n" + shared
