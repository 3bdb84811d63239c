"""A case that runs a policy on a book, through the command line and Python."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from benchmarks import files
from benchmarks.files import File
from benchmarks.models import Model
from benchmarks.processes import FAIRGATE, Job
from benchmarks.workspace import Workspace

VERDICTS = (0, 1, 3)
EVERY_GROUPING = ["sex", "race", ["sex", "race"]]
LENDING = {
    "score": {"column": "score", "higher_is": "worse"},
    "decision": {"favourable_if": "score < 0.3"},
    "outcome": {"column": "default", "favourable": 0},
    "protected": {"sex": {}, "race": {}},
}
MODELLED = LENDING | {"score": {"higher_is": "worse"}, "protected": {"sex": {}}}

Checks = list[dict[str, Any]]


def check(metric: str, **keys: Any) -> dict[str, Any]:
    return {"metric": metric, **keys}


def each_by(by: list[Any], checks: Checks) -> Checks:
    return [each | {"by": by} for each in checks]


THREE_RATES = [
    check("disparate_impact_ratio", min=0.8),
    check("demographic_parity_difference", within=0.1),
    check("equal_opportunity_difference", within=0.1),
]


@dataclass(frozen=True)
class Gate:
    name: str
    about: str
    checks: Checks = field(default_factory=lambda: each_by(EVERY_GROUPING, THREE_RATES))
    file: File = files.CREDIT
    roles: Mapping[str, Any] = field(default_factory=lambda: LENDING)
    model: Model | None = None
    amend: Callable[[dict[str, Any], Workspace, int], object] | None = None
    """Changes the policy in place, given the rows, where it must name further files."""
    live: str = ""
    """Arguments of `fairgate.check`, with `data` and `model` as paths. It is then not a command."""
    imports: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    """Of `fairgate check`. The case is then not run from Python."""
    environment: dict[str, str] = field(default_factory=dict)
    uses: tuple[str, ...] = ()
    """The readers, contract formats and loaders that it is there for."""
    bounded: bool = True
    """Whether the memory target applies: it is not handed a whole table."""
    skipped: Mapping[int, str] = field(default_factory=dict)
    """The reason, for each size that it leaves out."""

    def policy(self, space: Workspace, rows: int) -> Path:
        checks = {f"check-{number}": each for number, each in enumerate(self.checks)}
        policy = {"fairgate": 1, "data": {"path": str(self.file.path(space, rows))}}
        policy |= {**self.roles, "checks": checks}
        if self.model:
            policy["model"] = {"path": str(self.model.path(space))}
        if self.amend:
            self.amend(policy, space, rows)
        text = yaml.safe_dump(policy)
        return space.temporary(f"{self.name}-{rows}.yaml", lambda path: path.write_text(text))

    def script(self, space: Workspace, rows: int) -> Path:
        paths = self.file.path(space, rows), self.model.path(space) if self.model else ""
        text = (
            f"import {', '.join(['fairgate', *self.imports])}\n"
            f"policy, data, model = {tuple(map(str, (self.policy(space, rows), *paths)))!r}\n"
            f"result = fairgate.check(policy, trust_model=True, {self.live})\n"
            "result.save()"
        )
        return space.temporary(f"{self.name}-{rows}.py", lambda path: path.write_text(text))

    def command(self, space: Workspace, rows: int, *options: str | Path) -> Job:
        arguments = self.policy(space, rows), "--trust-model", *self.options, *options
        return Job((FAIRGATE, "check", *arguments), VERDICTS, environment=self.environment)

    def jobs(self, space: Workspace, rows: int) -> list[Job]:
        """The command and then Python, or the one of them that can run it."""
        python = Job((sys.executable, self.script(space, rows)))
        if self.live:
            return [python]
        return [self.command(space, rows), *([] if self.options else [python])]


GATE = Gate("gate", "Three rate metrics by sex, race and both", uses=("parquet",))
