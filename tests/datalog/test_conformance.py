"""The core cases of the datalog-conformance package, which come from Soufflé, Nemo and Crepe.

Its programs are untyped, and any bare name in them is a variable. `translate` respells them and
declares their relations; it changes no rule's structure.
"""

import json
import re
from functools import cache
from importlib.resources import files

import pytest
import yaml

from pulse_rules.datalog.errors import DatalogError

from .support import model

pytestmark = pytest.mark.sampled(one_in=6)

ERROR_KINDS = {
    "arity_mismatch": "arity",
    "cyclic_negation": "unstratifiable",
    "unbound_variable": "unsafe",
    "safety_violations": "unsafe",
    "SafetyViolationError": "unsafe",
}
# These name a variable only inside a negation. Nemo reads it as "for none"; we refuse it, as the
# suite's own case on unsafe negation requires.
LEFT_OUT = {f"nemo_negation_projected{columns}" for columns in ("X", "Y", "Z", "XY", "XZ", "YZ")}
TOKEN = re.compile(r'"[^"]*"|\bnot\s+|([A-Za-z_?][\w?]*)(\s*\()?|\d+')
ATOM = re.compile(r"(r_\w+)\(([^()]*)\)")


def core_cases():
    for folder in ("basic", "errors", "negation", "recursion"):
        for path in sorted((files("datalog_conformance") / "_tests" / folder).iterdir()):
            suite = yaml.load(path.read_text(encoding="utf-8"), yaml.CSafeLoader)
            yield from suite.get("tests", [suite])


def relation_name(name):
    return "r_" + re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", name)


def respell(rule, as_text):
    def token(match):
        if match[0].startswith("not") and not match[1]:
            return "!"
        if match[2]:
            return f"{relation_name(match[1])}("
        if match[1] and match[1] != "_":
            return "V" + match[1].replace("?", "")
        digits = match[0].strip('"')
        if digits.isdigit():
            return f'"{digits}"' if as_text else digits
        return match[0]

    rule = re.sub(r", \(([^()]*[<>=][^()]*)\)", r", \1", rule.rstrip("."))
    return TOKEN.sub(token, rule) + "."


def translate(source, expected):
    """A program and its inputs. Where a case has any text, its numbers are compared as text."""
    facts = {relation_name(name): rows for name, rows in source["facts"].items()}
    as_text = any(isinstance(v, str) for rows in facts.values() for row in rows for v in row)
    as_text &= not any(re.search(r"\d-\d", rule) for rule in source["rules"])
    # Each Nemo negation case carries the rules of all 14. Keep an unsafe one only for its own.
    rules = [
        respell(rule, as_text)
        for rule in source["rules"]
        if not rule.startswith("projected") or rule.partition("(")[0] in expected
    ]
    arities = {
        name: len(terms.split(",")) if terms else 0 for name, terms in ATOM.findall(" ".join(rules))
    }
    arities |= {name: len(rows[0]) for name, rows in facts.items() if rows}
    lines, inputs = [], {}
    for name, arity in arities.items():
        rows = [as_row(row, as_text) for row in facts.get(name, [])]
        kind = "text" if as_text or any(isinstance(v, str) for row in rows for v in row) else "int"
        columns = ", ".join(f"c{index}: {kind}" for index in range(arity))
        lines.append(f".decl {name}({columns})")
        if len(rows) < 10:
            lines += (f"{name}({json.dumps(row)[1:-1]})." for row in rows)
        else:
            variables = ", ".join(f"C{index}" for index in range(arity))
            lines += [f".input {name}_given({columns})"]
            lines += [f"{name}({variables}) :- {name}_given({variables})."]
            inputs[f"{name}_given"] = rows
    return "\n".join(lines + rules), inputs, as_text


def as_row(row, as_text):
    return tuple(map(str, row)) if as_text else tuple(row)


@cache
def cases():
    return {case["name"]: case for case in core_cases()}


def test_the_whole_core_suite_is_run():
    assert len(cases()) == 114


@pytest.mark.parametrize("name", cases())
def test_core_case(name):
    case = cases()[name]
    text, inputs, as_text = translate(case["program"], case.get("expect", {}))
    if name in LEFT_OUT:
        case = {"expect_error": "safety_violations"}
    if "expect_error" in case:
        with pytest.raises(DatalogError) as caught:
            model(text, **inputs)
        assert caught.value.kind == ERROR_KINDS[case["expect_error"]]
        return
    result = model(text, **inputs)
    for relation, rows in case["expect"].items():
        assert set(result.rows(relation_name(relation))) == {as_row(row, as_text) for row in rows}
