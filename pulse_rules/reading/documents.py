"""Reads one file or one Python value, and tells what kind of document it holds."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal

from ..errors import InputError
from ..repository import Repository
from ..results.findings import Location
from . import limits
from .file_kinds import JSON_SUFFIXES, YAML_SUFFIXES
from .json_reader import JsonDocument, read_json
from .parsed import Parsed
from .source import STANDARD_INPUT, Source

Kind = Literal["manifest", "choreography", "registry"]


_VENDOR_ID = re.compile(r"\.v[0-9]+\.[A-Z]")
_BLOCK_BYTES = 2**16
_TOKEN_FIELDS = {"payload_schema", "linearity", "variance", "ttl_ms", "extends"}


class _ValueSource(Source):
    def confined(self, path: str) -> str:
        """The user's own program gave it."""
        return path


class _ValueDocument(JsonDocument):
    def _outline(self) -> None:
        return None


def read_file(file: str | Source, *, may_be_empty: bool = False) -> Iterator[Parsed]:
    """A file's documents. Its suffix tells JSON from YAML, or else its first character does."""
    source = open_source(file) if isinstance(file, str) else file
    name = source.path.lower()
    if name.endswith(JSON_SUFFIXES) or (
        not name.endswith(YAML_SUFFIXES) and source.text.lstrip().startswith(("{", "[", "/"))
    ):
        yield read_json(source)
        return
    from .yaml_reader import read_yaml

    is_empty = True
    for parsed in read_yaml(source):
        is_empty = False
        yield parsed
    if is_empty and not may_be_empty:
        raise source.error("syntax-error", "the file is empty", 0)


def read_single(file: str | Source) -> Parsed:
    """The one flawless document that a file such as a schema must hold."""
    first, *others = read_file(file)
    if others:
        location = others[0].document.locate()
        raise InputError("syntax-error", "this file must hold a single document", location)
    if first.flaw:
        raise first.flaw
    return first


def read_value(value: Mapping[str, Any], name: str) -> Parsed:
    """A copy of a Python value, held to the same limits as a file."""
    try:
        data = json.dumps(value, ensure_ascii=False, allow_nan=False, default=_as_dict).encode()
        if len(data) > limits.DOCUMENT_BYTES.most:
            raise limits.DOCUMENT_BYTES.exceeded(Location(name))
        parsed = read_json(Source(name, data))
        if parsed.flaw:
            raise parsed.flaw
    except RecursionError:
        raise limits.DEPTH.exceeded(Location(name)) from None
    except (TypeError, ValueError) as error:
        raise InputError("syntax-error", f"this is not JSON: {error}", Location(name)) from None
    except InputError as error:
        raise InputError(error.rule, error.message, Location(name), error.help) from None
    return Parsed(_ValueDocument(_ValueSource(name, data)), parsed.value)


def kind_of(value: object, *, insist: bool) -> Kind | None:
    """None for what is plainly something else. With `insist`, that is a very wrong manifest."""
    if isinstance(value, dict):
        if "loop_id" in value or "phases" in value:
            return "manifest"
        if "choreography_id" in value or "global_type" in value:
            return "choreography"
        if "tokens" in value and (insist or _looks_like_tokens(value["tokens"])):
            return "registry"
        if "baseline_version" in value:
            return None
    elif isinstance(value, list) and any(isinstance(v, dict) and "phases" in v for v in value):
        return "manifest"
    return "manifest" if insist else None


def _looks_like_tokens(tokens: object) -> bool:
    """Design systems and tokenisers also keep files with a `tokens` key."""
    return isinstance(tokens, dict) and any(
        _VENDOR_ID.search(name) or (isinstance(entry, dict) and entry.keys() & _TOKEN_FIELDS)
        for name, entry in tokens.items()
    )


def _as_dict(value: object) -> dict[Any, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def unreadable(path: str, error: Exception) -> InputError:
    code = error.errno if isinstance(error, OSError) else None
    cause = os.strerror(code) if code else str(error).partition("\n")[0]
    return InputError("unreadable-file", f"cannot read this file: {cause}", Location(path))


def open_source(path: str, repository: Repository | None = None) -> Source:
    try:
        if path == STANDARD_INPUT:
            if sys.stdin is None:
                raise ValueError("standard input is closed")
            # `read` would wait for all, and see no Ctrl-C that came between two of its reads.
            pipe: Any = sys.stdin.buffer
            return Source(name := "<stdin>", _within_limit(pipe.read1, name))
        with open(path, "rb", buffering=0) as file:
            data = _within_limit(file.read, path)
            return Source(path, data, on_disk=file.seekable(), repository=repository)
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from None


def _within_limit(read: Callable[[int], bytes], path: str) -> bytes:
    """Asking for the whole limit at once would allocate it for every small file."""
    blocks, size = [], 0
    while block := read(_BLOCK_BYTES):
        blocks.append(block)
        if (size := size + len(block)) > limits.DOCUMENT_BYTES.most:
            raise limits.DOCUMENT_BYTES.exceeded(Location(path))
    return b"".join(blocks)
