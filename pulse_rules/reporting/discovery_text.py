"""Discovered manifests as files, and what there is to say about them."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from ..results.discovery import Discovery
from ..results.findings import full_name
from .phrases import passed_over_line, reading_notes
from .terminal import counted, visible

_WIDTH = 100


def as_json(value: object) -> str:
    return f"{_json(value, '', 0)}\n"


def _json(value: object, indent: str, column: int) -> str:
    """Whatever fits on its line stays there, unless it holds objects."""
    flat = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict | list) or (column + len(flat) < _WIDTH and "{" not in flat[1:]):
        return flat
    inner = indent + "  "
    if isinstance(value, list):
        members = [inner + _json(each, inner, len(inner)) for each in value]
    else:
        labels = (f"{inner}{json.dumps(key, ensure_ascii=False)}: " for key in value)
        pairs = zip(labels, value.values(), strict=True)
        members = [label + _json(each, inner, len(label)) for label, each in pairs]
    return "{}\n{}\n{}{}".format(flat[0], ",\n".join(members), indent, flat[-1])


def as_yaml(manifest: Mapping[str, Any]) -> str:
    import yaml

    class Dumper(yaml.SafeDumper):
        def represent_str(self, data: str) -> yaml.ScalarNode:
            # YAML 1.2 has numbers, such as 1e3, that PyYAML takes for text and would not quote.
            style = '"' if data[:1] in "0123456789+-." or not data.isprintable() else None
            return self.represent_scalar("tag:yaml.org,2002:str", data, style)

    Dumper.add_representer(str, Dumper.represent_str)
    return yaml.dump(
        manifest,
        Dumper=Dumper,
        sort_keys=False,
        default_flow_style=None,
        allow_unicode=True,
        width=_WIDTH,
    )


def file_names(manifests: Sequence[Mapping[str, Any]]) -> list[str]:
    versions = Counter(each["loop_id"] for each in manifests)
    names = (
        full_name(each["loop_id"], each["version"] if versions[each["loop_id"]] > 1 else None)
        for each in manifests
    )
    return [f"{name}.pulse.json" for name in names]


def discovery_lines(discovery: Discovery) -> Iterator[str]:
    for name, assumptions in groupby(
        discovery.assumptions, lambda a: full_name(a.loop_id, a.version)
    ):
        yield f"assumed of {name}:"
        yield from (f"  {visible(each.message)}" for each in assumptions)
    if discovery.left_out:
        yield f"left out as noise, with {counted(discovery.traces_left_out, 'trace')}:"
    for step in discovery.left_out:
        yield f"  {step.traces:>7,}  {step.loop_id}  {visible(str(step))}"
    if count := discovery.traces_deviating:
        yield f"no manifest could allow {counted(count, 'trace')}; `audit` shows why"
    yield from reading_notes(discovery.other_names, discovery.assumes_utc)
    if names := discovery.passed_over_files:
        yield passed_over_line(len(names), names)
    phases = sum(len(each["phases"]) for each in discovery.manifests)
    source = f" in {counted(discovery.traces, 'trace')}" * bool(discovery.traces)
    loops = counted(len(discovery.manifests), "loop")
    yield f"discovered {loops} of {counted(phases, 'phase')}{source}"
