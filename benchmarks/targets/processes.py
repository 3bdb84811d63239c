"""Targets for whole processes."""

import sys
from collections.abc import Iterator

from benchmarks.cases.commands import ARCHIVE_ADD, ARCHIVE_LIST, LINT
from benchmarks.cases.gate import GATE, Gate
from benchmarks.cases.metrics import PRICING
from benchmarks.cases.shapes import MANY_CHECKS
from benchmarks.processes import Job
from benchmarks.targets.target import Outcome
from benchmarks.workspace import MEDIUM, Workspace

# Enough for every round of a quick job, since a verdict rests on it.
_SECONDS = 5


def gate(space: Workspace) -> Iterator[Outcome]:
    return _beside_script(space, GATE, times=2, megabytes=600)


def pricing(space: Workspace) -> Iterator[Outcome]:
    return _beside_script(space, PRICING, times=6, megabytes=1000)


def lint(space: Workspace) -> Iterator[Outcome]:
    ratio = _ratio(space, Job((sys.executable, "-c", "import pandas")), *LINT.jobs(space))
    yield Outcome("`lint`, over `import pandas`", ratio, at_most=0.7)


def many_checks(space: Workspace) -> Iterator[Outcome]:
    ratio = _ratio(space, GATE.command(space, MEDIUM), MANY_CHECKS.command(space, MEDIUM))
    yield Outcome("100 checks over 3, on 3.1 million rows", ratio, at_most=1.5)


def archive(space: Workspace) -> Iterator[Outcome]:
    for each in (ARCHIVE_ADD, ARCHIVE_LIST):
        ratio = _ratio(space, *each.jobs(space))
        yield Outcome(f"`{each.command}` at 10,000 bundles, over 10", ratio, at_most=3)


def _beside_script(space: Workspace, case: Gate, times: int, megabytes: int) -> Iterator[Outcome]:
    command, about = case.command(space, MEDIUM), f"`{case.name}` on 3.1 million rows"
    ratio = _ratio(space, case.file.read_only(space, MEDIUM), command)
    yield Outcome(f"{about}, over the script", ratio, at_most=times)
    (timing,) = space.stopwatch.time(command)
    yield Outcome(f"{about}, memory", timing.megabytes, at_most=megabytes, unit=" MB")


def _ratio(space: Workspace, base: Job, job: Job) -> float:
    first, second = space.stopwatch.time(base, job, seconds=_SECONDS)
    return second.seconds / first.seconds
