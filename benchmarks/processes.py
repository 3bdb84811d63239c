"""Times whole processes, and calls within this one."""

import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

FAIRGATE = Path(sys.executable).with_name("fairgate")
MOST_ROUNDS = 7
MOST_SECONDS = 300

# A child's peak memory starts from its parent's, so a small process of its own launches it.
_LAUNCHER = f"""
import json, resource, subprocess, sys, time
started = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True, timeout={MOST_SECONDS})
seconds = time.perf_counter() - started
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
megabytes = peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6
print(json.dumps([done.returncode, done.stderr, seconds, megabytes, done.stdout]))
"""


class JobError(Exception):
    """A process did not do its work, so its time means nothing."""


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    output: str


@dataclass(frozen=True)
class Job:
    """A command. Each round runs it in a new, empty folder, unless it names one."""

    command: tuple[str | Path, ...]
    exit_codes: tuple[int, ...] = (0,)
    folder: Path | None = None
    environment: dict[str, str] = field(default_factory=dict, compare=False)
    prepare: Callable[[Path], object] | None = field(default=None, compare=False)
    """Fills that new folder, off the clock."""

    def run(self) -> Timing:
        with TemporaryDirectory() as empty:
            if self.prepare:
                self.prepare(Path(empty))
            launched = subprocess.run(
                [sys.executable, "-c", _LAUNCHER, *self.command],
                cwd=self.folder or empty,
                env=os.environ | self.environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
        if launched.returncode:
            raise JobError(launched.stderr.splitlines()[-1])
        code, errors, *timing = json.loads(launched.stdout)
        if code not in self.exit_codes or "Traceback" in errors:
            raise JobError(f"exit code {code}: {errors or timing[-1]}")
        return Timing(*timing)


class Stopwatch:
    """Remembers every round, so a job that several tables need is not run for each."""

    def __init__(self) -> None:
        self._rounds: dict[Job, list[Timing]] = defaultdict(list)

    def time(self, *jobs: Job, seconds: float = 1) -> list[Timing]:
        """Median time and peak memory. Each job is repeated until it has had `seconds`.

        The jobs take turns, so that a busy machine slows them all alike.
        """
        while due := [job for job in jobs if self._is_due(job, seconds)]:
            for job in due:
                self._rounds[job].append(job.run())
        taken = [zip(*self._rounds[job], strict=True) for job in jobs]
        return [Timing(median(times), max(peaks), outputs[0]) for times, peaks, outputs in taken]

    def _is_due(self, job: Job, seconds: float) -> bool:
        rounds = self._rounds[job]
        return len(rounds) < MOST_ROUNDS and sum(each.seconds for each in rounds) < seconds


def time_call(work: Callable[[], object], clock: Callable[[], float] = perf_counter) -> float:
    started = clock()
    work()
    return clock() - started


def time_calls(
    *works: Callable[[], object], rounds: int, clock: Callable[[], float] = perf_counter
) -> list[float]:
    """The least time of each, in turns. That leaves out imports, and most of the noise."""
    taken = [[time_call(work, clock) for work in works] for _ in range(rounds)]
    return [min(each) for each in zip(*taken, strict=True)]
