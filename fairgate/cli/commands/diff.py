"""`fairgate diff`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fairgate.cli.verification import add_key_option, relying_on, say
from fairgate.extensions import Command
from fairgate.hookspecs import hookimpl
from fairgate.registry import installed


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", type=Path, help="the champion's or earlier bundle")
    parser.add_argument("new", metavar="NEW", type=Path, help="the challenger's or later bundle")
    parser.add_argument("--all", action="store_true", help="show every finding that moved")
    parser.add_argument(
        "--strict",
        action="store_true",
        help="exit with 1 if the policy was loosened or a finding is worse",
    )
    add_key_option(parser)


def _run(options: Namespace) -> int:
    from fairgate.evidence.diff import diff_bundles
    from fairgate.evidence.verifying import verify_bundle
    from fairgate.report.diff import diff_lines

    bundles = []
    for folder in (options.old, options.new):
        with relying_on(folder):
            bundles.append(verify_bundle(folder, options.keys))
    diff = diff_bundles(bundles[0], bundles[1], installed().metrics)
    say([f"Origin    {'both signed by a key given' if options.keys else 'not checked'}"])
    say(diff_lines(diff, everything=options.all))
    return int(options.strict and diff.regressed)


@hookimpl
def fairgate_commands() -> list[Command]:
    return [
        Command(
            name="diff",
            summary="Compare two bundles: what moved, and what was loosened.",
            configure=_configure,
            run=_run,
        )
    ]
