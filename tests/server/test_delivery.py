"""A client may die at any point of a `receive_signal`."""

import json
import socket
import sqlite3
import struct
import time
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest

from pulse_rules.server.database import open_for_serving

from .support import OUTCOME, Wire, outcome, over_http, sql

pytestmark = pytest.mark.slow

IDS = [f"s{number}" for number in range(20)]
# Together, more than a pipe or a socket holds.
BULKY = {**OUTCOME, "causal_parent_ids": ["n" * 1_000_000]}
POINTS = ["asking", "before the reply", "waiting for the lock", "in the reply", "after the reply"]


def eventually(probe):
    deadline = time.monotonic() + 30
    while not (result := probe()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def ids_in(reply):
    return [signal["ce_id"] for signal in reply["signals"]]


def fill(server, data=OUTCOME):
    for each in IDS:
        server.call("emit_signal", **outcome(id=each, data=data))


def undelivered(db):
    return [each for (each,) in sql(db, "SELECT ce_id FROM signals WHERE delivered_at IS NULL")]


def receiving(**arguments):
    params = {"name": "receive_signal", "arguments": {"loop_id": "acme.other", **arguments}}
    return json.dumps({"jsonrpc": "2.0", "id": 99, "method": "tools/call", "params": params})


class StdioClient:
    def __init__(self, db, cleanup):
        self._wire = Wire(db).start()
        cleanup.callback(self._wire.stop)
        self._process = self._wire.process
        self.read = self._process.stdout.read1

    def framed(self, message):
        return f"{message}\n".encode()

    def send(self, data):
        self._process.stdin.write(data)
        self._process.stdin.flush()

    def send_and_die(self, data):
        self._process.stdout.close()
        self.send(data)
        self.die()

    def die(self):
        self._process.stdout.close()
        self._process.stdin.close()

    def wait_for_server(self):
        assert self._process.wait(30) == 0


class HttpClient:
    """It closes as a killed process does: with a reset if anything is unread."""

    def __init__(self, db, cleanup):
        url, self._server = cleanup.enter_context(over_http(db))
        self._address = urlsplit(url)
        self._socket = socket.create_connection((self._address.hostname, self._address.port))
        cleanup.enter_context(self._socket)
        self.send, self.read, self.die = self._socket.sendall, self._socket.recv, self._socket.close

    def framed(self, message):
        headers = (
            f"POST /mcp HTTP/1.1\r\nHost: {self._address.netloc}\r\nContent-Length: {len(message)}"
            "\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream"
        )
        return f"{headers}\r\n\r\n{message}".encode()

    def send_and_die(self, data):
        # Held back, so that the request and the close arrive together.
        self._socket.send(data, getattr(socket, "MSG_MORE", 0))
        self.die()

    def reset(self):
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.die()

    def wait_for_server(self):
        time.sleep(0.5)
        assert self._server.poll() is None


def die_at(point, client, request, db):
    if point == "asking":
        client.send_and_die(request[:-20])
    elif point == "before the reply":
        client.send_and_die(request)
    elif point == "waiting for the lock":
        with closing(sqlite3.connect(db, timeout=30, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            client.send(request)
            time.sleep(0.2)
            client.die()
    else:
        client.send(request)
        seen = b""
        while (b"s0" if point == "in the reply" else b'"isError"') not in seen:
            seen += client.read(2**16)
        client.die()
    client.wait_for_server()


@pytest.mark.parametrize("point", POINTS)
@pytest.mark.parametrize("acknowledge", [True, False], ids=["acknowledged", "plain"])
@pytest.mark.parametrize("kind", [StdioClient, HttpClient], ids=["stdio", "http"])
def test_a_client_that_dies_loses_nothing(server, kind, acknowledge, point):
    fill(server, BULKY if point == "in the reply" else OUTCOME)
    request = receiving(**({"ack_timeout_seconds": 0.5} if acknowledge else {}))
    with ExitStack() as cleanup:
        client = kind(server.db, cleanup)
        die_at(point, client, client.framed(request), server.db)
        if point == "after the reply" and not acknowledge:
            assert (undelivered(server.db), server.receive("acme.other")) == ([], [])
            return
        assert undelivered(server.db) == IDS
        # Only a reply that was written has to wait for its acknowledgement's time.
        wait = eventually if point == "after the reply" else lambda probe: probe()
        assert [each["ce_id"] for each in wait(lambda: server.receive("acme.other"))] == IDS


def test_a_reset_connection_loses_nothing(server):
    fill(server, BULKY)
    with ExitStack() as cleanup:
        client = HttpClient(server.db, cleanup)
        client.send(client.framed(receiving()))
        client.read(100)
        client.reset()
        assert len(eventually(lambda: server.receive("acme.other"))) == len(IDS)


def test_a_server_that_is_killed_while_it_writes_loses_nothing(server, launch):
    fill(server, BULKY)
    doomed = launch(db=server.db).start()
    doomed.write(receiving(ack_timeout_seconds=0.5).encode())
    doomed.process.stdout.read(100)
    doomed.process.kill()
    assert len(eventually(lambda: server.receive("acme.other"))) == len(IDS)


def test_a_slow_reader_keeps_its_signals(server, launch):
    fill(server, BULKY)
    slow = launch(db=server.db).start()
    slow.write(receiving(ack_timeout_seconds=1).encode())
    slow.process.stdout.read(100)
    time.sleep(1.5)
    assert (server.receive("acme.other"), undelivered(server.db)) == ([], IDS)


def test_a_cancelled_call_loses_nothing(server, launch):
    fill(server)
    other = launch(db=server.db).start()
    cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 99}}
    other.write(f"{receiving()}\n{json.dumps(cancel)}".encode())
    other.process.stdin.close()
    written = other.process.stdout.read()
    assert other.process.wait(30) == 0
    assert len(server.receive("acme.other")) == (0 if b"s19" in written else len(IDS))


def test_a_signal_returns_until_it_is_acknowledged(server):
    fill(server)
    first = server.call("receive_signal", loop_id="acme.other", limit=3, ack_timeout_seconds=0.3)
    assert (ids_in(first), first["ack_timeout_seconds"]) == (IDS[:3], 0.3)
    assert not any("redelivered" in each for each in first["signals"])
    rest = server.call("receive_signal", loop_id="acme.other", acknowledge=True)
    assert (ids_in(rest)[-17:], rest["ack_timeout_seconds"]) == (IDS[3:], 60)

    def acknowledge(*ids):
        return server.call("acknowledge_signals", loop_id="acme.other", ce_ids=ids)

    assert acknowledge("s1") == {"acknowledged": 1, "already_delivered": 0}
    time.sleep(0.4)
    assert acknowledge("s1", "s2") == {"acknowledged": 1, "already_delivered": 1}
    assert [(s["ce_id"], s["redelivered"]) for s in server.receive("acme.other")] == [("s0", True)]
    server.read("pulse://runtime/health")
    assert undelivered(server.db) == IDS[3:]


def test_only_what_a_loop_has_received_can_be_acknowledged(server):
    fill(server)
    server.call("receive_signal", loop_id="acme.other", limit=1, acknowledge=True)
    for loop_id, ids, unknown in (
        ("acme.other", ["s0", "s1", "x"], ["s1", "x"]),
        ("acme.main", ["s0"], ["s0"]),
    ):
        refusal = server.refused("acknowledge_signals", loop_id=loop_id, ce_ids=ids)
        assert refusal["ce_ids"] == unknown


def test_every_commit_is_synced(tmp_path):
    with closing(open_for_serving(str(tmp_path / "pulse.db"))) as database:
        assert database.execute("PRAGMA synchronous").fetchone()[0] == 2
