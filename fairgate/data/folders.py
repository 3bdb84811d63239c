"""Which files make up a table that is saved as a folder."""

from collections.abc import Iterator
from pathlib import Path

from fairgate.errors import DataError

# Reading every file beside one of these would count old rows twice, or miss new ones.
NOT_PLAIN = {
    "_delta_log": "is a Delta table, whose files include rows that were since deleted",
    ".hoodie": "is a Hudi table, whose files include rows that were since deleted",
    "_temporary": "is still being written, or its job failed",
}


def data_files(path: Path) -> list[Path]:
    """A file by itself, or a folder's files in the order of their names."""
    return sorted(_walk(path), key=Path.as_posix)


def _walk(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for child in path.iterdir():
        if child.name in NOT_PLAIN:
            raise DataError(f"{path}: the folder {NOT_PLAIN[child.name]}. Export the table anew.")
        # Writers keep notes in `_SUCCESS` and `.part-0.crc`, but `_year=2024` is a partition.
        if not child.name.startswith(("_", ".")) or (child.is_dir() and "=" in child.name):
            yield from _walk(child)
