"""A text file's bytes as UTF-8, however it is compressed and encoded."""

import gzip
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

import pyarrow as pa
from charset_normalizer import from_bytes
from charset_normalizer.utils import iana_name

from fairgate.data.request import Request
from fairgate.errors import DataError

PIECE_BYTES = 1 << 20
_MOST_READ_ON = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def find_encoding(path: Path, request: Request) -> str:
    """A file is UTF-8 only if all of it is, so the first piece that is not speaks for the whole."""
    named = request.spec.encoding and iana_name(request.spec.encoding, strict=False)
    if named and named != "utf_8":
        return named
    with open_utf8(path, "utf_8", request) as file:
        found = (_encoding_of(piece, request) for piece in _telling_pieces(file))
        return next((each for each in found if each != "utf_8"), "utf_8")


@contextmanager
def open_utf8(path: Path, encoding: str, request: Request) -> Iterator[BufferedIOBase]:
    try:
        with gzip.open(path) if is_gzipped(path) else path.open("rb") as file:
            if encoding == "utf_8":
                yield file
            else:
                yield pa.transcoding_input_stream(pa.PythonFile(file, "r"), encoding, "utf-8")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        message = f"{request.name}: not a whole gzip file. Copy or compress it again."
        raise DataError(message) from error
    except UnicodeError as error:
        raise _not_text(request) from error


@contextmanager
def blaming_bytes_first(path: Path, encoding: str, request: Request) -> Iterator[None]:
    """Damage further down may be the cause of a fault in a row, so that is what is reported."""
    try:
        yield
    except DataError:
        with open_utf8(path, encoding, request) as file:
            while file.read(PIECE_BYTES):
                pass
        raise


def _telling_pieces(file: BufferedIOBase) -> Iterator[bytes]:
    """The first, and those that are more than ASCII."""
    yield _read_piece(file)
    while piece := _read_piece(file):
        if not piece.isascii():
            yield piece


def _read_piece(file: BufferedIOBase) -> bytes:
    """Reads on to an ASCII byte, or to two of them in UTF-16, so no character is cut in two."""
    reads = [file.read(PIECE_BYTES)]
    step = 2 if b"\0" in reads[0] else 1
    while not reads[-1][-step:].isascii() and len(reads) < _MOST_READ_ON:
        reads.append(file.read(step))
    return b"".join(reads)


def _encoding_of(piece: bytes, request: Request) -> str:
    """Labels are no prose, so an encoding need only fit the bytes, however odd the text looks."""
    matches = from_bytes(
        piece,
        steps=1,
        cp_isolation=["utf_8"] if request.spec.encoding else _ENCODINGS,
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    if not matches:
        raise _not_text(request)
    return min((each.encoding for each in matches), key=_ENCODINGS.index)


def _not_text(request: Request) -> DataError:
    expected = request.spec.encoding or "UTF-8, UTF-16 or Windows-1252"
    return DataError(
        f"{request.name}: not text in {expected}. Save it as UTF-8, or name its `encoding` beside "
        "its `path`."
    )
