"""Frees what an engine has stored for a run, however the run ends."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

_held: ContextVar[ExitStack] = ContextVar("held")


@contextmanager
def releasing() -> Iterator[None]:
    with ExitStack() as held:
        held.callback(_held.reset, _held.set(held))
        yield


def on_release(free: Callable[[], object]) -> None:
    """Have `free` called at the end of the run that is under way, if there is one."""
    if held := _held.get(None):
        held.callback(free)
