"""Stores parts in memory up to a budget, and beyond it in a temporary file."""

import io
import mmap
import pickle
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, partial
from tempfile import TemporaryFile, gettempdir
from threading import Lock
from typing import IO, Any, TypeVar

from fairgate.errors import DataError
from fairgate.parts import sizes
from fairgate.parts.releasing import on_release

Part = TypeVar("Part")

_ALIGNMENT = 64
# A mapping holds a file descriptor, and an exchange fetches a small piece of every part at once.
_LEAST_MAPPED_BYTES = 1 << 20


class Shelf:
    """The file has no name, so no other program can open it, and it goes when this one does."""

    def __init__(self) -> None:
        self._room, self._lock = sizes.SHELVED_BYTES, Lock()
        self._held: list[Any] = []
        self._emptying = ExitStack()
        self._emptying.callback(self._held.clear)
        # A cycle of references or a traceback could otherwise keep the rows long after the run.
        on_release(weakref.finalize(self, self._emptying.close))

    def put(self, part: Part) -> Callable[[], Part]:
        """Gives what fetches the part. Only its arrays are ever written."""
        frame = io.BytesIO()
        buffers: list[pickle.PickleBuffer] = []
        pickler = _Pickler(frame, buffers)
        pickler.dump(part)
        with self._lock:
            self._room -= (size := sum(each.raw().nbytes for each in buffers))
            if self._room >= 0 or not size:
                self._held.append(part)
                return partial(self._held_at, len(self._held) - 1)
            try:
                start, spans = self._write(buffers)
            except OSError as error:
                raise DataError(
                    f"{gettempdir()}: cannot set rows aside here: {error.strerror}. Free some "
                    "space, or name another folder as TMPDIR."
                ) from error
        return partial(self._fetch, frame.getvalue(), pickler.functions, start, spans)

    @cached_property
    def _file(self) -> IO[bytes]:
        return self._emptying.enter_context(TemporaryFile(buffering=0))

    def _held_at(self, position: int) -> Any:
        return self._held[position]

    def _write(self, buffers: list[pickle.PickleBuffer]) -> tuple[int, list[slice]]:
        start, spans = self._skip_to_multiple(mmap.ALLOCATIONGRANULARITY), []
        for buffer in buffers:
            rest = buffer.raw()
            offset = self._skip_to_multiple(_ALIGNMENT) - start if rest else 0
            spans.append(slice(offset, offset + len(rest)))
            while rest:
                rest = rest[self._file.write(rest) :]
        return start, spans

    def _skip_to_multiple(self, step: int) -> int:
        return self._file.seek(-self._file.tell() % step, io.SEEK_CUR)

    def _fetch(self, frame: bytes, functions: list[Any], start: int, spans: list[slice]) -> Any:
        """Only the pages that a pass touches are read, and they are let go with the part."""
        length = max(span.stop for span in spans)
        mapped = mmap.mmap(self._file.fileno(), length, access=mmap.ACCESS_READ, offset=start)
        content = memoryview(mapped if length >= _LEAST_MAPPED_BYTES else mapped[:])
        buffers = [content[span] for span in spans]
        return _Unpickler(frame, buffers, functions).load()


class _Pickler(pickle.Pickler):
    """Functions stay as they are, since one that was defined in another cannot be pickled."""

    def __init__(self, frame: IO[bytes], buffers: list[pickle.PickleBuffer]) -> None:
        super().__init__(frame, protocol=5, buffer_callback=buffers.append)
        self.functions: list[Any] = []

    def persistent_id(self, obj: object) -> int | None:
        if not callable(obj):
            return None
        self.functions.append(obj)
        return len(self.functions) - 1


class _Unpickler(pickle.Unpickler):
    def __init__(self, frame: bytes, buffers: list[memoryview], functions: list[Any]) -> None:
        super().__init__(io.BytesIO(frame), buffers=buffers)
        self._functions = functions

    def persistent_load(self, pid: int) -> Any:
        return self._functions[pid]
