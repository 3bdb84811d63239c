"""Reads a policy's files as they were at a git commit."""

import os
from pathlib import Path

from fairgate.errors import FairgateError, PolicyError
from fairgate.git import Repository, absolute, as_typed, git
from fairgate.policy.layers import Disk

_SUBMODULE_MODE = b"160000 "


class Revision(Disk):
    def __init__(self, repository: Repository, ref: str) -> None:
        self.repository, self.ref = repository, ref
        self.unversioned: dict[Path, None] = {}
        """Files that git does not keep, and that were therefore read as they are today."""
        try:
            found = git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        except FairgateError as error:
            raise FairgateError(
                f"--against: {ref!r} is not a commit of this repository. Check the name; in a "
                "shallow clone, fetch it first."
            ) from error
        self.commit = found.decode().strip()

    def read(self, path: Path, place: str = "", kind: str = "policy") -> bytes:
        if (content := self.content(path)) is not None:
            return content
        if not path.is_file() or absolute(path) in self.repository.files():
            raise PolicyError(f"{place}{path}: there was no such {kind}.")
        self.unversioned[as_typed(path)] = None
        return super().read(path, place, kind)

    def identity(self, path: Path) -> str:
        return str(absolute(path))

    def holds(self, path: Path) -> bool:
        return self.content(path) is not None

    def content(self, path: Path) -> bytes | None:
        """None if the commit has no such file."""
        root = self.repository.root
        # The second serves a path that reaches the repository through a link.
        for whole in (absolute(path), path.resolve()):
            if whole.is_relative_to(root):
                return _content(root, self.commit, whole.relative_to(root))
        return None


def _content(root: Path, commit: str, path: Path, *options: str) -> bytes | None:
    request = os.fsencode(f"{commit}:{path.as_posix()}\n")
    answer = git(*options, "cat-file", "--batch=%(objecttype)", "--follow-symlinks", stdin=request)
    kind, _, content = answer.partition(b"\n")
    if kind == b"blob":
        return content.removesuffix(b"\n")
    for folder in path.parents[:-1]:
        entry = git(*options, "ls-tree", "--full-tree", commit, "--", folder.as_posix())
        if entry.startswith(_SUBMODULE_MODE):
            pinned, inner = entry.split()[2].decode(), f"--git-dir={root / folder / '.git'}"
            try:
                git(inner, "cat-file", "-e", pinned)
            except FairgateError as error:
                raise PolicyError(
                    f"{as_typed(root / folder)}: this submodule lacks commit {pinned}. Fetch it."
                ) from error
            return _content(root / folder, pinned, path.relative_to(folder), inner)
    return None
