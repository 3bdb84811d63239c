"""Every command but `check`: those that read a book, and those that do not."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import files
from benchmarks.cases import fixtures
from benchmarks.cases.gate import GATE
from benchmarks.cases.loaders import LIGHTGBM
from benchmarks.files import File
from benchmarks.processes import FAIRGATE, Job
from benchmarks.workspace import LARGE, SMALL, Workspace

ARCHIVE_SIZES = (10, 10_000)
REPOSITORY_SIZES = ((1, 10), (20, 20_000))

Fairgate = Callable[..., Job]


def _fairgate(command: str, *arguments: str | Path, **settings: Any) -> Job:
    return Job((FAIRGATE, *command.split(), *arguments), **settings)


@dataclass(frozen=True)
class BookCommand:
    """A command that is timed at each size of book."""

    name: str
    command: str
    about: str
    job: Callable[[Fairgate, Workspace, int], Job]
    """Completes the command, given the rows."""
    file: File = files.CREDIT
    skipped: Mapping[int, str] = field(default_factory=dict)

    def jobs(self, space: Workspace, rows: int) -> list[Job]:
        return [self.job(partial(_fairgate, self.command), space, rows)]


@dataclass(frozen=True)
class Command:
    """A command that reads no book. It is timed once for each of `sizes`."""

    name: str
    command: str
    job: Callable[[Fairgate, Workspace, Any], Job]
    sizes: tuple[Any, ...] = (SMALL,)
    note: str = ""

    def jobs(self, space: Workspace) -> list[Job]:
        return [self.job(partial(_fairgate, self.command), space, size) for size in self.sizes]


def _init(fairgate: Fairgate, space: Workspace, rows: int) -> Job:
    return fairgate(files.CREDIT.path(space, rows))


def _replay(fairgate: Fairgate, space: Workspace, rows: int) -> Job:
    return fairgate(fixtures.bundle(space, rows), "--data", files.CREDIT.path(space, rows))


def _alternatives(fairgate: Fairgate, space: Workspace, rows: int) -> Job:
    training = files.TRAINING.path(space, 5_000)
    return fairgate(LIGHTGBM.policy(space, rows), "--train", training, "--methods", "reweighing")


def _promote(fairgate: Fairgate, space: Workspace, rows: int) -> Job:
    arguments = fixtures.MODEL_URI, "--alias", "champion", "--policy", LIGHTGBM.policy(space, rows)
    return fairgate(*arguments, environment=fixtures.registry(space))


def _audit(fairgate: Fairgate, space: Workspace, rows: int) -> Job:
    space.stopwatch.time(_promote(partial(_fairgate, "promote"), space, rows))
    return fairgate(environment=fixtures.registry(space))


def _verify(fairgate: Fairgate, space: Workspace, rows: int) -> Job:
    return fairgate(f"{fixtures.key(space)}.pub", fixtures.bundle(space, rows))


def _sign_off(fairgate: Fairgate, space: Workspace, rows: int) -> Job:
    copy = partial(shutil.copytree, fixtures.bundle(space, rows), dirs_exist_ok=True)
    key = fixtures.key(space, "reviewer")
    return fairgate(".", "--key", key, "--role", "Head of Model Risk", prepare=copy)


def _diff(fairgate: Fairgate, space: Workspace, rows: int) -> Job:
    return fairgate(fixtures.bundle(space, rows), fixtures.bundle(space, 2 * rows))


def _archive(fairgate: Fairgate, space: Workspace, size: int) -> Job:
    return fairgate(fixtures.archive(space, size))


def _archive_add(fairgate: Fairgate, space: Workspace, size: int) -> Job:
    def prepare(folder: Path) -> None:
        fixtures.write_example_bundle(folder / "new")

    return fairgate(fixtures.archive(space, size), "new", prepare=prepare)


def _hook(fairgate: Fairgate, space: Workspace, size: tuple[int, int]) -> Job:
    return fairgate(folder=fixtures.repository(space, *size))


BOOK_COMMANDS = [
    BookCommand("init", "init", "Drafts a policy", _init),
    BookCommand("replay", "verify --replay", "Recomputes the bundle of `gate`", _replay),
    BookCommand(
        "alternatives",
        "alternatives",
        "Trains one method on 5,000 rows, and gates it on the book",
        _alternatives,
        files.APPLICANTS,
        {LARGE: "not run, to save time"},
    ),
    BookCommand(
        "promote", "promote", "`lightgbm`, in a SQLite registry", _promote, files.APPLICANTS
    ),
]

LINT = Command("lint", "lint", lambda fairgate, space, rows: fairgate(GATE.policy(space, rows)))
ARCHIVE_ADD = Command("archive-add", "archive add", _archive_add, ARCHIVE_SIZES)
ARCHIVE_LIST = Command("archive-list", "archive list", _archive, ARCHIVE_SIZES)
COMMANDS = [
    LINT,
    Command("explain", "explain auc", lambda fairgate, *_: fairgate()),
    Command("keygen", "keygen gate.key", lambda fairgate, *_: fairgate()),
    Command("verify", "verify --key", _verify),
    Command("sign-off", "sign-off", _sign_off),
    Command("diff", "diff", _diff),
    Command("audit-registry", "audit-registry", _audit, note="one alias, in SQLite"),
    ARCHIVE_ADD,
    ARCHIVE_LIST,
    Command("archive-page", "archive list --page trends.html", _archive, ARCHIVE_SIZES),
    Command("archive-verify", "archive verify", _archive, ARCHIVE_SIZES),
    Command("hook-lint", "lint .", _hook, REPOSITORY_SIZES),
    Command("hook-against", "lint . --against HEAD", _hook, REPOSITORY_SIZES),
    Command("hook-idle", "check-changed 1.py", _hook, REPOSITORY_SIZES, "an unrelated change"),
    Command("hook-model", "check-changed model-0/model.txt", _hook, REPOSITORY_SIZES),
]
