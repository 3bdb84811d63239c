"""Says on standard error what a long run is doing. A quick run says nothing."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, Thread
from time import monotonic

_QUIET_SECONDS = 2.0
_TICK_SECONDS = 0.5

_steps: ContextVar[list[str] | None] = ContextVar("steps", default=None)


def step(description: str) -> None:
    """Note what the run is doing now."""
    if (steps := _steps.get()) is not None:
        steps.append(description)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show the latest `step` once the work has taken long enough to wonder about."""
    steps, done = ["starting"], Event()
    token = _steps.set(steps)
    ticker = Thread(target=_tick, args=(steps, done), daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
        _steps.reset(token)


def _tick(steps: list[str], done: Event) -> None:
    started, shown = monotonic(), ""
    erase = "\r\x1b[K" if sys.stderr.isatty() else ""
    done.wait(_QUIET_SECONDS)
    while not done.is_set():
        if erase or steps[-1] != shown:
            shown = steps[-1]
            line = f"{erase}fairgate: {shown} ({monotonic() - started:.0f} s)"
            print(line, end="" if erase else "\n", file=sys.stderr, flush=True)
        done.wait(_TICK_SECONDS)
    if shown:
        print(erase, end="", file=sys.stderr, flush=True)
