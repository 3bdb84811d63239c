"""`fairgate check-changed`, which the pre-commit hook runs."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from fairgate.cli.gating import add_trust_option, attempt, exit_code, policies_to_run, render
from fairgate.extensions import Command
from fairgate.hookspecs import hookimpl
from fairgate.terminal import printable


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="*",
        type=Path,
        help="a file to count as changed, beside the staged ones",
    )
    parser.add_argument(
        "--policy",
        dest="policies",
        metavar="POLICY",
        type=Path,
        action="append",
        help="a YAML file, or a folder of them (default: this folder); may be repeated",
    )
    add_trust_option(parser)


def _run(options: Namespace) -> int:
    from fairgate.policy.affected import Change

    change, affected = Change(options.files), []
    for policy in policies_to_run(options.policies or [Path()]):
        if change.bears_on(policy):
            affected.append(policy)
        else:
            print(printable(f"{policy}: not run, as none of its files changed."), file=sys.stderr)
    if not affected:
        return 0
    from fairgate.engine import check

    attempts = [attempt(each, partial(check, trust_model=options.trust_model)) for each in affected]
    print(render("text", attempts), end="", flush=True)
    if code := exit_code(attempts):
        print("No evidence was written. For the report, run `fairgate check`.", file=sys.stderr)
    return code


@hookimpl
def fairgate_commands() -> list[Command]:
    return [
        Command(
            name="check-changed",
            summary="Run the policies that a commit bears on, and write nothing.",
            configure=_configure,
            run=_run,
        )
    ]
