"""Reads YAML 1.2. Values are built here from libyaml's events, by the core schema."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from ..errors import InputError
from . import limits
from .json_reader import whole_number
from .parsed import Parsed
from .source import Document, Key, Node, Source, Span

_CORE_SCHEMA = re.compile(
    r"(?P<null>null|Null|NULL|~|)|(?P<bool>true|True|TRUE|false|False|FALSE)"
    r"|(?P<int>[-+]?[0-9]+)|(?P<radix>0o[0-7]{1,20}|0x[0-9a-fA-F]{1,15})"
    r"|(?P<float>[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?)"
    r"|(?P<infinite>[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))"
)
_TAG_PREFIX = "tag:yaml.org,2002:"
_CORE_TAGS = {None, "!"} | {
    _TAG_PREFIX + name for name in ("str", "int", "float", "bool", "null", "map", "seq")
}

# `0.10` and `0.1` are one number but two versions.
_KEPT_AS_TEXT = "pulse_protocol_version"

# libyaml follows YAML 1.1 in taking these for line breaks, so it is shown noncharacters instead.
_HIDE = str.maketrans("\x85\u2028\u2029", "\ufdd0\ufdd1\ufdd2")
# It also refuses the surrogates with which JSON escapes an emoji, so their backslash is hidden.
# A stand-in is one character for one, which keeps every column true.
_BACKSLASH = "\ufdd3"
_SURROGATE_ESCAPE = re.compile(r"\\(?<!\\\\)((?:\\\\)*+)(?=u[dD][89a-fA-F][0-9a-fA-F]{2})")
_HIDDEN_SURROGATE = re.compile(_BACKSLASH + "u([dD][0-9a-fA-F]{3})")
_REVEAL = {hidden: real for real, hidden in _HIDE.items()} | {ord(_BACKSLASH): ord("\\")}

# By libyaml's words for a fault. YAML 1.2 allows some of these forms, so say what to write instead.
_ADVICE = {
    "while scanning an anchor": "name an anchor with A-Z, a-z, 0-9, `-` and `_`, or quote the text",
    "while scanning an alias": "name an alias with A-Z, a-z, 0-9, `-` and `_`, or quote the text",
    "found unexpected ':'": "put a space after the `:`, or quote the text",
    "where an indentation space is expected": (
        "indent with spaces; if the text starts with a tab, give its indentation, as in `|2`"
    ),
}


class _Built(NamedTuple):
    value: Any
    node: Node
    size: int = 1
    height: int = 0


def read_yaml(source: Source) -> Iterator[Parsed]:
    """Each document as it ends, so that a syntax error loses none of those before it."""
    for index, (built, flaw) in enumerate(_Builder(source).documents()):
        yield Parsed(_YamlDocument(source, index), built.value, flaw)


class _YamlDocument(Document):
    def __init__(self, source: Source, index: int) -> None:
        super().__init__(source)
        self._index = index

    def reread(self) -> Any:
        return self._tree()[0]

    def _outline(self) -> Node:
        return self._tree()[1]

    def _tree(self) -> tuple[Any, Node]:
        if not self.source.trees:
            documents = _Builder(self.source).documents()
            # The file's first reading has reported any error that follows this document.
            with suppress(InputError):
                for built, _ in documents:
                    self.source.trees.append((built.value, built.node))
        return self.source.trees[self._index]


class _Builder:
    def __init__(self, source: Source) -> None:
        self._source = source
        shown = _SURROGATE_ESCAPE.sub(rf"\1{_BACKSLASH}", source.text.translate(_HIDE))
        self._has_stand_ins = shown != source.text
        self._events: Iterator[Any] = yaml.parse(shown, yaml.CBaseLoader)
        self._anchors: dict[str, _Built] = {}
        self._nodes = 0
        self._flaw: InputError | None = None

    def documents(self) -> Iterator[tuple[_Built, InputError | None]]:
        try:
            for event in self._events:
                if isinstance(event, yaml.DocumentStartEvent):
                    self._anchors, self._nodes, self._flaw = {}, 0, None
                    first = next(self._events)
                    if not _is_blank(first):
                        built = self._build(first, depth=0)
                        next(self._events)  # Only the end of the document shows that it is whole.
                        yield built, self._flaw
        except yaml.MarkedYAMLError as error:
            raise self._refusal(error) from None
        except yaml.reader.ReaderError as error:
            offset = max(self._source.text.find(chr(error.character)), 0)
            message = f"YAML does not allow the character U+{error.character:04X}"
            raise self._source.error("syntax-error", message, offset) from None
        except UnicodeDecodeError as error:
            # libyaml undoes a tag's %-escapes, and PyYAML then fails on them without a position.
            escapes = "%" + error.object[error.start : error.start + 2].hex("%")
            found = re.search(escapes, self._source.text, re.IGNORECASE)
            message = "this is not YAML: the escapes in a tag are not UTF-8"
            raise self._source.syntax_error(message, found.start() if found else 0) from None

    def _refusal(self, error: yaml.MarkedYAMLError) -> InputError:
        fault = f"{error.problem} {error.context or ''}".rstrip()
        offset = self._offset(error.problem_mark)
        if "exceeded maximum nesting depth" in fault:
            # libyaml looks ahead along a line, and so can reach its own limit before ours.
            return limits.DEPTH.exceeded(self._source.locate((offset, offset + 1)))
        at_tab = "indent with spaces" if self._source.text.startswith("\t", offset) else ""
        advice = next((_ADVICE[words] for words in _ADVICE if words in fault), at_tab)
        return self._source.syntax_error(f"this is not YAML: {fault}", offset, advice)

    def _build(self, event: Any, depth: int, *, as_text: bool = False) -> _Built:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        is_scalar = isinstance(event, yaml.ScalarEvent)
        self._count(1, depth + (not is_scalar), event)
        if event.tag not in _CORE_TAGS:
            self._note(f"the tag `{event.tag}` has no meaning in a manifest", event)
        self._anchors.pop(event.anchor, None)
        if is_scalar:
            built = _Built(self._scalar(event, as_text), Node(self._span(event)))
        else:
            built = self._collection(event, depth + 1)
        if event.anchor is not None:
            self._anchors[event.anchor] = built
        return built

    def _alias(self, event: Any, depth: int) -> _Built:
        if (built := self._anchors.get(event.anchor)) is None:
            message = f"the alias `*{event.anchor}` refers to no finished anchor before it"
            raise self._source.error("syntax-error", message, self._span(event)[0])
        self._count(built.size, depth + built.height, event)
        return built if built.height else built._replace(node=Node(self._span(event)))

    def _collection(self, start: Any, depth: int) -> _Built:
        nodes_before = self._nodes - 1
        is_mapping = isinstance(start, yaml.MappingStartEvent)
        members: dict[Key, tuple[Span | None, _Built]] = {}
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            if is_mapping:
                self._add_pair(members, event, depth)
            else:
                members[len(members)] = (None, self._build(event, depth))
        height = 1 + max((built.height for _, built in members.values()), default=0)
        values = {key: built.value for key, (_, built) in members.items()}
        places = {key: (span, built.node) for key, (span, built) in members.items()}
        if "<<" in values:
            self._merge(values, places, start)
        node = Node((self._span(start)[0], self._span(event)[1]), places)
        value = values if is_mapping else list(values.values())
        return _Built(value, node, self._nodes - nodes_before, height)

    def _add_pair(
        self, members: dict[Key, tuple[Span | None, _Built]], event: Any, depth: int
    ) -> None:
        key = self._build(event, depth, as_text=True)
        name = str(key.value)
        if key.height:
            self._note("a key must be plain text", event)
        elif name in members and (first := members[name][0]) and self._flaw is None:
            self._flaw = self._source.duplicate_key(name, first, key.node.span)
        as_text = depth == 1 and name == _KEPT_AS_TEXT
        members[name] = (key.node.span, self._build(next(self._events), depth, as_text=as_text))

    def _merge(
        self, values: dict[Key, Any], places: dict[Key, tuple[Span | None, Node]], start: Any
    ) -> None:
        """`<<` left the language in 1.2, but people still write it and most parsers obey."""
        given, (_, node) = values.pop("<<"), places.pop("<<")
        nodes = [each for _, each in (node.members or {}).values()]
        for value, place in (
            zip(given, nodes, strict=True) if type(given) is list else [(given, node)]
        ):
            if not isinstance(value, dict) or place.members is None:
                self._note("`<<` merges a mapping, or a list of mappings", start)
                return
            for key in value:
                values.setdefault(key, value[key])
                places.setdefault(key, place.members[key])

    def _scalar(self, event: Any, as_text: bool) -> Any:
        text: str = self._revealed(event) if self._has_stand_ins else event.value
        untyped = event.tag in ("!", _TAG_PREFIX + "str") or (event.style and event.tag is None)
        match = None if as_text or untyped else _CORE_SCHEMA.fullmatch(text)
        if match is None:
            return text
        if match["null"] is not None:
            return None
        if match["bool"]:
            return text.lower() == "true"
        if match["radix"]:
            return int(text, 0)
        number = whole_number(text) if match["int"] else float(match["float"] or "inf")
        if not math.isfinite(number):
            self._note(f"{text[:80]} is not a number that JSON can hold", event)
        return number

    def _revealed(self, event: Any) -> str:
        """A scalar's text, with its stand-ins put back and its surrogate pairs joined."""
        text: str = event.value
        if event.style == '"':
            text = _HIDDEN_SURROGATE.sub(lambda escape: chr(int(escape[1], 16)), text)
        try:
            return text.translate(_REVEAL).encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError:
            self._note("this text is not valid Unicode", event)
            return ""

    def _count(self, nodes: int, depth: int, event: Any) -> None:
        self._nodes += nodes
        for limit, amount in ((limits.YAML_NODES, self._nodes), (limits.DEPTH, depth)):
            if amount > limit.most:
                raise limit.exceeded(self._source.locate(self._span(event)))

    def _note(self, message: str, event: Any) -> None:
        if self._flaw is None:
            self._flaw = self._source.error("syntax-error", message, self._span(event)[0])

    def _span(self, event: Any) -> Span:
        return self._offset(event.start_mark), self._offset(event.end_mark)

    def _offset(self, mark: Any) -> int:
        starts = self._source.line_starts
        offset: int = starts[min(mark.line, len(starts) - 1)] + mark.column
        return offset


def _is_blank(event: Any) -> bool:
    return isinstance(event, yaml.ScalarEvent) and not event.value and not event.style
