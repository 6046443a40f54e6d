"""`compat` and `project`, among the registered loops."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ..commands.compat.command import compat
from ..commands.project import project, projection_of
from ..datalog.errors import did_you_mean
from ..ordering import version_rank
from ..reading.documents import kind_of, read_value
from ..reading.parsed import Parsed
from ..reporting.json_report import report_as_json
from ..reporting.projections import projection_as_json
from . import registry
from .conformance import conformance_of
from .database import opened
from .documents import choreographies, loop_document, surroundings
from .replies import RefusalError, Reply
from .settings import Settings

Given = str | dict[str, Any]
"""A document, or its name."""


def check_compat(settings: Settings, old: Given, new: Given, explain: bool = False) -> Reply:
    sides = [_loop(settings, _unquoted(each)) for each in (old, new)]
    others = surroundings(settings, *sides)
    report = compat(sides[0], sides[1], manifests=others, explain=explain, **settings.check_options)
    return report_as_json(report)


def project_choreography(
    settings: Settings,
    choreography: Given,
    participant: str | None = None,
    inlined: Sequence[dict[str, Any]] = (),
    explain: bool = False,
) -> Reply:
    document = _choreography(settings, _unquoted(choreography), "choreography")
    inner = [_choreography(settings, each, f"inlined[{n}]") for n, each in enumerate(inlined)]
    others = [*inner, *surroundings(settings, document, *inner)]
    whole = project(document, manifests=others, **settings.rule_options)
    chosen = projection_of(whole, participant.partition("@")[0]) if participant else None
    return {
        **projection_as_json(whole, chosen),
        "conformance": conformance_of(settings, document, others, explain),
    }


def _unquoted(given: Given) -> Given:
    """Where an argument may be text or an object, some clients send the object as text."""
    if isinstance(given, str) and given.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            return dict(json.loads(given))
    return given


def _loop(settings: Settings, given: Given) -> Parsed:
    if isinstance(given, dict):
        return loop_document(given)
    with opened(settings.db) as database:
        return registry.find(database, given).parse()


def _choreography(settings: Settings, given: Given, argument: str) -> Parsed:
    if isinstance(given, dict):
        if kind_of(given, insist=False) != "choreography":
            needs = "`choreography_id`, `version`, `participants` and `global_type`"
            raise RefusalError(f"`{argument}` is not a choreography; one has {needs}")
        return read_value(given, f"<{argument}>")
    known: dict[str, Parsed] = {}
    for each in sorted(choreographies(settings), key=lambda c: version_rank(_field(c, "version"))):
        name = _field(each, "choreography_id")
        known |= dict.fromkeys([name, f"{name}@{_field(each, 'version')}"], each)
    if given not in known:
        advice = "pass the document, or the id of one that the server was started with"
        raise RefusalError(
            "choreography not found", choreography=given, help=advice + did_you_mean(given, known)
        )
    return known[given]


def _field(document: Parsed, name: str) -> str:
    return str(document.value.get(name))
