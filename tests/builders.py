"""Short ways to write manifests."""

import re
import signal
import subprocess
from pathlib import Path

import pytest

from pulse_rules.commands.query.case_files import read_cases
from pulse_rules.packs.registry import load_rulebook

ROOT = Path(__file__).parent.parent
CASE_FILES = sorted(ROOT.glob("rules/**/*.test.yaml"))
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the published files are not at hand")

LINEAR, AFFINE = "TopologyContext", "ConsolidationEvent"
SLOTS = {"memory": "mem://a", "policy": "pol://a", "audit": "log://a", "auth": "idp://a"}

_REFINED_LISTS = ("optional_inputs", "preceded_by", "followed_by", "logged_as")
_NESTED = {
    "source": ("inputs", "from"),
    "takes": ("inputs", "tokens"),
    "slots": ("inputs", "substrates"),
    "out": ("outputs", "to"),
    "emits": ("outputs", "tokens"),
    "calls": ("effects", "calls"),
    "mutates": ("effects", "mutates"),
    "may_emit": ("effects", "may_emit"),
    "external": ("effects", "external"),
    "kappa": ("refinements", "requires_kappa"),
    "latency": ("refinements", "latency_ms_max"),
    "branch": ("refinements", "branch_predicate"),
    **{key: ("refinements", key) for key in ("guards", "initial", "final", "repeats")},
    **{key: ("refinements", key) for key in _REFINED_LISTS},
}


def phase(spec, **fields):
    """`"a:route > b c"` is a route with two successors. With no `>`, it has no such key."""
    head, arrow, successors = spec.partition(">")
    name, _, kind = head.strip().partition(":")
    built = {"id": name, "kind": kind or "act"}
    if kind == "custom":
        built["custom_kind"] = name
    if arrow:
        built["successors"] = successors.split()
    for key, value in fields.items():
        if key in _NESTED:
            part, field = _NESTED[key]
            is_list = part != "refinements" and field not in ("from", "to")
            is_list |= key in _REFINED_LISTS and isinstance(value, str)
            built.setdefault(part, {})[field] = value.split() if is_list else value
        else:
            built[key] = value
    return built


def loop(*phases, name="acme.main", closure=None, **fields):
    """By default it closes from its last phase to its first."""
    phases = [phase(each) if isinstance(each, str) else each for each in phases]
    phases = phases or [phase("a:retrieve > b"), phase("b > a")]
    last, first = closure.split() if closure else (phases[-1]["id"], phases[0]["id"])
    return {
        "pulse_protocol_version": "0.2",
        "loop_id": name,
        "version": "1.0.0",
        "phases": phases,
        "closure": {"from_phase": last, "to_phase": first},
        "cadence": {"type": "manual"},
        "substrates": SLOTS,
        "invariants": {},
        **fields,
    }


def send(emitter, token, to="acme.other", when=None, name="c", **fields):
    condition = {} if when is None else {"emit_condition": when}
    return {"id": name, "emit_phase": emitter, "token": token, "to_loop": to, **condition, **fields}


def nests(*names, parent=None, trigger="phase:a", wait="until_done", **fields):
    waiting = {"wait": wait} if wait else {}
    inner = [{"loop_id": name, "trigger": trigger, **waiting, **fields} for name in names]
    return {"parent_loop": parent, "inner_loops": inner}


def without(manifest, key):
    return {name: value for name, value in manifest.items() if name != key}


def matches(session_type, run):
    """Whether a run is in a session type, by way of Python's own regular expressions."""
    pattern = re.sub(r"\w+", lambda name: f"(?:{name[0]},)", session_type)
    pattern = pattern.replace("·", "").replace(" ", "")
    return re.fullmatch(pattern, "".join(f"{name}," for name in run)) is not None


def said_by(finding, keys):
    """Entries of its witness, or `help`, or `related` as a "LABEL POINTER" for each other place."""
    related = [f"{each.label} {each.location.pointer or ''}".strip() for each in finding.related]
    said = {"help": finding.help, "related": related, **finding.witness}
    return {key: said.get(key) for key in keys}


def rules_in(files):
    """The names of the finding rules that only the files which match a pattern define."""
    program, kinds, *_ = load_rulebook()
    return {
        kind.rule
        for relation, kind in kinds.items()
        if all(Path(rule.position.path).match(files) for rule in program.rules_for(relation))
    }


def fired_by_case_files():
    """The names of the rules that a case in a `.test.yaml` under rules/ fires."""
    cases = (case for path in CASE_FILES for case in read_cases(str(path)))
    return {each.rule for case in cases for each in case.expected}


def hear_ctrl_c():
    """For `preexec_fn`, since a background job inherits an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def git(*arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)
