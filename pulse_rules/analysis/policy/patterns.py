"""The paths of an ignore, which are written as in `.gitignore`."""

import os
from collections.abc import Iterator
from functools import cache

from pathspec import GitIgnoreSpec

from ...errors import InputError
from ...reading.discovery import Found, Search
from ...reading.source import locate
from .config import Ignore


class Patterns:
    def __init__(self, ignore: Ignore, config_path: str) -> None:
        self._folder = os.path.dirname(config_path) or os.curdir
        self._leaves_folder = any(each.startswith("../") for each in ignore.patterns)
        try:
            self._spec = GitIgnoreSpec.from_lines(map(self._as_line, ignore.patterns))
        except ValueError as error:
            advice = "write it as in .gitignore, with / between folders"
            raise InputError("invalid-config", str(error), locate(ignore.origin), advice) from None
        self.match = cache(self._match)

    def match_some_file(self) -> bool:
        found: Iterator[object] = Search(lambda _name: True).expand(self._folder)
        return any(isinstance(each, Found) and self.match(each.path) for each in found)

    def _match(self, path: str) -> bool:
        relative = os.path.relpath(path, self._folder)
        is_in_reach = self._leaves_folder or not relative.startswith(os.pardir + os.sep)
        return is_in_reach and self._spec.match_file(relative)

    def _as_line(self, pattern: str) -> str:
        if pattern in (".", "./"):
            return "*"
        return pattern[1:] if pattern.startswith("./") else pattern
