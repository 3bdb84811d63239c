"""`fairgate init`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from fairgate.errors import PolicyError
from fairgate.extensions import Command
from fairgate.hookspecs import hookimpl
from fairgate.labels import label_key
from fairgate.policy.data import TableSpec
from fairgate.policy.loading import load_policy
from fairgate.policy.validation import describe
from fairgate.registry import installed
from fairgate.terminal import printable


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", type=Path, help="a data file or Parquet folder")
    parser.add_argument(
        "--out",
        metavar="FILE",
        type=Path,
        default="policy.yaml",
        help="where to write it (default: policy.yaml)",
    )
    parser.add_argument("--sheet", metavar="NAME", help="the sheet, in a workbook with several")
    parser.add_argument(
        "--decimal",
        choices=["point", "comma"],
        help="the decimal mark, if the file does not show it",
    )
    parser.add_argument("--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")


def _run(options: Namespace) -> int:
    from fairgate.data.reading import open_source
    from fairgate.drafting.draft import draft_policy
    from fairgate.drafting.roles import likely_roles

    out: Path = options.out
    if out.exists():
        raise PolicyError(f"{out}: this file exists already. Name another with --out.")
    given = {key: value for key in TableSpec.model_fields if (value := vars(options).get(key))}
    try:
        spec = TableSpec.model_validate(given)
    except ValidationError as error:
        raise PolicyError(f"--{describe(error.errors()[0], TableSpec).message}") from error
    source = open_source(options.data, spec, [], installed(), every_column=True)
    path = Path(os.path.relpath(options.data, out.parent)).as_posix()
    text = draft_policy({"path": path, **given}, likely_roles(source), _ask)
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise PolicyError(f"{out}: cannot write it: {error.strerror}. Check --out.") from error
    name = printable(str(out))
    try:
        load_policy(out, installed().metrics)
    except PolicyError as blanks:
        print(f"Wrote {name}. Fill in its blanks, then run `fairgate check {name}`.")
        print(*map(printable, str(blanks).split("\n")), sep="\n")
    else:
        print(f"Wrote {name}. Read it through, then run `fairgate check {name}`.")
    return 0


def _ask(question: str, choices: Sequence[str]) -> str | None:
    """There is no default answer, since a wrong one would turn every finding round."""
    by_key = {label_key(choice): choice for choice in choices}
    prompt = printable(f"{question} [{'/'.join(choices)}, or Enter to leave it blank] ")
    while sys.stdin.isatty():
        print(prompt, end="", file=sys.stderr, flush=True)
        answer = label_key(sys.stdin.readline())
        if not answer or answer in by_key:
            return by_key.get(answer)
    return None


@hookimpl
def fairgate_commands() -> list[Command]:
    return [
        Command(
            name="init",
            summary="Draft a policy from a file's columns.",
            configure=_configure,
            run=_run,
        )
    ]
