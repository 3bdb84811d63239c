"""Targets for growth with the book. They hold for `gate`, and for each case that the run timed."""

from collections.abc import Iterator

from benchmarks.cases.gate import GATE
from benchmarks.cases.sections import GATES
from benchmarks.processes import Timing
from benchmarks.targets.target import Outcome
from benchmarks.workspace import LARGE, MEDIUM, Workspace


def growth(space: Workspace) -> Iterator[Outcome]:
    medium, large = _timings(space, MEDIUM), _timings(space, LARGE)
    ratios = {name: large[name].seconds / medium[name].seconds for name in large if name in medium}
    yield from _gate_and_worst("31 million rows over 3.1 million", ratios, 11, "x")
    bounded = {case.name for case in GATES if case.bounded}
    peaks = {name: timing.megabytes for name, timing in large.items() if name in bounded}
    yield from _gate_and_worst("Memory at 31 million rows", peaks, 1000, " MB")


def _timings(space: Workspace, rows: int) -> dict[str, Timing]:
    (gate,) = space.stopwatch.time(GATE.command(space, rows))
    return space.timings[rows] | {GATE.name: gate}


def _gate_and_worst(
    about: str, values: dict[str, float], limit: int, unit: str
) -> Iterator[Outcome]:
    yield Outcome(f"{about}, `gate`", values[GATE.name], at_most=limit, unit=unit)
    if len(values) > 1:
        worst_first = sorted(values, key=values.get, reverse=True)
        named = [f"`{name}`" for name in worst_first if values[name] > limit]
        note = f"{len(named)} of {len(values)} cases miss" if named else f"of {len(values)} cases"
        note += f": {', '.join(named or [f'`{worst_first[0]}`'])}"
        yield Outcome(f"{about}, worst case", values[worst_first[0]], limit, unit=unit, note=note)
