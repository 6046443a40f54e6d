"""Finds a pack by its name, and the pack that a file is meant for."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pkgutil import resolve_name

from ..datalog.errors import nearest_or_all
from ..errors import InputError, UsageError
from ..results.findings import Location
from .interface import Glimpse, Pack

DEFAULT_PACK = "pulse"

_GROUP = "pulse_rules.packs"
# These are not entry points, so that using one scans no installed package.
_BUILT_IN = {
    DEFAULT_PACK: f"{__package__}.pulse.pack:Pulse",
    "dialogica": f"{__package__}.dialogica.pack:Dialogica",
    "mnemoverse": f"{__package__}.mnemoverse.pack:Mnemoverse",
    "brunch": f"{__package__}.brunch.pack:Brunch",
}
_KEY_OR_BRACKET = re.compile(r'"((?:[^"\\\n]++|\\.)*+)"?(\s*+:)?|([{}])')


def find_pack(pack: str | Pack) -> Pack:
    if isinstance(pack, Pack):
        return pack
    if pack not in _BUILT_IN and pack not in _installed():
        raise UsageError(f"there is no pack `{pack}`{nearest_or_all(pack, pack_names())}")
    return _load(pack, _BUILT_IN.get(pack) or _installed()[pack])


def pack_names() -> list[str]:
    return list(dict.fromkeys([*_BUILT_IN, *sorted(_installed())]))


@cache
def _installed() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {each.name: each.value for each in entry_points(group=_GROUP)}


@cache
def _load(name: str, reference: str) -> Pack:
    try:
        pack = resolve_name(reference)()
    except Exception as error:
        raise UsageError(f"the pack {name} cannot be loaded from {reference}: {error}") from None
    if not isinstance(pack, Pack) or getattr(pack, "name", None) != name:
        raise UsageError(f"{reference} must be a FilePack class whose `name` is `{name}`")
    return pack


def glimpse_of(path: str, head: bytes) -> Glimpse:
    from ..reading.streams import start_of_text

    text = start_of_text(head).decode(errors="replace")
    return Glimpse(path, text, frozenset(_first_keys(text)))


def _first_keys(text: str) -> Iterator[str]:
    """The text may stop anywhere, so it is scanned and not parsed."""
    depth = 0
    for found in _KEY_OR_BRACKET.finditer(text):
        key, colon, bracket = found.groups()
        if colon and depth == 1:
            yield key
        if bracket and (depth := depth + (1 if bracket == "{" else -1)) <= 0:
            return


def misplaced(file: Glimpse, pack: Pack) -> InputError | None:
    """The error for a file that this pack does not know, and another does."""
    if pack.recognises(file):
        return None
    for name in pack_names():
        # A broken pack must not stop the others, and shows its fault when it is asked for.
        with suppress(Exception):
            if (other := find_pack(name)).recognises(file):
                problem = f"this is {other.reads}, not {pack.reads}"
                advice = f"check it with --pack {name}"
                return InputError("unreadable-file", problem, Location(file.path), advice)
    return None
