"""Chooses a reader, and reads and hashes the data."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from threading import Thread
from typing import Any

from fairgate.data.dataset import Dataset
from fairgate.data.digests import content_digest, path_digest
from fairgate.data.folders import data_files
from fairgate.data.locating import Located
from fairgate.data.request import Request, Table, Wanted
from fairgate.data.stream import Stream
from fairgate.errors import DataError, changed_while_read, suggest
from fairgate.extensions import DataReader
from fairgate.parts import sizes
from fairgate.policy.data import TableSpec
from fairgate.registry import Registry


@dataclass(frozen=True)
class Source:
    """A table, and what the evidence says of where it came from."""

    name: str
    stream: Stream
    file: str | None
    format: str
    digest: Callable[[], str]
    """Ask for it after the last pass, as it also makes sure that the file has not changed."""

    @cached_property
    def dataset(self) -> Dataset:
        """All of its rows at once."""
        return Dataset(self.name, self.stream.whole())

    @property
    def is_small(self) -> bool:
        """Whether it is read in one piece."""
        stream = self.stream
        return stream.rows <= sizes.whole_rows(len(stream.types)) and not stream.is_remote

    def held(self) -> "Source":
        """The same, in memory and done with the file."""
        stream, sha256 = Stream.of(self.stream.whole()), self.digest()
        return replace(self, stream=stream, digest=lambda: sha256)

    @property
    def record(self) -> dict[str, Any]:
        """What the evidence says of a file that is read beside the main data."""
        origin = {"file": self.file, "format": self.format, "sha256": self.digest()}
        return origin | {"rows": self.stream.rows} | self.stream.reading


def open_source(
    source: object,
    spec: TableSpec,
    columns: list[Wanted],
    registry: Registry,
    *,
    every_column: bool = False,
) -> Source:
    """`source` is a path, a live table or an engine's. A file is hashed meanwhile, on a thread."""
    path = source if isinstance(source, Path) else None
    file = source.file if isinstance(source, Located) else path.absolute().name if path else None
    request = Request(str(path or file or "the data"), spec, columns, every_column)
    digest = _start_hashing(path) if path else None
    with _refusing_unreadable():
        form, stream = _read(source, request, registry)
    if not (stream.types and stream.rows):
        raise DataError(f"{request.name}: there are no rows. Check how the data were exported.")

    @cache
    def of_content() -> str:
        return stream.sha256 or content_digest(Dataset(request.name, stream.whole()))

    return Source(request.name, stream, file, form, digest or of_content)


def _read(source: object, request: Request, registry: Registry) -> tuple[str, Stream]:
    if isinstance(source, Located):
        with registry.running(source.engine):
            return source.engine.name, source.engine.read(source.place, request)
    reader = _choose_reader(source, request, registry)
    with registry.running(reader):
        read = reader.read(source, request)
        return reader.name, Stream.of(read) if isinstance(read, Table) else read


def _start_hashing(path: Path) -> Callable[[], str]:
    with _refusing_unreadable():
        stamps = _stamps(path)
    hashing: Future[str] = Future()

    def work() -> None:
        try:
            hashing.set_result(path_digest(path))
        except Exception as error:
            hashing.set_exception(error)

    # An executor's thread would hold up the exit after an error, for as long as the file takes.
    Thread(target=work, daemon=True).start()

    def digest() -> str:
        with _refusing_unreadable():
            sha256 = hashing.result()
            if _stamps(path) != stamps:
                raise changed_while_read(str(path))
        return sha256

    return digest


@contextmanager
def _refusing_unreadable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"{error.filename}: cannot read the data: {error.strerror}. Check the path."
        raise DataError(message) from error


def _stamps(path: Path) -> list[tuple[int, int]]:
    stamps = []
    for file in data_files(path):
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
