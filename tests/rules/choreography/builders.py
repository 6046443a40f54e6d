"""Short ways to write choreographies, and the loops that take part in them."""

import re

from ...builders import loop, phase, send

_STEP = re.compile(r"(\S+): (\w+)>(\w+) (\w+)(?: after ([^?]+?))?(?: \? (.*))?")
NAMES = "Ask Reply Yes No Go Stop Quote Share Date Login Code Grant Data Vote Ack Note".split()  # noqa: SIM905
TOKENS = {"tokens": {f"t.v1.{name}": {"linearity": "affine"} for name in NAMES}}
TOKENS["tokens"]["t.v1.Order"] = {"linearity": "linear"}


def token(name):
    return f"t.v1.{name}"


def name_of(step):
    return int(step) if step.isdigit() else step


def step(spec):
    """`"3: a>b Ask after 1 2 ? x > 0"` is a step from t.a to t.b, with a guard."""
    if not isinstance(spec, str):
        return spec
    name, sender, receiver, kind, after, guard = _STEP.fullmatch(spec).groups()
    built = {
        "step": name_of(name),
        "from": f"t.{sender}",
        "to": f"t.{receiver}",
        "token": token(kind),
    }
    earlier = {"after": list(map(name_of, after.split()))} if after else {}
    return built | earlier | ({"guard": guard} if guard else {})


def parallel(*entries, **fields):
    return {"parallel": list(map(step, entries)), **fields}


def inline(name, choreography, **fields):
    return {"step": name, "choreography": f"t.{choreography}", **fields}


def talk(*entries, name="talk", among=None, **fields):
    """By default its participants are those that its steps name."""
    entries = list(map(step, entries))
    named = sorted(set(re.findall(r"'(?:from|to)': '(t\.\w+)'", repr(entries))))
    return {
        "choreography_id": f"t.{name}",
        "version": "1.0.0",
        "participants": [f"t.{each}" for each in among.split()] if among else named,
        "global_type": entries,
        **fields,
    }


def server(name, *specs, **fields):
    """A `party` with no phase before these, so that it is idle until the first, `p`, can run."""
    first, *rest = specs
    return _loop_of(name, (re.sub(r"^\w+(:\w+)?", "p:custom", first), *(rest or ["z"])), fields)


def party(name, *specs, **fields):
    """A loop whose phases are written as `"p ?Ask !Reply>b > q"`: it takes one, and sends another.

    A phase with no `>` of its own leads to the next. A pair adds fields to its connections.
    If it has none, they are added to the phase.
    """
    return _loop_of(name, ("start:custom", *specs), fields)


def _loop_of(name, specs, fields):
    specs = [spec if isinstance(spec, tuple) else (spec, {}) for spec in specs]
    ids = [re.match(r"\w+", text)[0] for text, _ in specs]
    phases, connections = [], []
    for index, (text, extra) in enumerate(specs):
        head, arrow, successors = text.partition(" >")
        own, *deeds = head.split()
        taken = [token(deed[1:]) for deed in deeds if deed[0] == "?"]
        sent = [deed[1:].split(">") for deed in deeds if deed[0] == "!"]
        phases.append(
            phase(
                f"{own} > {successors if arrow else ' '.join(ids[index + 1 : index + 2])}",
                takes=" ".join(taken),
                source="|".join(f"signal:{each}" for each in taken),
                emits=" ".join(token(kind) for kind, _ in sent),
                parallel="&" in deeds,
                **({} if sent else extra),
            )
        )
        for kind, peer in sent:
            connection = send(
                ids[index], token(kind), f"t.{peer}", name=f"c{len(connections)}", **extra
            )
            connections.append(connection)
    closure = {"closure": f"{ids[0]} {ids[0]}"}
    return loop(*phases, name=f"t.{name}", connections=connections, **closure | fields)
