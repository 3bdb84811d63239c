"""Chooses a reader, and reads and hashes the data."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from fairgate.data.dataset import Dataset
from fairgate.data.digests import content_digest, file_digest
from fairgate.data.request import Request, Wanted
from fairgate.errors import DataError, suggest
from fairgate.extensions import DataReader
from fairgate.policy.data import DataSpec
from fairgate.registry import Registry


@dataclass(frozen=True)
class Source:
    """A dataset, and what the evidence says of where it came from."""

    dataset: Dataset
    file: str | None
    format: str
    sha256: str


def read_source(
    source: object, spec: DataSpec, columns: list[Wanted], registry: Registry
) -> Source:
    """`source` is a path or a live table."""
    path = source if isinstance(source, Path) else None
    request = Request(str(path or "the data"), spec, columns)
    stamp = _stamp(path)
    reader = _choose_reader(source, request, registry)
    with ThreadPoolExecutor(1) as background:
        hashing = background.submit(file_digest, path) if path else None
        with registry.running(reader):
            dataset = Dataset(request.name, reader.read(source, request))
    if not dataset.size:
        raise DataError(f"{request.name}: there are no rows. Check how the data were exported.")
    if _stamp(path) != stamp:
        raise DataError(f"{path}: the file changed while it was being read. Run the gate again.")
    sha256 = hashing.result() if hashing else content_digest(dataset)
    return Source(dataset, path.name if path else None, reader.name, sha256)


def _stamp(path: Path | None) -> tuple[int, int] | None:
    if path is None:
        return None
    try:
        status = path.stat()
    except OSError as error:
        message = f"{path}: cannot read the data: {error.strerror}. Check the path."
        raise DataError(message) from error
    return status.st_size, status.st_mtime_ns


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
