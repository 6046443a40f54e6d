"""Each pack's stateful rules again, as a plain loop over its input, to hold the Datalog to."""

import json
from collections import Counter, defaultdict
from types import SimpleNamespace

CAPS = {"participant": 2, "assistant": 2, "moderator": 1, "facilitator": 1}
LADDER = ["named", "number", "range", "spread"]


def dialogica(calls):
    """The ids that each line raises. Every call is well-formed, and every signature too."""
    loops, turns = {}, set()
    for line, call in enumerate(calls, 1):
        is_start, name = call["call"] == "/loop/start", call["header"]["loop_id"]
        if is_start == (name in loops) or call.get("turn_id") in turns:
            yield line, "DLG11"
            continue
        turns |= {call["turn_id"]} if "turn_id" in call else set()
        fresh = SimpleNamespace(creator=call["sender"], present=set(), roles={}, pulses=[])
        yield from ((line, test) for test in _dialogica_call(loops.setdefault(name, fresh), call))


def _dialogica_call(loop, call):
    header, path, sender = call["header"], call["call"], call["sender"]
    delta, named = header.get("participants_delta", []), header.get("roles", {})
    before, given = dict.fromkeys(loop.present, "participant") | loop.roles, False
    if path == "/loop/start":
        loop.present, loop.roles = set(header["participants"]), dict(named)
    if path == "/loop/role":
        loop.roles[call["pub_key"]], given = call["role"], True
    for key in set(delta) if path == "/loop/participants" else ():
        loop.present ^= {key}
        if key not in loop.present:
            loop.roles.pop(key, None)
        elif key in named:
            loop.roles[key], given = named[key], given or named[key] != "participant"
    after = dict.fromkeys(loop.present, "participant") | loop.roles

    is_creator = sender == loop.creator and path != "/turn"
    is_admitted = is_creator or sender in before
    claims = {named.get(sender), call.get("role") if path == "/turn" else None} - {None}
    holders, pulse = Counter(after.values()), header["pulse_n"]
    raised = {
        "DLG02": path == "/turn"
        and ("moderator" in before.values()) != ("moderator_sig" in header),
        "DLG03": pulse not in loop.pulses and pulse < max(loop.pulses, default=0),
        "DLG04": pulse in loop.pulses,
        "DLG05": is_admitted and claims - {before.get(sender), after.get(sender)},
        "DLG06": set(header["participants"]) != loop.present
        or len(set(delta)) < len(delta)
        or (delta and path != "/loop/participants"),
        "DLG08": given and is_admitted and not is_creator and before[sender] != "moderator",
        "DLG09": any(before.get(k) != r and holders[r] > CAPS.get(r, 99) for k, r in after.items()),
        "DLG10": not is_admitted,
    }
    loop.pulses.append(pulse)
    return [test for test, holds in raised.items() if holds]


def mnemoverse(lines):
    """The ids that each line raises, and for MNE11 what is in flight. Every line is well-formed."""
    requests, streams = {}, {}
    for number, line in enumerate(lines, 1):
        contract, payload = line["contract"], line["payload"]
        if contract == "render_request.v0":
            limit = payload["budgets"].get("tokens_max", 2048)
            requests[payload["request_id"]] = SimpleNamespace(limit=limit, sum=0, is_over=False)
        elif contract == "stream_init.v0":
            streams[payload["task_id"]] = SimpleNamespace(sent=[], flying=[], paused=False, run=[])
        elif payload.get("request_id") not in (None, *requests) or line.get("task_id") not in (
            None,
            *streams,
        ):
            yield number, "MNE04", None
        else:
            if request := requests.get(payload.get("request_id")):
                yield from ((number, test, None) for test in _spend(request, contract, payload))
            if stream := streams.get(line.get("task_id")):
                yield from ((number, *each) for each in _flow(stream, payload))


def _spend(request, contract, payload):
    if contract == "budget":
        if payload["budgets"]["tokens_max"] > request.limit:
            yield "MNE05"
        request.limit = min(request.limit, payload["budgets"]["tokens_max"])
    elif contract == "chunk":
        request.sum += payload["cost_tokens"]
        if request.sum > request.limit and not request.is_over:
            request.is_over = True
            yield "MNE06"
    elif sum(each["cost_tokens"] for each in payload["fragments"]) > request.limit:
        yield "MNE06"


def _flow(stream, payload):
    seq, signal, highest = payload["seq"], payload.get("signal"), max(stream.sent, default=-1)
    if signal == "ack":
        stream.flying = [each for each in stream.flying if each > seq]
        yield from [("MNE12", None)] * (seq > highest)
    elif signal:
        stream.paused = signal == "pause"
    else:
        is_hasty = stream.run and payload["ts"] - stream.run[-1] < 90
        stream.run = [*(stream.run if is_hasty else ()), payload["ts"]]
        stream.sent.append(seq)
        stream.flying.append(seq)
        yield from [("MNE11", list(stream.flying))] * (len(stream.flying) > 16)
        yield from [("MNE12", None)] * (seq <= highest)
        yield from [("MNE13", None)] * (len(stream.run) > 3)
        yield from [("MNE15", None)] * stream.paused


def brunch(captures, rows, accepted):
    """The first fault of each slot of each node. `rows` has each slot's precision and yes or no."""
    superseded = {each.get("supersedes") for each in captures}
    slots = defaultdict(list)
    for each in captures:
        if each["id"] not in superseded:
            said = each["content"]["value"]
            slots[said["node"], said["slot"]].append(each)
    for node in {node for node, _ in slots}:
        for slot, row in rows.items():
            if test := _first_fault(slots[node, slot], *row, accepted):
                yield node, slot, test


def _first_fault(readings, demanded, may_be_absent, accepted):
    said = [each["content"]["value"] for each in readings]
    statuses = [each["epistemicStatus"] for each in readings]
    if not said:
        return "BRU06"
    if len({json.dumps(each) for each in said}) > 1:
        regimes = sorted(each.get("sourceRegime", "") for each in said)
        return "BRU08" if regimes == ["practiced", "prescribed"] else "BRU07"
    if ("explicit" if "explicit" in statuses else statuses[0]) not in accepted:
        return "BRU09"
    if not any("evidence" in each for each in readings):
        return "BRU10"
    if absence := said[0]["assertion"].get("absence"):
        is_definite = absence in ("not-applicable", "explicitly-absent")
        return "BRU06" if not is_definite else None if may_be_absent else "BRU11"
    value, held = said[0]["assertion"]["value"], said[0]["precision"]
    if value is None or value in ("", [], {}):
        return "BRU12"
    if isinstance(demanded, int):
        return "BRU13" if (len(value) if isinstance(value, list) else 1) < demanded else None
    is_met = held in LADDER and LADDER.index(held) >= LADDER.index(demanded)
    return None if is_met else "BRU14"
