"""Times fairgate, and writes the tables of docs/speed.md. A partial run changes only its cells."""

import sys
import traceback
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill
from time import perf_counter
from typing import Any

from benchmarks import page, tables
from benchmarks.cases.commands import COMMANDS
from benchmarks.cases.sections import BOOK_SECTIONS, GATES
from benchmarks.page import Row
from benchmarks.peers.peers import PEERS
from benchmarks.tables import Plan
from benchmarks.targets.targets import TARGETS
from benchmarks.workspace import CACHE, LARGE, MEDIUM, ROOT, SMALL, Workspace

PAGE = ROOT / "docs/speed.md"
Measure = Callable[[Any, Plan], Iterator[Row]]
# Targets come last, since some look back over the cases.
SECTIONS: dict[str, tuple[Sequence[Any], Measure]] = {
    **{name: (cases, tables.case_rows) for name, cases in BOOK_SECTIONS.items()},
    "commands": (COMMANDS, tables.command_rows),
    "peers": (PEERS, tables.peer_rows),
    "targets": (TARGETS, tables.target_rows),
}
_SIZES = {"30k": SMALL, "3.1m": MEDIUM, "31m": LARGE}


def main(arguments: list[str]) -> int:
    options, started = _parse(arguments), perf_counter()
    sizes = tuple(rows for name, rows in _SIZES.items() if name in (options.rows or _SIZES))
    source = f"From `{' '.join(['python -m benchmarks', *arguments])}`, on {page.hardware()}."
    failed: list[str] = []
    with TemporaryDirectory() as scratch:
        plan = Plan(Workspace(CACHE, Path(scratch)), sizes, options.thorough)
        if options.prepare:
            return _prepare(plan)
        for section, (entries, measure) in SECTIONS.items():
            chosen = [each for each in entries if _is_chosen({section, each.name}, options.names)]
            rows = [row for entry in chosen for row in _measured(entry, measure, plan, failed)]
            if rows and not options.no_write:
                whole = len(chosen) == len(entries) and len(sizes) == len(_SIZES)
                PAGE.write_text(page.updated(PAGE.read_text(), section, rows, source, whole=whole))
    print(f"It took {(perf_counter() - started) / 60:.1f} minutes.")
    if failed:
        print(f"These could not run: {' '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


def _is_chosen(its_names: set[str], names: list[str]) -> bool:
    return not names or not its_names.isdisjoint(names)


def _measured(entry: Any, measure: Measure, plan: Plan, failed: list[str]) -> Iterator[Row]:
    """One broken case does not lose the rest of a long run."""
    try:
        for row in measure(entry, plan):
            first, *rest = row.items()
            cells = [f"{heading}: {cell}" for heading, cell in rest if cell and heading != "Work"]
            print(f"{first[1]:18} {' | '.join(cells)}", flush=True)
            yield row
    except Exception:
        traceback.print_exc()
        failed.append(entry.name)


def _prepare(plan: Plan) -> int:
    for peer in PEERS:
        peer.python(plan.space)
    for gate in GATES:
        print(gate.name, flush=True)
        for rows in set(plan.sizes) - set(gate.skipped):
            gate.policy(plan.space, rows)
    return 0


def _parse(arguments: list[str]) -> Namespace:
    names = {section: [each.name for each in entries] for section, (entries, _) in SECTIONS.items()}
    parser = ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="\n".join(
            fill(f"{section}: {' '.join(each)}", 99, subsequent_indent="  ", break_on_hyphens=False)
            for section, each in names.items()
        ),
        formatter_class=RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a section or a case from below (default: all)")
    add("--rows", nargs="+", choices=_SIZES, help="sizes of book (default: all)")
    add("--thorough", action="store_true", help="more rounds, and Python at 31 million rows too")
    add("--no-write", action="store_true", help="leave the page alone")
    add("--prepare", action="store_true", help="only build the books, models and peers")
    options = parser.parse_args(arguments)
    if unknown := set(options.names).difference(names, *names.values()):
        parser.error(f"unknown name {min(unknown)!r}. See --help for the list.")
    return options


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
