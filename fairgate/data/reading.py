"""Chooses a reader, and reads and hashes the data."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairgate.data.dataset import Dataset
from fairgate.data.digests import content_digest, path_digest
from fairgate.data.folders import data_files
from fairgate.data.request import Request, Wanted
from fairgate.errors import DataError, suggest
from fairgate.extensions import DataReader
from fairgate.policy.data import TableSpec
from fairgate.registry import Registry


@dataclass(frozen=True)
class Source:
    """A dataset, and what the evidence says of where it came from."""

    dataset: Dataset
    file: str | None
    format: str
    sha256: str

    @property
    def record(self) -> dict[str, Any]:
        """What the evidence says of a file that is read beside the main data."""
        origin = {"file": self.file, "format": self.format, "sha256": self.sha256}
        return origin | {"rows": self.dataset.size} | self.dataset.table.reading


def read_source(
    source: object,
    spec: TableSpec,
    columns: list[Wanted],
    registry: Registry,
    *,
    every_column: bool = False,
) -> Source:
    """`source` is a path or a live table."""
    path = source if isinstance(source, Path) else None
    request = Request(str(path or "the data"), spec, columns, every_column)
    try:
        stamps = _stamps(path)
        reader = _choose_reader(source, request, registry)
        with ThreadPoolExecutor(1) as background:
            hashing = background.submit(path_digest, path) if path else None
            with registry.running(reader):
                dataset = Dataset(request.name, reader.read(source, request))
        if _stamps(path) != stamps:
            raise changed_while_read(request.name)
        if not (dataset.table.columns and dataset.size):
            raise DataError(f"{request.name}: there are no rows. Check how the data were exported.")
        sha256 = hashing.result() if hashing else None
    except OSError as error:
        message = f"{error.filename}: cannot read the data: {error.strerror}. Check the path."
        raise DataError(message) from error
    # A whole live table may hold columns, such as lists, that are neither numbers nor labels.
    sha256 = sha256 or ("" if every_column else content_digest(dataset))
    return Source(dataset, path.absolute().name if path else None, reader.name, sha256)


def changed_while_read(name: str) -> DataError:
    return DataError(f"{name}: the file changed while it was being read. Run the gate again.")


def _stamps(path: Path | None) -> list[tuple[int, int]]:
    stamps = []
    for file in data_files(path) if path else ():
        with file.open("rb") as opened:
            status = os.fstat(opened.fileno())
        stamps.append((status.st_size, status.st_mtime_ns))
    return stamps


def _choose_reader(source: object, request: Request, registry: Registry) -> DataReader:
    readers, named = registry.readers, request.spec.format
    if named and isinstance(source, Path):
        if named not in readers:
            raise DataError(f"{request.name}: unknown format {named!r}. {suggest(named, readers)}")
        return readers[named]
    for reader in readers.values():
        with registry.running(reader):
            if reader.accepts(source):
                return reader
    kind = "file's name" if isinstance(source, Path) else f"type, {type(source).__name__}"
    raise DataError(
        f"{request.name}: no reader knows this {kind}. The formats are {', '.join(readers)}; "
        "for a file, `data: {format: ...}` names one."
    )
