"""Asks git about the repository that holds the working directory.

Git runs where fairgate does, since the variables that it sets for a hook hold only there.
"""

import os
import subprocess
from os.path import abspath, relpath
from pathlib import Path

from fairgate.errors import FairgateError


def git(*arguments: str | Path, stdin: bytes = b"", remedy: str = "") -> bytes:
    try:
        ran = subprocess.run(["git", *arguments], input=stdin, capture_output=True, check=False)
    except OSError as error:
        raise FairgateError(f"cannot run git: {error.strerror}. Install it.") from error
    if ran.returncode:
        raise FairgateError(f"git: {os.fsdecode(ran.stderr).strip()}{remedy}")
    return ran.stdout


class Repository:
    def __init__(self) -> None:
        root = git("rev-parse", "--show-toplevel", remedy="\nRun this in a git repository.")
        self.root = Path(os.fsdecode(root).removesuffix("\n"))

    def files(self, *options: str) -> list[Path]:
        """What `git ls-files` lists in the whole repository."""
        return self._paths(git("ls-files", "-z", "--full-name", *options, "--", ":/"))

    def changed(self, since: str) -> list[Path]:
        """Since a commit, or `--cached` for what is staged. A renamed file gives both names."""
        options = ("-z", "--name-only", "--no-renames", "--no-relative")
        return self._paths(git("diff", *options, since, "--"))

    def _paths(self, listing: bytes) -> list[Path]:
        return [self.root / name for name in os.fsdecode(listing).split("\0") if name]


def absolute(path: Path) -> Path:
    """Follows no link, as the path may have been a plain file at another commit."""
    return Path(abspath(path))  # noqa: PTH100


def as_typed(path: Path) -> Path:
    """From the working directory, for messages."""
    return Path(relpath(path))
