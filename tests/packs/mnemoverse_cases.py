import json

from .case import Case, as_lines, found

UUID = "7c0f1a52-3e9b-4d68-8a21-5b6c9d0e4f13"


def line(contract, payload, **outer):
    """A field that is `...` is left out."""
    kept = {key: value for key, value in payload.items() if value is not ...}
    return {"contract": contract, **outer, "payload": kept}


def request(**fields):
    usual = {"version": "v0", "id": UUID, "intent": "why", "request_id": "r", "budgets": {}}
    return line("render_request.v0", usual | fields)


def reply(*costs, text=None, **fields):
    texts = {} if text is None else {"text": text}
    pieces = [
        {"id": f"f{n}", "lod": "macro", "cost_tokens": c, **texts} for n, c in enumerate(costs)
    ]
    return line("render_context_reply.v0", {"request_id": "r", "fragments": pieces, **fields})


def budget(request_id="r", **budgets):
    return line("budget", {"request_id": request_id, "by": "ACS", "budgets": budgets})


def stream(task_id="s", **fields):
    return line("stream_init.v0", {"version": "v0", "task_id": task_id, **fields})


def chunk(seq, ts=None, cost=1, task_id="s", **fields):
    payload = {"seq": seq, "ts": seq * 90 if ts is None else ts, "cost_tokens": cost, **fields}
    return line("chunk", payload, task_id=task_id)


def signal(name, seq=0, task_id="s"):
    return line("signal.v0", {"version": "v0", "seq": seq, "signal": name}, task_id=task_id)


def schema(version, fields, name="s"):
    return line("schema", {"name": name, "version": version, "fields": fields.split()})


def trace(lines, *findings, spares=""):
    return Case("mnemoverse", {"trace.jsonl": as_lines(lines)}, findings, spares)


def bare(message, *findings, spares="", **options):
    files = {"payload.json": json.dumps(message["payload"], indent=2)}
    return Case("mnemoverse", files, findings, spares, **options)


CASES = {
    "a sound trace, at every limit": trace(
        [
            request(version="v0.12", extra=1),
            budget(tokens_max=2048),
            reply(2000, 48, text="fine", metrics={"used_tokens": 2048, "planner_ms": 2500}),
            reply(fragments=..., error={"code": "anything"}, kv_policy={"pin": ["unknown"]}),
        ],
        spares="MNE01 MNE02 MNE03 MNE04 MNE05 MNE06 MNE07 MNE08 MNE09 MNE10",
    ),
    "missing keys": trace(
        [request(budgets=..., version=...), {"payload": {}}, line("chunk", chunk(0)["payload"])],
        found("missing-key", 1, field="payload.budgets"),
        found("missing-key", 1, field="payload.version"),
        found("missing-key", 2, field="contract"),
        found("missing-key", 3, field="task_id"),
    ),
    "a reply needs fragments or an error": trace(
        [request(), reply(fragments=...)], found("missing-key", 2, field="payload.fragments")
    ),
    "wrong values": trace(
        [
            *(request(id="7"), request(budgets={"time_ms": 0}), request(privacy_mode="hide")),
            *(reply(True), reply(kv_policy={"keep": []}), line("other", {}), request(version=0)),
        ],
        found("invalid-value", 1, field="payload.id", value="7"),
        found("invalid-value", 2, field="payload.budgets.time_ms", value=0),
        found("invalid-value", 3, allowed='write one of "allow", "redact", "block"'),
        found("invalid-value", 4, field="payload.fragments.0.cost_tokens"),
        found("invalid-value", 5, field="payload.kv_policy.keep"),
        found("invalid-value", 6, field="contract"),
        found("invalid-value", 7, field="payload.version"),
    ),
    "another version is left out, and so are references to it": trace(
        [request(version="v1"), reply(9999)], found("unsupported-version", 1, value="v1")
    ),
    "references to a malformed line are skipped": trace(
        [request(), request(intent=5), reply(9999), stream(pacing=1), signal("ack")],
        found("invalid-value", 2),
        found("invalid-value", 4),
    ),
    "references to what comes later": trace(
        [reply(1, metrics={"used_tokens": 2}), chunk(0, request_id="r"), request(), stream()],
        found("unknown-reference", 1, id="r", space="request"),
        found("unknown-reference", 2, id="r"),
        found("unknown-reference", 2, id="s", space="stream"),
    ),
    "a budget above the default": trace(
        [request(), budget(tokens_max=2049)],
        found(
            "budget-loosened", 2, dimension="tokens_max", limit=2048, limit_line=1, component="ACS"
        ),
    ),
    "a budget above an earlier one, which a loose one does not lift": trace(
        [
            request(),
            budget(time_ms=50),
            budget(tokens_max=5),
            budget(time_ms=70),
            budget(time_ms=60),
        ],
        found("budget-loosened", 4, value=70, limit=50, limit_line=2),
        found("budget-loosened", 5, limit=50),
    ),
    "a request that is made again starts afresh": trace(
        [request(), budget(tokens_max=5), request(budgets={"tokens_max": 5000}), reply(4000)],
        spares="MNE06",
    ),
    "a reply over its budget, by its fragments or by its metrics": trace(
        [
            request(),
            budget(tokens_max=5),
            reply(2, 4),
            reply(fragments=..., error={"code": ""}, metrics={"used_tokens": 6}),
        ],
        found(
            "token-budget-exceeded",
            3,
            total=6,
            limit_line=2,
            contributions=[{"id": "f0", "cost_tokens": 2}, {"id": "f1", "cost_tokens": 4}],
        ),
        found("token-budget-exceeded", 4, total=6),
        spares="MNE09",
    ),
    "chunks over their budget, once": trace(
        [
            *(request(budgets={"tokens_max": 2}), stream(), reply(2)),
            *(chunk(seq, request_id="r") for seq in range(4)),
        ],
        found(
            "token-budget-exceeded",
            6,
            total=3,
            limit=2,
            contributions=[{"id": f"chunk {seq}", "cost_tokens": 1} for seq in range(3)],
        ),
    ),
    "fractions add up exactly": trace(
        [request(budgets={"tokens_max": 0.3}), reply(0.1, 0.2, metrics={"used_tokens": 0.3})],
        spares="MNE06 MNE09",
    ),
    "slow planning": trace(
        [request(), reply(metrics={"planner_ms": 2501})],
        found("time-budget-exceeded", 2, planner_ms=2501, limit=2500),
    ),
    "text under block": trace(
        [
            *(request(privacy_mode="block"), reply(1, text=""), reply(1, text="x")),
            *(stream(), chunk(0, text="x"), chunk(1, text="x", request_id="r")),
        ],
        found("text-under-block", 3, fragment="f0", request_line=1),
        found("text-under-block", 6, fragment="chunk 1"),
    ),
    "a reply that miscounts": trace(
        [request(), reply(metrics={"used_tokens": 3})],
        found("token-count-mismatch", 2, used_tokens=3, fragment_tokens=0),
    ),
    "a key with several actions": trace(
        [
            request(),
            reply(kv_policy={"evict": ["a", "b", "c", "c"], "compress": ["a", "b"], "pin": ["a"]}),
        ],
        found("kv-key-repeated", 2, key="a", winner="pin"),
        found("kv-key-repeated", 2, key="b", winner="compress", arrays=["compress", "evict"]),
        found("kv-key-repeated", 2, key="c", winner="evict"),
    ),
    "a sound stream, at every limit": trace(
        [
            stream(client_caps={"max_chunk_tokens": 1}),
            *map(chunk, range(16)),
            *(signal("ack", 0), signal("pause"), signal("resume"), chunk(16), signal("ack", 16)),
            *(chunk(17, 2000), chunk(18, 2089), chunk(19, 2178), chunk(20, 2268)),
        ],
        spares="MNE11 MNE12 MNE13 MNE14 MNE15",
    ),
    "too many in flight": trace(
        [stream(), *map(chunk, range(17)), signal("ack", 0), chunk(17)],
        found("ack-window-exceeded", 18, count=17, in_flight=list(range(17))),
        found("ack-window-exceeded", 20, last_ack=0, in_flight=list(range(1, 18))),
    ),
    "an ack that runs ahead covers no later chunk": trace(
        [
            *(stream(), signal("ack", 99), *map(chunk, range(17))),
            *(signal("ack", 0), signal("ack", 1), chunk(17)),
        ],
        found("ack-ahead", 2, seq=99),
        found("ack-window-exceeded", 19, count=17),
    ),
    "numbers out of order": trace(
        [stream(), chunk(5), chunk(5, 600), chunk(3, 700), signal("ack", 6)],
        found("seq-not-increasing", 3, seq=5, highest=5),
        found("seq-not-increasing", 4, seq=3),
        found("ack-ahead", 5, highest=5),
    ),
    "a burst": trace(
        [stream(pacing="guarded"), *(chunk(n, 1000 + n) for n in range(5))],
        found("burst-too-long", 5, chunks=[{"seq": n, "ts": 1000 + n} for n in range(4)]),
        found("burst-too-long", 6, length=5),
    ),
    "a burst that was asked for": trace(
        [stream(pacing="burst"), *(chunk(n, 0) for n in range(5))], spares="MNE13"
    ),
    "a chunk that is too large": trace(
        [stream(client_caps={"max_chunk_tokens": 5}), chunk(0, cost=6)],
        found("chunk-too-large", 2, cost_tokens=6, max_chunk_tokens=5),
    ),
    "a chunk in a pause": trace(
        [
            stream(),
            stream("t"),
            signal("pause"),
            signal("viewport"),
            chunk(0, task_id="t"),
            chunk(0),
        ],
        found("chunk-while-paused", 6, pause_line=3),
    ),
    "versions that are bumped enough": trace(
        [
            *(schema("v1.9", "a"), schema("v1.10", "a b"), schema("v1", "z", "other")),
            *(schema("v1.10", "b a a"), schema("v2", "a b c"), schema("v10", "c")),
        ],
        spares="MNE16",
    ),
    "a renamed field": trace(
        [schema("v1", "a b"), schema("v1.1", "a c")],
        found("major-bump-missing", 2, fields=["b"], old_version="v1", new_version="v1.1"),
    ),
    "an added field": trace(
        [schema("v1", "a"), schema("v1.0", "a b")], found("minor-bump-missing", 2, fields=["b"])
    ),
    "a bare request": bare(request(intent=...), found("missing-key", 1, field="intent")),
    "a bare reply refers to nothing, but must agree with itself": bare(
        reply(9999, metrics={"used_tokens": 1}),
        found("token-count-mismatch", "/metrics/used_tokens"),
    ),
    "a bare signal needs no stream": bare(signal("ack"), spares="MNE01 MNE02 MNE03"),
    "a bare payload whose contract is named": bare(
        line("", {"version": "v0"}),
        found("missing-key", field="task_id"),
        contract="stream_init.v0",
    ),
}
