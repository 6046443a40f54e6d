"""Round trips to `pulse-rules serve`, from one client that waits for each answer."""

import http.client
import json
import random
import sqlite3
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from workloads import manifest

LEAST_EMITS_A_SECOND = 500
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "0"},
}
SIGNAL = {
    "source": "pulse://loops/acme.main",
    "token": "OutcomeSignal",
    "data": {"action_id": "a1", "status": "success", "causal_parent_ids": ["n1"]},
    "trace_id": "t1",
    "to_loop_id": "acme.other",
}
ROUNDS, CALLS, STORED = 7, 2000, 100_000

REGISTRIES, MOST_GROWTH, TRIES = (50, 5000), 1.5, 31
QUERY = "SELECT kind, count(*) FROM phase NATURAL JOIN current GROUP BY ALL"
_ids = count(1)


def request(method: str, params: dict[str, Any]) -> bytes:
    message = {"jsonrpc": "2.0", "id": next(_ids), "method": method, "params": params}
    return json.dumps(message).encode() + b"\n"


def call(tool: str, **arguments: object) -> bytes:
    return request("tools/call", {"name": tool, "arguments": arguments})


def reply_in(answer: bytes) -> dict[str, Any]:
    result = json.loads(answer)["result"]
    if result["isError"]:
        raise RuntimeError(result)
    return json.loads(result["content"][0]["text"])


class Stdio:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        self.send(request("initialize", HELLO))
        process.stdout.readline()
        self.send(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')

    def send(self, message: bytes) -> None:
        self._process.stdin.write(message)
        self._process.stdin.flush()

    def next(self) -> dict[str, Any]:
        return reply_in(self._process.stdout.readline())

    def emit(self) -> dict[str, Any]:
        self.send(call("emit_signal", **SIGNAL))
        return self.next()


@contextmanager
def server(command: str, db: Path, *flags: str) -> Iterator[subprocess.Popen[bytes]]:
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([command, "serve", "--db", str(db), *flags], **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


def rate(emit: Callable[[], object]) -> float:
    def one_round() -> float:
        start = time.perf_counter()
        for _ in range(CALLS):
            emit()
        return CALLS / (time.perf_counter() - start)

    return statistics.median(one_round() for _ in range(ROUNDS))


def rate_over_http(command: str, db: Path) -> float:
    headers = {
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": HELLO["protocolVersion"],
    }
    with server(command, db, "--transport", "http", "--port", "0") as process:
        url = next(line for line in process.stderr if b"listening on" in line).decode()
        with closing(http.client.HTTPConnection(url.split("/")[2])) as connection:

            def emit() -> object:
                connection.request("POST", "/mcp", call("emit_signal", **SIGNAL), headers)
                return reply_in(connection.getresponse().read())

            return rate(emit)


def beside_an_audit(client: Stdio) -> tuple[float, list[float]]:
    """How long the audit takes, and each round trip that is made meanwhile."""
    start, trips = time.perf_counter(), []
    client.send(call("audit_trace"))
    while True:
        before = time.perf_counter()
        if "envelope" not in client.emit():
            return time.perf_counter() - start, trips
        trips.append(time.perf_counter() - before)


def fill_registry(db: Path, size: int) -> None:
    """Straight into the file, as os-pulse would."""
    rng = random.Random(1)
    loops = (manifest(rng, number, size) for number in range(size))
    rows = ((each["loop_id"], each["version"], json.dumps(each)) for each in loops)
    with closing(sqlite3.connect(db)) as database, database:
        values = "(?, ?, '0.2', NULL, 'required', ?, NULL, 0, NULL, NULL)"
        database.executemany(f"INSERT INTO manifests VALUES {values}", rows)


def registry_costs(command: str, scratch: Path) -> dict[str, list[float]]:
    """Each call's median seconds, for each size of registry. The servers take turns."""
    with ExitStack() as servers:
        clients = []
        for size in REGISTRIES:
            db = scratch / f"registry-{size}.db"
            clients.append(Stdio(servers.enter_context(server(command, db))))
            fill_registry(db, size)
        times = defaultdict(lambda: [[] for _ in clients])
        for number in range(TRIES):
            newcomer = manifest(random.Random(number), 10_000 + number, min(REGISTRIES))
            for name, request in (
                ("`register_manifest`", call("register_manifest", manifest=newcomer)),
                ("`query_facts`, after that", call("query_facts", sql=QUERY)),
                ("`query_facts`, with nothing changed", call("query_facts", sql=QUERY)),
            ):
                for client, spent in zip(clients, times[name], strict=True):
                    start = time.perf_counter()
                    client.send(request)
                    client.next()
                    spent.append(time.perf_counter() - start)
    return {name: list(map(statistics.median, each)) for name, each in times.items()}


def serves_fast_enough(command: str, scratch: Path) -> Iterator[bool]:
    sizes = " | ".join(f"{size:,} manifests" for size in REGISTRIES)
    print(f"\n| Call | {sizes} | Ratio |\n|---|---|---|---|")
    for name, (few, many) in registry_costs(command, scratch).items():
        print(f"| {name} | {few:.2f} s | {many:.2f} s | {many / few:.2f}× |", flush=True)
        yield many / few <= MOST_GROWTH
    print("\n| `emit_signal` | Round trips a second |\n|---|---|")
    with server(command, scratch / "stdio.db") as process:
        client = Stdio(process)
        rates = {"over stdio": rate(client.emit)}
        for _ in range(STORED - ROUNDS * CALLS):
            client.emit()
        seconds, trips = beside_an_audit(client)
    audit = f"{STORED:,} signals ({seconds:.1f} s; slowest trip {max(trips) * 1000:.0f} ms)"
    rates[f"over stdio, during an audit of {audit}"] = len(trips) / seconds
    rates["over HTTP"] = rate_over_http(command, scratch / "http.db")
    for name, figure in rates.items():
        print(f"| {name} | {figure:,.0f} |", flush=True)
        yield figure >= LEAST_EMITS_A_SECOND
