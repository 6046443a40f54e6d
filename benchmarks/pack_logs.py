"""Logs for the Dialogica and Mnemoverse packs: sound ones, and those that could be quadratic."""

import json
from base64 import b64encode
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

Lines = Iterator[dict[str, Any]]

SIGNATURE = b64encode(bytes(64)).decode()
UUID = "7c0f1a52-3e9b-4d68-8a21-5b6c9d0e4f13"


def call(path: str, loop: int, pulse: int, keys: list[str], **header: object) -> dict[str, Any]:
    fixed = {"loop_id": f"{loop:064x}", "pulse_n": pulse, "merkle_tip": f"{pulse:064x}"}
    turn = {"turn_id": f"{loop}-{pulse}", "ciphertext": "AAAA"} if path == "/turn" else {}
    return {
        "call": path,
        "sender": "a",
        **turn,
        "header": {**fixed, "participants": keys, **header},
    }


def conversation(loop: int) -> Lines:
    yield call("/loop/start", loop, 0, ["a"], roles={"m": "moderator"})
    for pulse in count(1, 10):
        guest = {"participants_delta": [key := f"guest-{pulse}"]}
        yield call("/loop/participants", loop, pulse, ["a", key], **guest)
        for later in range(pulse + 1, pulse + 9):
            yield call("/turn", loop, later, ["a", key], p_token="", moderator_sig=SIGNATURE)
        yield call("/loop/participants", loop, pulse + 9, ["a"], **guest)


def many_loops() -> Lines:
    return (line for loop in count() for line in islice(conversation(loop), 50))


def one_loop() -> Lines:
    return conversation(0)


def everyone_joins_and_none_is_listed() -> Lines:
    yield call("/loop/start", 0, 1, ["a"])
    for number in count():
        key, role = f"key-{number}", ("participant", "moderator")[number % 2]
        joining = {"participants_delta": [key], "roles": {key: role}}
        yield call("/loop/participants", 0, number % 1000, [], **joining)
        yield call("/turn", 0, number, [], p_token="")


def message(contract: str, task: int, **payload: object) -> dict[str, Any]:
    versioned = {"version": "v0"} if contract.endswith(".v0") else {}
    return {"contract": contract, "task_id": str(task), "payload": versioned | payload}


def opening(task: int, tokens: int) -> Lines:
    asked = {"id": UUID, "intent": "why", "request_id": str(task)}
    yield message("render_request.v0", task, **asked, budgets={"tokens_max": tokens})
    yield message("stream_init.v0", task, task_id=str(task))


def delivery(task: int) -> Lines:
    yield from opening(task, 10**9)
    for seq in count():
        yield message("chunk", task, seq=seq, ts=seq * 100, cost_tokens=5, request_id=str(task))
        if seq % 8 == 7:
            yield message("signal.v0", task, seq=seq, signal="ack")
            yield message("budget", task, request_id=str(task), by="HCS", budgets={"time_ms": 900})


def many_streams() -> Lines:
    return (line for task in count() for line in islice(delivery(task), 50))


def one_stream() -> Lines:
    return delivery(0)


def numbers_restart_and_acks_lag() -> Lines:
    yield from opening(0, 5000)
    for number in count():
        yield message("chunk", 0, seq=number % 500, ts=number, cost_tokens=5, request_id="0")
        if number % 3 == 0:
            yield message("signal.v0", 0, seq=number * 7 % 400, signal="ack")


LOGS: dict[str, list[Callable[[], Lines]]] = {
    "dialogica": [many_loops, one_loop, everyone_joins_and_none_is_listed],
    "mnemoverse": [many_streams, one_stream, numbers_restart_and_acks_lag],
}


def write_pack_log(path: Path, shape: Callable[[], Lines], length: int) -> None:
    with path.open("w") as file:
        file.writelines(json.dumps(line) + "\n" for line in islice(shape(), length))
