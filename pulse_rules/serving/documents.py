"""The documents of a job, as the Python API takes them. A client's text is never a path."""

from collections.abc import Iterator
from typing import Any

from ..errors import InputError, UsageError
from ..reading.documents import read_value
from ..reading.inputs import Finder, read_target
from ..reading.parsed import Parsed
from ..results import full_name
from . import registry
from .database import opened
from .settings import Settings


def loop_document(manifest: dict[str, Any]) -> Parsed:
    loop_id, version = (manifest.get(field) for field in ("loop_id", "version"))
    is_named = isinstance(loop_id, str) and isinstance(version, str | None)
    return read_value(manifest, full_name(str(loop_id), version) if is_named else "<manifest>")


def surroundings(settings: Settings, *documents: Parsed) -> list[Parsed]:
    """The highest version of each loop, and the choreographies, less any that these stand for."""
    with opened(settings.db) as database:
        loops = registry.highest(registry.every_version(database))
    others = [*choreographies(settings), *registry.undamaged(loops)]
    given = list(map(_identity, documents))
    return [each for each in others if _identity(each) not in given]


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
