"""What the commands that verify evidence share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from fairgate.errors import FairgateError
from fairgate.terminal import printable

if TYPE_CHECKING:
    from fairgate.evidence.verifying import IntactBundle

NOT_VERIFIED = 1


def add_key_option(parser: ArgumentParser, flag: str = "--key") -> None:
    parser.add_argument(
        flag,
        dest="keys",
        metavar="PUB",
        action="append",
        help="require a signature by this public key; if repeated, by any one of them",
    )


def say(lines: Iterable[str]) -> None:
    print("\n".join(map(printable, lines)))


def verifying(run: Callable[[Namespace], Iterable[str]]) -> Callable[[Namespace], int]:
    """Prints the lines that `run` gives only if it reaches its end, and otherwise the faults."""

    def command(options: Namespace) -> int:
        from fairgate.evidence.bundle import NotIntactError

        try:
            lines = list(run(options))
        except NotIntactError as error:
            faults = (f"  {fault}" for fault in str(error).split("\n"))
            say(["NOT VERIFIED  Do not rely on this evidence.", *faults])
            return NOT_VERIFIED
        say(lines)
        return 0

    return command


@contextmanager
def relying_on(evidence: Path) -> Iterator[None]:
    """For a command that only reads the evidence, a fault in it means that it cannot run."""
    from fairgate.evidence.bundle import NotIntactError

    try:
        yield
    except NotIntactError as error:
        raise FairgateError(
            f"{evidence}: this does not verify. Use an intact copy, from a source that you "
            f"trust.\n{error}"
        ) from error


def describe(bundle: IntactBundle) -> list[str]:
    key, run = (bundle.claimed_key or "")[:16], bundle.run
    if bundle.origin_checked:
        origin = f"signed by key {key}"
    elif key:
        origin = f"not checked. The signature names key {key}; check it against a public key."
    else:
        origin = "not checked. The bundle is unsigned, so anyone could have written it."
    lines = [f"  Bundle    {bundle.sha256}", f"  Origin    {origin}"]
    if run:
        lines.append(f"  Verdict   {run.verdict}, for {run.name} on {run.created:%Y-%m-%d}")
        if run.as_of != run.created.date():
            lines.append(f"  Waivers   judged as of {run.as_of}, which is not the day of the run")
    return lines
