"""What the commands that run several policies share."""

from __future__ import annotations

import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fairgate.cli import COULD_NOT_RUN, report_error
from fairgate.judge.verdicts import worst
from fairgate.policy.discovery import Found, named_policies
from fairgate.policy.schema import declares_inputs
from fairgate.registry import installed
from fairgate.report.attempts import Attempt, Combined
from fairgate.terminal import printable

if TYPE_CHECKING:
    from fairgate.evidence.record import Evidence


def add_trust_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--trust-model", action="store_true", help="allow formats that run code, such as pickle"
    )


def policies_to_run(paths: Iterable[Path]) -> list[Path]:
    """A folder's standards do not run, nor does a parent that leaves the data to its heirs."""
    return named_policies(paths, _is_partial)


def _is_partial(found: Found) -> bool:
    data = found.content.get("data")
    names_data = isinstance(data, dict) and "path" in data
    if names_data or (declares_inputs(found.content) and not found.is_extended):
        return False
    print(printable(f"{found.path}: not run, as it is only there to be extended."), file=sys.stderr)
    return True


def attempt(policy: Path, run: Callable[[Path], Evidence]) -> Attempt:
    """One policy that cannot run does not hide the verdicts of the others."""
    try:
        return Attempt(policy, run(policy))
    except Exception as error:
        return Attempt(policy, error=report_error(error))


def exit_code(attempts: Sequence[Attempt]) -> int:
    """2 outranks 1, and 1 outranks 3: a job that tolerates one must not swallow a worse one."""
    verdicts = [each.evidence.verdict for each in attempts if each.evidence is not None]
    return worst(verdicts).exit_code if len(verdicts) == len(attempts) else COULD_NOT_RUN


def render(name: str, attempts: Sequence[Attempt]) -> str:
    """A format that does not combine policies gives their reports one after another."""
    report = installed().formats[name]
    with installed().running(report):
        if isinstance(report.render, Combined):
            texts = [report.render.render(attempts)]
        else:
            texts = [report.render(each.evidence) for each in attempts if each.evidence is not None]
        return "\n".join(texts)
