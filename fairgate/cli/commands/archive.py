"""`fairgate archive add`, `verify` and `list`."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path

from fairgate.cli.verification import add_key_option, relying_on, verifying
from fairgate.extensions import Command
from fairgate.hookspecs import hookimpl
from fairgate.judge.verdicts import Verdict
from fairgate.policy.fields import parse_day
from fairgate.terminal import printable


def _configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, summary: str, run: Callable[[Namespace], int]) -> ArgumentParser:
        each = actions.add_parser(name, help=summary, description=summary)
        each.add_argument("archive", metavar="ARCHIVE", type=Path, help="the archive's folder")
        each.set_defaults(action=run)
        return each

    add = action("add", "Verify a bundle, copy it in and print the head.", verifying(_add))
    add.add_argument("bundle", metavar="BUNDLE", type=Path, help="the bundle's folder")
    add_key_option(add)

    verify = action("verify", "Check the ledger and every bundle.", verifying(_verify))
    verify.add_argument("--head", help="a head that `add` printed, which the ledger must reach")
    add_key_option(verify)
    verify.epilog = "Exits with 0 if the archive is intact, and 1 if not."

    listing = action("list", "List the entries, oldest first.", _list)
    listing.add_argument("--model", help="a policy's name, or 8 or more digits of a model's digest")
    verdicts = [each.value for each in Verdict if each is not Verdict.UNASSESSED]
    listing.add_argument("--verdict", choices=verdicts, action="append", help="may be repeated")
    for flag, side in (("--since", "first"), ("--until", "last")):
        listing.add_argument(flag, metavar="YYYY-MM-DD", type=_day, help=f"the {side} day, in UTC")
    listing.add_argument(
        "--format", choices=["text", "json"], default="text", help="of standard output"
    )
    listing.add_argument(
        "--page", metavar="FILE", type=Path, help="also write each check's trend, as HTML"
    )


def _day(text: str) -> date:
    try:
        return parse_day(text)
    except ValueError as error:
        raise ArgumentTypeError(error) from None


def _add(options: Namespace) -> Iterator[str]:
    from fairgate.archive.adding import add_bundle

    added = add_bundle(options.archive, options.bundle, options.keys)
    origin = "" if options.keys else " Its origin was not checked."
    state = "Added" if added.is_new else "Already there"
    print(f"{state} as entry {added.entry.name}.{origin} Keep the head elsewhere:", file=sys.stderr)
    yield added.head


def _verify(options: Namespace) -> Iterator[str]:
    from fairgate.archive.verifying import verify_archive

    ledger = verify_archive(options.archive, options.head, options.keys)
    count = len(ledger.entries)
    yield f"INTACT  {options.archive}, with {count:,} {'entry' if count == 1 else 'entries'}"
    yield f"  Head      {ledger.head or 'none'}"
    if options.head:
        (reached,) = (entry for entry in ledger.entries if entry.sha256 == options.head)
        yield f"  Complete  up to the head given, which is entry {reached.line.number:,}"
    else:
        yield "  Complete  not checked. Only --head shows that it was not cut short or rewritten."
    yield f"  Origin    {'all signed by a key given' if options.keys else 'not checked'}"


def _list(options: Namespace) -> int:
    from fairgate.archive.ledger import read_ledger
    from fairgate.archive.listing import Filter, table

    archive = options.archive
    with relying_on(archive):
        ledger = read_ledger(archive)
    chosen = Filter(options.model, options.verdict, options.since, options.until)
    entries = chosen.apply(ledger.entries)
    if options.page:
        from fairgate.archive.trends import write_trends

        with relying_on(archive):
            write_trends(options.page, archive, entries, ledger.head)
        print(f"Trends: {printable(str(options.page))}", file=sys.stderr)
    if options.format == "json":
        rows = [{"entry": each.name} | each.line.model_dump(mode="json") for each in entries]
        print(json.dumps(rows))
    else:
        print("\n".join(table(entries)))
    print(f"{len(entries):,} of {len(ledger.entries):,} entries.", file=sys.stderr)
    return 0


@hookimpl
def fairgate_commands() -> list[Command]:
    return [
        Command(
            name="archive",
            summary="Keep bundles in a tamper-evident archive.",
            configure=_configure,
            run=lambda options: options.action(options),
        )
    ]
