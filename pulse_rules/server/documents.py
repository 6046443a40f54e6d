"""The documents of a job, as the Python API takes them. A client's text is never a path."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..errors import InputError, UsageError
from ..reading.documents import read_value
from ..reading.inputs import Finder, read_target
from ..reading.parsed import Parsed
from ..results.findings import full_name
from ..validation.schema import readable_shape
from . import neighbours, registry
from .database import Database, opened
from .settings import Settings


def loop_document(manifest: dict[str, Any]) -> Parsed:
    loop_id, version = (manifest.get(field) for field in ("loop_id", "version"))
    is_named = isinstance(loop_id, str) and isinstance(version, str | None)
    return read_value(manifest, full_name(str(loop_id), version) if is_named else "<manifest>")


def surroundings(settings: Settings, *documents: Parsed) -> list[Parsed]:
    """The choreographies, and the highest version of each loop that can bear on these documents.

    Any that the documents stand for are left out.
    """
    given = list(map(_identity, documents))
    scripts = [each for each in choreographies(settings) if _identity(each) not in given]
    with opened(settings.db) as database, neighbours.snapshot(database):
        if settings.rules:
            # A rule of the user's own may relate any two loops.
            loops = registry.every_version(database)
        else:
            wanted = _bearing_on(database, documents, scripts)
            loops = registry.versions_of(database, *wanted)
    others = registry.undamaged(registry.highest(loops))
    return [*scripts, *(each for each in others if _identity(each) not in given)]


def _bearing_on(
    database: Database, documents: Sequence[Parsed], scripts: Sequence[Parsed]
) -> set[str]:
    ids, own = {loop.loop_id for loop in neighbours.bystanders(database)}, set[str]()
    for document in documents:
        if readable_shape().accepts(manifest := document.value):
            own.add(manifest["loop_id"])
            ids |= neighbours.of_loop(database, manifest["loop_id"], neighbours.mentions(manifest))
    own.update(*map(_participants, documents))
    partners = set[str]().union(*(each for each in map(_participants, scripts) if each & own))
    return ids | neighbours.with_senders(database, own | partners)


def _participants(document: Parsed) -> set[str]:
    listed = document.value.get("participants") if isinstance(document.value, dict) else None
    return {each for each in listed if isinstance(each, str)} if isinstance(listed, list) else set()


def choreographies(settings: Settings) -> Iterator[Parsed]:
    """Those of `--choreographies`. Raises InputError if a file there cannot be read."""
    for target in Finder().find(settings.choreographies):
        for item in read_target(target):
            if isinstance(item, InputError):
                raise item
            if item.kind == "choreography":
                yield Parsed(item.document, item.value)


def require_choreographies(settings: Settings) -> None:
    if settings.choreographies and not list(choreographies(settings)):
        raise UsageError(f"there is no choreography in {', '.join(settings.choreographies)}")


def _identity(document: Parsed) -> tuple[object, object]:
    fields = document.value if isinstance(document.value, dict) else {}
    return fields.get("loop_id"), None if "loop_id" in fields else fields.get("choreography_id")
