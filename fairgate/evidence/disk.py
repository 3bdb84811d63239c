"""Writes that survive a power cut, and failures of the disk as errors that a user can act on."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fairgate.errors import FairgateError


@contextmanager
def explaining(place: Path, action: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FairgateError(f"{place}: cannot {action}: {error.strerror}. {remedy}") from error


def write_synced(path: Path, content: bytes, mode: str = "xb") -> None:
    with path.open(mode) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Makes the names in a folder last. Windows cannot open a folder to do so."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
