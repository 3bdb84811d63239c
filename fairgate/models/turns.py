"""What the threads that score share: the turn to predict, standard output and a count of rows."""

import sys
from collections.abc import Iterator
from contextlib import (
    AbstractContextManager,
    ExitStack,
    contextmanager,
    nullcontext,
    redirect_stdout,
)
from dataclasses import dataclass
from threading import Lock, RLock

from fairgate.progress import step

_TURN, _COUNTING = RLock(), Lock()
_PERCENT_A_STEP = 5


def in_turn(is_needed: bool = True) -> AbstractContextManager[object]:
    """For a library that uses every core itself, and for code that may not bear two calls."""
    return _TURN if is_needed else nullcontext()


class _Diversion:
    """Threads that each restored standard output for themselves could leave it diverted."""

    def __init__(self) -> None:
        self._lock, self._users, self._undo = Lock(), 0, ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            self._users += 1
            if self._users == 1:
                self._undo.enter_context(redirect_stdout(sys.stderr))
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._undo.close()


printing_to_stderr = _Diversion()


@dataclass
class Meter:
    """Shows how far scoring is. On another machine it shows nothing."""

    rows: int
    _done: int = 0

    def add(self, rows: int) -> None:
        with _COUNTING:
            before, self._done = self._percent, self._done + rows
            if self._percent > before:
                step(f"scoring, {self._percent}% done")

    @property
    def _percent(self) -> int:
        return 100 * self._done // self.rows // _PERCENT_A_STEP * _PERCENT_A_STEP
