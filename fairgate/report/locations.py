"""Where a check is written. The evidence holds no paths, so this reads the policy again."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from fairgate.errors import FairgateError, PolicyError
from fairgate.git import Repository
from fairgate.policy.document import Document, KeyPath
from fairgate.policy.layers import BASELINE_PREFIX, LayerReader, read_source
from fairgate.policy.merging import merged


class Location(NamedTuple):
    uri: str
    line: int
    length: int


class Locator:
    """Paths start from the repository's root, or outside one, from the working directory."""

    def __init__(self, policy: Path) -> None:
        self._policy, self._root = policy, Path.cwd()
        self._document = Document(str(policy))
        with suppress(FairgateError):
            self._root = Repository().root
        with suppress(PolicyError):
            self._document = merged(LayerReader(policy, read_source(policy)).top)

    def of_check(self, check: str) -> Location:
        """The `extends` line stands for a check that is written outside the repository."""
        key: KeyPath = ("checks", check)
        if key not in self._document.lines:
            key = tuple(check.split("."))  # such as data.contract
        file = self._document.file(key)
        is_ours = not file.startswith(BASELINE_PREFIX) and self._is_inside(Path(file))
        if is_ours or file == self._document.name:
            return self._at(Path(file), self._document.line(key))
        return self._at(self._policy, self._document.line(("extends",)))

    def of_error(self, message: str) -> Location:
        """The first line of the policy that the message names."""
        named = re.search(rf"(?:^|\s){re.escape(str(self._policy))}:(\d+)", message)
        return self._at(self._policy, int(named[1]) if named else 1)

    def _is_inside(self, file: Path) -> bool:
        return file.resolve().is_relative_to(self._root)

    def _at(self, file: Path, line: int) -> Location:
        whole, text = file.resolve(), ""
        uri = whole.as_uri()
        if self._is_inside(file):
            uri = quote(whole.relative_to(self._root).as_posix(), errors="surrogateescape")
        with suppress(PolicyError, IndexError):
            text = read_source(file).splitlines()[line - 1].decode(errors="replace")
        return Location(uri, line, len(text))
