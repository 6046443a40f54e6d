"""A real server process, and a client that speaks JSON-RPC to it line by line."""

import http.client
import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from itertools import count
from urllib.parse import urlsplit

from ..builders import ROOT, hear_ctrl_c

SERVE = [sys.executable, "-m", "pulse_rules", "serve"]
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "0"},
}
OUTCOME = {"action_id": "a1", "status": "success", "causal_parent_ids": ["n1"]}
LONG_AGO = "2020-01-01T00:00:00Z"
RUNAWAY = "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up) SELECT max(n) FROM up"


def document(path):
    return json.loads((ROOT / path).read_bytes())


def outcome(**changes):
    """The arguments of `emit_signal`."""
    return {
        "source": "pulse://loops/acme.main",
        "token": "OutcomeSignal",
        "data": OUTCOME,
        "to_loop_id": "acme.other",
        **changes,
    }


def statuses(report):
    return {each["id"]: each["status"] for each in report["results"]}


def sql(db, statement, *parameters):
    with closing(sqlite3.connect(db, timeout=30, isolation_level=None)) as database:
        return database.execute(statement, parameters).fetchall()


def contents(db):
    tables = ("manifests", "connections", "invocations", "signals")
    return {table: sql(db, f"SELECT * FROM {table}") for table in tables}


class Wire:
    def __init__(self, db, *flags, environment=None, cwd=None):
        self.db, self._ids = db, count(1)
        self.process = subprocess.Popen(
            [*SERVE, "--db", str(db), *map(str, flags)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | (environment or {}),
            cwd=cwd,
            preexec_fn=hear_ctrl_c,
        )

    def start(self):
        self.greeting = self.request("initialize", HELLO)
        self.write({"jsonrpc": "2.0", "method": "notifications/initialized"})
        return self

    def stop(self):
        with self.process:
            self.process.kill()

    def write(self, message):
        line = message if isinstance(message, bytes) else json.dumps(message).encode()
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def next(self):
        return json.loads(self.process.stdout.readline())

    def send(self, method, params):
        """Without waiting for the answer. Returns the request's id."""
        number = next(self._ids)
        self.write({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        return number

    def begin(self, tool, /, **arguments):
        return self.send("tools/call", {"name": tool, "arguments": arguments})

    def request(self, method, params):
        number = self.send(method, params)
        answer = self.next()
        assert answer["id"] == number
        return answer

    def attempt(self, tool, /, **arguments):
        """Whether it is an error, and the reply."""
        return unpack(self.request("tools/call", {"name": tool, "arguments": arguments}))

    def call(self, tool, /, **arguments):
        is_error, reply = self.attempt(tool, **arguments)
        assert not is_error, reply
        return reply

    def refused(self, tool, /, **arguments):
        """Also asserts that the call stored nothing, and that the caller is the one blamed."""
        before = contents(self.db)
        is_error, reply = self.attempt(tool, **arguments)
        assert is_error, reply
        assert "fault in pulse-rules" not in reply["error"]
        assert contents(self.db) == before
        return reply

    def register(self, *manifests):
        return [self.call("register_manifest", manifest=each) for each in manifests][-1]

    def receive(self, loop_id):
        return self.call("receive_signal", loop_id=loop_id, limit=200)["signals"]

    def read(self, uri):
        return json.loads(
            self.request("resources/read", {"uri": uri})["result"]["contents"][0]["text"]
        )


def unpack(answer):
    return answer["result"]["isError"], json.loads(answer["result"]["content"][0]["text"])


@contextmanager
def over_http(db, *flags, environment=None):
    """Gives the URL, and the process."""
    command = [*SERVE, "--db", str(db), "--transport", "http", "--port", "0", *map(str, flags)]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | (environment or {})
    ) as process:
        try:
            urls = (re.search("listening on (.*)", line) for line in process.stderr)
            yield next(filter(None, urls))[1], process
        finally:
            process.kill()


def post(url, body, headers):
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    with closing(http.client.HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("POST", "/mcp", body, usual | headers)
        response = connection.getresponse()
        return response.status, response.read()
