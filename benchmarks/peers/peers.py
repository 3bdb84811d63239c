"""Each peer's environment and job, and how far its figures are from fairgate's."""

import json
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import sub, truediv
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.cases.gate import GATE, Gate, check
from benchmarks.cases.metrics import motor
from benchmarks.processes import Job, JobError, Timing
from benchmarks.workspace import LARGE, MEDIUM, SIZES, SMALL, Workspace

AGREEMENT = 1e-9
DCOR_ROWS = 10_000

_HERE = Path(__file__).parent
_TOO_SLOW = "not run: it would take several minutes"
_COMPARISONS = {
    "disparate_impact_ratio": ("approval", truediv),
    "demographic_parity_difference": ("approval", sub),
    "equal_opportunity_difference": ("opportunity", sub),
}

Record = dict[str, Any]


class Race(NamedTuple):
    theirs: Timing
    ours: Timing
    difference: float


def _from_rates(printed: Record, metric: str, finding: Record) -> float | None:
    rate, compare = _COMPARISONS[metric]
    group, reference = (printed[" ".join(finding[side])] for side in ("group", "reference"))
    return compare(group[rate], reference[rate]) if rate in group else None


def _as_printed(printed: Record, metric: str, finding: Record) -> float:
    return printed[" ".join(finding["by"])]


@dataclass(frozen=True)
class Peer:
    name: str
    package: str
    about: str
    skipped: Mapping[int, str]
    gate: Gate = GATE
    figure: Callable[[Record, str, Record], float | None] = _from_rates
    """The peer's value for one of fairgate's findings, if it has one."""
    arguments: tuple[str, ...] = ()
    sizes: tuple[int, ...] = tuple(SIZES)

    @property
    def pins(self) -> Path:
        return _HERE / f"{self.package}.txt"

    @property
    def script(self) -> Path:
        return _HERE / f"with_{self.package.replace('-', '_')}.py"

    @property
    def version(self) -> str:
        return dict(line.split("==") for line in self.pins.read_text().split())[self.package]

    def python(self, space: Workspace) -> Path:
        """Of the peer's own environment, which is built again when its pins change."""
        folder, pins = space.cache / "peers" / self.package, self.pins.read_text()
        python, built_from = folder / "bin/python", folder / "pins.txt"
        if not built_from.exists() or built_from.read_text() != pins:
            subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
            install = [python, "-m", "pip", "install", "--quiet", "--requirement", self.pins]
            subprocess.run(install, cwd=folder, check=True)
            built_from.write_text(pins)
            # Libraries build caches when first imported, which no user waits for twice.
            self.job(space, 1_000).run()
        return python

    def job(self, space: Workspace, rows: int) -> Job:
        book = self.gate.file.path(space, rows)
        return Job((self.python(space), self.script, book, *self.arguments))

    def difference(self, printed: Record, result: Record) -> float:
        """The largest over fairgate's findings. Timings of unlike work are refused."""
        differences = [
            abs(theirs - finding["value"])
            for each in result["checks"]
            for finding in each["findings"]
            if (theirs := self.figure(printed, each["metric"], finding)) is not None
        ]
        if not differences or not all(each <= AGREEMENT for each in differences):
            raise JobError(f"{self.package} disagrees with fairgate, by {differences}")
        return max(differences)

    def race(self, space: Workspace, rows: int) -> Race:
        jobs = self.job(space, rows), self.gate.command(space, rows)
        theirs, ours = space.stopwatch.time(*jobs, seconds=3)
        result = json.loads(self.gate.command(space, rows, "--format", "json").run().output)
        return Race(theirs, ours, self.difference(json.loads(theirs.output), result))


def _dcor(name: str, about: str, by: list[list[str]], **settings: Any) -> Peer:
    gate = motor(name, about, [check("ccdcov", by=by, max=0.001)])
    arguments = tuple(map(" ".join, by))
    return Peer(name, "dcor", about, gate=gate, figure=_as_printed, arguments=arguments, **settings)


DCOR = _dcor(
    "dcor",
    "CCdCov by sex and age together",
    [["sex", "age"]],
    sizes=(DCOR_ROWS, SMALL),
    skipped={SMALL: "not run: it would need over 30 GB"},
)
PEERS = [
    Peer("fairlearn", "fairlearn", "`gate`", {LARGE: _TOO_SLOW}),
    Peer("aequitas", "aequitas", "`gate`", {LARGE: "not run: it would need over 10 GB"}),
    Peer("insurance-fairness", "insurance-fairness", "`gate`, impact ratio only", {}),
    DCOR,
    _dcor(
        "dcor-apart",
        "CCdCov by sex, and by age",
        [["sex"], ["age"]],
        sizes=(SMALL, MEDIUM, LARGE),
        skipped={LARGE: _TOO_SLOW},
    ),
]
