"""`fairgate lint`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from fairgate.cli.verification import say
from fairgate.errors import PolicyError
from fairgate.extensions import Command
from fairgate.hookspecs import hookimpl
from fairgate.policy.discovery import named_policies
from fairgate.policy.loading import LoadedPolicy, load_policy
from fairgate.registry import installed
from fairgate.terminal import printable

LOOSENED = 1
_TIGHTENED = (
    "CAUTION: tighter terms can leave a small group unassessed, and so lift its block. Only data "
    "can tell: run both policies, and compare them with `fairgate diff --strict`."
)


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "policies", metavar="POLICY", nargs="+", type=Path, help="a YAML file, or a folder of them"
    )
    parser.add_argument(
        "--against",
        metavar="GIT_REF",
        help="exit with 1 if a policy is looser than it was at this commit, or is deleted",
    )


def _run(options: Namespace) -> int:
    # A parent with no checks is not valid alone, and is linted with its heirs.
    policies = named_policies(
        options.policies, lambda found: found.is_extended and "checks" not in found.content
    )
    mistakes = []
    for path in policies:
        try:
            loaded = load_policy(path, installed().metrics)
        except PolicyError as error:
            mistakes.append(str(error))
        else:
            count = len(loaded.checks)
            print(f"{printable(str(path))}: valid, with {count} check{'s' * (count > 1)}")
            for note in _notes(loaded):
                print(printable(note), file=sys.stderr)
    if mistakes:
        raise PolicyError("\n".join(mistakes))
    return 0 if options.against is None else _compare(policies, options.against)


def _compare(policies: list[Path], ref: str) -> int:
    from fairgate.git import Repository
    from fairgate.policy.history import History
    from fairgate.policy.revision import Revision

    history = History(policies, Revision(Repository(), ref), installed().metrics)
    for note in dict.fromkeys(history.notes):
        print(printable(note), file=sys.stderr)
    if history.loosened:
        say([f"LOOSER than at {ref}. Undo this, or have the policy's owner approve it."])
        say(f"  {line}" for line in history.loosened)
    else:
        say([f"Nothing is looser than at {ref}."])
    if history.tightened:
        say([_TIGHTENED, *(f"  {line}" for line in history.tightened)])
    return LOOSENED if history.loosened else 0


def _notes(loaded: LoadedPolicy) -> Iterator[str]:
    """What is no mistake, but will count for nothing in a run."""
    place = loaded.document.place
    for index, waiver in enumerate(loaded.policy.waivers):
        if not waiver.holds_on(loaded.as_of):
            yield f"{place('waivers', index)}: note: this waiver expired on {waiver.expires}."
    for index, attested in enumerate(loaded.attestations):
        if attested.state != "seen":
            cause = f"{attested.spec.document} is {attested.state}"
            yield f"{place('attestations', index)}: note: {cause}, so this does not count."


@hookimpl
def fairgate_commands() -> list[Command]:
    return [
        Command(
            name="lint",
            summary="Find mistakes in policies, without data.",
            configure=_configure,
            run=_run,
        )
    ]
