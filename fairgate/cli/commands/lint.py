"""`fairgate lint`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from fairgate.errors import PolicyError
from fairgate.extensions import Command
from fairgate.hookspecs import hookimpl
from fairgate.policy.loading import LoadedPolicy, load_policy
from fairgate.registry import installed
from fairgate.terminal import printable


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("policies", metavar="POLICY", nargs="+", help="a policy's YAML file")


def _run(options: Namespace) -> int:
    mistakes = []
    for path in options.policies:
        try:
            loaded = load_policy(path, installed().metrics)
        except PolicyError as error:
            mistakes.append(str(error))
        else:
            count = len(loaded.checks)
            print(f"{printable(path)}: valid, with {count} check{'s' * (count > 1)}")
            for note in _notes(loaded):
                print(printable(note), file=sys.stderr)
    if mistakes:
        raise PolicyError("\n".join(mistakes))
    return 0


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
