import json

import pytest

import pulse_rules

from ..builders import AFFINE, loop, phase, send

BRANCHED = loop("a:retrieve > r", "r:route > b end", "b > end", "end > a")


@pytest.mark.parametrize(
    ("phases", "expression"),
    [
        (["a > r", "r > b c", "b > z", "c > z", "z > a"], "a · r · (b | c) · z"),
        (["a > b z", "b > c", "c > z", "z >"], "a · (b · c)? · z"),
        (["a > b", "b > b z", "z >"], "a · b+ · z"),
        (["a > b z", "b > b z", "z >"], "a · b* · z"),
        (["a > b", "b > c z", "c > b", "z >"], "a · b · (c · b)* · z"),
    ],
)
def test_expressions_read_as_a_person_would_write_them(phases, expression):
    assert pulse_rules.derive_regex(loop(*phases)) == expression


def test_a_series_of_branches_names_each_phase_once():
    series = [(f"s{n} > l{n} r{n}", f"l{n} > s{n + 1}", f"r{n} > s{n + 1}") for n in range(200)]
    expression = pulse_rules.derive_regex(loop(*(p for each in series for p in each), "s200 >"))
    assert expression == " · ".join([*(f"s{n} · (l{n} | r{n})" for n in range(200)), "s200"])


def test_a_dense_graph_says_that_its_expression_is_too_large():
    names = [f"p{n}" for n in range(20)]
    report = pulse_rules.check(loop(*(f"{name} > {' '.join(names)}" for name in names)))
    [subject] = pulse_rules.report_as_json(report)["subjects"]
    assert (subject["session_type"], subject["session_type_too_large"]) == (None, True)


def test_reachability_and_progress():
    trapped = loop("a:retrieve > b", "b > b", "x > a")
    assert pulse_rules.reachable_set(trapped) == {"a", "b"}
    assert pulse_rules.has_progress(trapped) is False
    assert pulse_rules.has_progress(BRANCHED) is True


def test_a_loop_with_no_graph_raises_its_findings():
    with pytest.raises(pulse_rules.ManifestError) as caught:
        pulse_rules.derive(loop("a > x", "b >"), manifests=loop("a > y", "b >", name="a.b"))
    assert [finding.witness["name"] for finding in caught.value.findings] == ["x"]


def test_a_neighbours_connection_makes_an_entry():
    target = loop("a:retrieve > b", "x > b", "b >")
    sender = loop(name="a.b", connections=[send("b", AFFINE, "acme.main", to_phase="x")])
    assert pulse_rules.derive(target).session_type == "a · b"
    assert pulse_rules.derive(target, manifests=sender).session_type == "(a | x) · b"


VERSIONS = [loop(version="1.9.0"), loop(version="1.10.0"), loop(name="acme.other")]


@pytest.mark.parametrize(("name", "version"), [("acme.main", "1.10.0"), ("acme.m@1.9.0", "1.9.0")])
def test_a_loop_is_looked_up_by_id(name, version):
    assert pulse_rules.derive(name, manifests=VERSIONS).version == version


@pytest.mark.parametrize(
    ("which", "message"),
    [
        ("acme", "matches several loops"),
        ("acme.main@2.0.0", "its versions are acme.main@1.9.0, acme.main@1.10.0$"),
        (VERSIONS, "expected one loop"),
    ],
)
def test_an_unclear_choice_lists_the_loops(which, message):
    with pytest.raises(pulse_rules.UsageError, match=message):
        pulse_rules.derive(which, manifests=VERSIONS)


FORMATS = {
    "text": """\
acme.main@1.0.0  m.json
session type: a · r · b? · end

a [retrieve, entry]  → r
r [route]            → b, end
b [act]              → end
end [act, final]     → a (restart)
""",
    "dot": """\
digraph "acme.main" {
  rankdir=LR;
  node [shape=box, style=rounded];
  "(start)" [shape=point];
  "a" [label="a\\nretrieve"];
  "r" [label="r\\nroute"];
  "b" [label="b\\nact"];
  "end" [label="end\\nact", peripheries=2];
  "(start)" -> "a";
  "a" -> "r";
  "r" -> "b";
  "r" -> "end";
  "b" -> "end";
  "end" -> "a" [style=dashed, label="restart"];
}
""",
    "mermaid": """\
stateDiagram-v2
  direction LR
  state "a" as p0
  state "r" as p1
  state "b" as p2
  state "end" as p3
  [*] --> p0
  p0 --> p1
  p1 --> p2
  p1 --> p3
  p2 --> p3
  p3 --> p0: restart
  p3 --> [*]
""",
}


@pytest.mark.parametrize("form", FORMATS)
def test_formats(cli, folder, form):
    assert cli("derive", folder("m.json", BRANCHED), "--format", form) == (0, FORMATS[form], "")


def test_json_format(cli, folder):
    derived = json.loads(cli("derive", folder("m.json", BRANCHED), "--format", "json")[1])
    assert (derived["entries"], derived["finals"], derived["stuck"]) == (["a"], ["end"], [])
    assert derived["edges"][-1] == {"from": "end", "to": "a", "restart": True}


@pytest.mark.parametrize(
    ("form", "escaped"), [("dot", r'"\"];\\n{0}'), ("mermaid", "#34;#93;#59;#10;")]
)
def test_a_name_stays_text_in_a_picture(cli, folder, form, escaped):
    manifest = loop(phase("a") | {"id": '"];\n{0}'}, "b")
    options = ("--schema-path", folder("any.json", {}), "--format", form)
    assert escaped in cli("derive", folder("m.json", manifest), *options)[1]


def test_the_command_shows_why_there_is_no_graph(cli, folder):
    status, output, errors = cli("derive", folder("m.json", loop("a > x", "b >")))
    assert (status, output) == (1, "")
    assert errors.startswith("error[T13 unknown-phase]")
