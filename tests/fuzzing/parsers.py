"""Each parser that we wrote, as a function that says whether it accepts some bytes.

One raises only where its parser has a fault.
"""

import json
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import pulse_rules
from pulse_rules.analysis.own_rules import with_own_rules
from pulse_rules.datalog.engines import evaluate
from pulse_rules.datalog.errors import DatalogError
from pulse_rules.datalog.model import Limits
from pulse_rules.datalog.parser import parse
from pulse_rules.datalog.program import analyse
from pulse_rules.errors import InputError, UsageError
from pulse_rules.packs.interface import Given
from pulse_rules.packs.pulse.predicates.parser import UnknownPredicateError
from pulse_rules.packs.pulse.predicates.questions import Predicate, can_hold, names_in
from pulse_rules.packs.pulse.predicates.valuations import Reader, tabulate
from pulse_rules.packs.registry import find_pack, load_rulebook
from pulse_rules.reading.json_reader import read_json
from pulse_rules.reading.source import Source
from pulse_rules.reading.toml_reader import read_toml

from ..builders import ROOT

PACKS = ROOT / "examples/packs"


def datalog(data):
    with suppress(InputError, DatalogError):
        statements = parse((source := Source("a.dl", data)).text, "a.dl")
        if b"@" in data:
            with_own_rules(load_rulebook(), [source])
        program = analyse(statements)
        with closing(evaluate(program, {}, limits=Limits(facts=200, rounds=10))) as model:
            for relation in program.relations:
                model.rows(relation)
        return True
    return False


def predicate(data):
    text = data.decode(errors="ignore")
    for each in (Predicate(text), Predicate(text, about_kappa=True)):
        outcomes = {can_hold((each,)).outcome, can_hold((), (each,)).outcome}
        assert outcomes != {"unsatisfiable"}
        assert can_hold((each,), (each,)).outcome != "satisfiable"
        if "unknown" not in outcomes:
            tabulate((each,) * each.about_kappa, (Reader((each,), ()),))
    with suppress(UnknownPredicateError):
        names_in(text)
        return True
    return False


def _places(value, keys=()):
    yield keys
    members = enumerate(value) if isinstance(value, list) else ()
    for key, member in value.items() if isinstance(value, dict) else members:
        yield from _places(member, (*keys, key))


def jsonc(data):
    try:
        document, value, flaw = read_json(Source("a.json", data))
    except InputError as error:
        flaw = error
    if flaw:
        assert flaw.location.line
        return False
    for keys in _places(value):
        assert document.locate(keys).line
    with suppress(ValueError):
        plain = json.loads(data)
        assert value == plain or any(
            type(each) is int and abs(each) > 2**63 for each in _all(plain)
        )
    return True


def _all(value):
    for keys in _places(value):
        member = value
        for key in keys:
            member = member[key]
        yield member


def toml(data):
    with suppress(InputError):
        document, value, _ = read_toml(Source("a.toml", data))
        for keys, _ in zip(_places(value), range(8), strict=False):
            assert document.locate(keys).line
        return True
    return False


def plugin(data):
    """One input in fifty also meets the rules, which take a hundred times as long."""
    with tempfile.TemporaryDirectory() as folder, suppress(UsageError, InputError):
        (path := Path(folder, "plugin.md")).write_bytes(data)
        files = (path, PACKS / "ferry.json")
        if crc32(data) % 50:
            find_pack("brunch").gather(Given(files, {}))
        else:
            pulse_rules.render(pulse_rules.check(*files, pack="brunch", explain=True))
        return True
    return False


class Parser(NamedTuple):
    read: Callable[[bytes], bool]
    seeds: list[bytes]
    words: str
    """What a mutation may insert."""


PARSERS = {
    "datalog": Parser(
        datalog,
        [
            (ROOT / "examples/house/policy.dl").read_bytes(),
            b".type t = int\n.input e(a: t, b: text) .key(a)\n.decl d(a: int, n: int) .keep min\n"
            b'r(1, "a\\n"). r(2, "b").\nd(A, 0) :- r(A, _).\nd(A, N + 1) :- d(A, N), N < 3.\n',
            b"p(1). p(2). % note\nq(X, S) :- p(X), !p(X + 1), S = sum Y : { p(Y), Y <= X }.\n"
            b'n(L) :- L = list T : { w(T) }. w("a"). m(concat(T, "b"), 1.5 / 2) :- w(T), '
            b'matches(T, "a*").\n',
        ],
        ':- .decl .input .type .keep .key count sum min max list @error( @visit( as != <= " { } '
        "true 9223372036854775807 1e999 text float bool set matches( concat( _ % / \\u0000",
    ),
    "predicate": Parser(
        predicate,
        [
            b"> 0",
            "κ ≥ 1 ∧ ¬(s in ['a', \"b\"])".encode(),
            b"a.b != 1.5e3 || not (2 < c && d == true)",
        ],
        "&& || not in [ ] ( ) == <= kappa true ' 1e999 1 k -.5 ≠",
    ),
    "jsonc": Parser(
        jsonc,
        [
            (ROOT / "examples/triage.pulse.json").read_bytes(),
            b'\xef\xbb\xbf//\r\n{"a/*": [-2.5e3, /* b */ null,], "\\ud83d\\ude00": {"": true,},}',
            '{"é": ["\\"//"]}'.encode("utf-16"),
        ],
        '/* */ // , [ ] { } " \\ \\ud800 NaN Infinity 1e999 18446744073709551616 \r \u2028',
    ),
    "toml": Parser(
        toml,
        [b'a = [\n"b", # c\n1]\n[d.e]\nf = """\ng"""\n[[h]]\ni = {j = 2026-01-01}\n'],
        "[[ ]] = \"\"\" ''' # nan inf 1 k . \r",
    ),
    "plugin": Parser(
        plugin,
        [(PACKS / "ferry.md").read_bytes()],
        "## | ` ``` Version: at\u0020least Static --- \r \u0000",
    ),
}
