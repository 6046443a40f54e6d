"""Works out which files a database should hold after a load."""

import os
from collections.abc import Iterable, Sequence

from ...errors import UsageError
from ...storing.files import File


class StoredFiles:
    """Copies of one file are all listed, so that any one of them keeps its contents stored."""

    def __init__(self, files: Iterable[File], folder: str) -> None:
        self.files, self._folder = list(files), folder
        self.added: list[str] = []
        self.replaced: list[str] = []
        self.unchanged: list[str] = []

    def forget(self, path: str) -> None:
        kept = [file for file in self.files if not (file.path == path or self._is_in(file, path))]
        if len(kept) == len(self.files):
            raise UsageError(f"{path} cannot be forgotten, since no such file is stored")
        self.files = kept

    def take(self, incoming: Iterable[File]) -> None:
        known = {file.digest for file in self.files}
        strangers = self._replace(incoming)
        holders = {file.digest: index for index, file in enumerate(self.files)}
        paths = {file.path for file in self.files}
        for file in strangers:
            (self.unchanged if file.digest in known else self.added).append(file.path)
            known.add(file.digest)
            index = holders.get(file.digest)
            if index is not None and file.path.startswith("<"):
                continue
            if index is None or not self._is_gone(self.files[index]):
                index = holders[file.digest] = len(self.files)
            else:
                paths.discard(self.files[index].path)
            # Two files may have been given by one path from different folders.
            path = next((p for p in (file.path, file.relative) if p not in paths), file.absolute)
            self.files[index : index + 1] = [file._replace(path=path)]
            paths.add(path)

    def gone_from(self, folders: Sequence[str]) -> list[str]:
        """Documents and rules that were in these folders. A log is expected to go."""
        texts = (file for file in self.files if file.role != "trace" and self._is_gone(file))
        return [file.path for file in texts if any(self._is_in(file, each) for each in folders)]

    def _replace(self, incoming: Iterable[File]) -> list[File]:
        """Each takes the place of its earlier self. Returns those that have none."""
        earlier = {file.place(self._folder): index for index, file in enumerate(self.files)}
        strangers = []
        for file in {each.absolute: each for each in incoming}.values():
            if (index := earlier.get(file.place(self._folder))) is None:
                strangers.append(file)
                continue
            old = self.files[index]
            (self.unchanged if old.digest == file.digest else self.replaced).append(old.path)
            self.files[index] = file._replace(path=old.path)
        return strangers

    def _is_gone(self, file: File) -> bool:
        return not os.path.exists(file.place(self._folder))

    def _is_in(self, file: File, path: str) -> bool:
        real = os.path.realpath(path)
        places = file.places(self._folder)
        return not file.path.startswith("<") and any(
            place == real or place.startswith(os.path.join(real, "")) for place in places
        )
