"""`fairgate lint`."""

from argparse import ArgumentParser, Namespace

from fairgate.errors import PolicyError
from fairgate.extensions import Command
from fairgate.hookspecs import hookimpl
from fairgate.policy.loading import load_policy
from fairgate.registry import installed
from fairgate.terminal import printable


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("policies", metavar="POLICY", nargs="+", help="a policy's YAML file")


def _run(options: Namespace) -> int:
    mistakes = []
    for path in options.policies:
        try:
            count = len(load_policy(path, installed().metrics).checks)
        except PolicyError as error:
            mistakes.append(str(error))
        else:
            print(f"{printable(path)}: valid, with {count} check{'s' * (count > 1)}")
    if mistakes:
        raise PolicyError("\n".join(mistakes))
    return 0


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
