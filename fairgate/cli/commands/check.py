"""`fairgate check`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from fairgate.cli.gating import add_trust_option, attempt, exit_code, policies_to_run, render
from fairgate.errors import FairgateError, suggest
from fairgate.evidence.bundle import new_folder, refuse_inside_bundle, refuse_taken
from fairgate.evidence.disk import explaining
from fairgate.extensions import Command
from fairgate.hookspecs import hookimpl
from fairgate.registry import installed
from fairgate.report.attempts import Attempt
from fairgate.terminal import printable

if TYPE_CHECKING:
    from fairgate.result import Result


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "policies", metavar="POLICY", nargs="+", type=Path, help="a YAML file, or a folder of them"
    )
    parser.add_argument("--data", metavar="PATH", help="in place of the policy's data")
    parser.add_argument("--model", metavar="PATH", help="in place of the policy's model")
    add_trust_option(parser)
    parser.add_argument(
        "--engine",
        choices=list(installed().engines),
        help="work through the data on a cluster; they may then be a URI or a table's name",
    )
    parser.add_argument(
        "--out",
        metavar="DIR",
        type=Path,
        help="where to write the bundle (default: a new folder under evidence/); with several "
        "policies or a folder of them, each gets a new folder under DIR",
    )
    parser.add_argument("--sign", metavar="KEY", help="sign the bundle with this private key")
    parser.add_argument(
        "--format", choices=list(installed().formats), default="text", help="of standard output"
    )
    parser.add_argument(
        "--report",
        dest="reports",
        metavar="FORMAT=FILE",
        type=_report,
        action="append",
        default=[],
        help="also write a report, as in junit=fairgate.xml; may be repeated",
    )


def _report(text: str) -> tuple[str, Path]:
    name, _, file = text.partition("=")
    if name not in installed().formats:
        raise ArgumentTypeError(f"unknown format {name!r}. {suggest(name, installed().formats)}")
    if not file:
        raise ArgumentTypeError(f"name a file, as in {name}=FILE")
    return name, Path(file)


def _run(options: Namespace) -> int:
    from fairgate.engine import check

    policies = policies_to_run(options.policies)
    is_several = len(options.policies) > 1 or options.policies[0].is_dir()
    if options.out and not is_several:
        refuse_taken(options.out)
    _refuse_clashes(options, policies)
    key = None
    if options.sign is not None:
        from fairgate.evidence.keys import private_key

        key = private_key(options.sign)
    bundles: dict[Path, Path] = {}

    def run(policy: Path) -> Result:
        result = check(
            policy,
            options.data,
            options.model,
            trust_model=options.trust_model,
            engine=options.engine,
        )
        out = options.out
        if out and is_several:
            out /= new_folder(result).name
        bundles[policy] = result.save(out, sign=key)
        return result

    attempts = [attempt(policy, run) for policy in policies]
    for name, file in options.reports:
        text = render(name, attempts)
        with explaining(file, "write the report", "Choose another file."):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
    print(render(options.format, attempts), end="", flush=True)
    for each in attempts:
        if line := _closing_line(each, bundles.get(each.policy), is_several):
            print(printable(line), file=sys.stderr)
    return exit_code(attempts)


def _refuse_clashes(options: Namespace, policies: list[Path]) -> None:
    if not options.reports:
        return
    from fairgate.policy.loading import named_paths

    named = (path for policy in policies for path in named_paths(policy, installed().metrics))
    given = (*named, options.data, options.model, options.sign)
    taken = {Path(each).resolve() for each in given if each}
    for _, file in options.reports:
        refuse_inside_bundle(file)
        if options.out and file.resolve().is_relative_to(options.out.resolve()):
            raise FairgateError(f"{file}: --out holds only evidence. Write the report beside it.")
        # An input may be a folder of files.
        if taken & {file.resolve(), *file.resolve().parents}:
            raise FairgateError(f"{file}: this is an input or another report. Name a new file.")
        taken.add(file.resolve())


def _closing_line(attempt: Attempt, bundle: Path | None, is_several: bool) -> str:
    evidence = f"Evidence: {bundle / 'report.html'}" if bundle else ""
    if not is_several:
        return evidence
    verdict = "could not run" if attempt.evidence is None else attempt.evidence.verdict
    return f"{attempt.policy}: {verdict}. {evidence}".strip()


@hookimpl
def fairgate_commands() -> list[Command]:
    return [
        Command(
            name="check",
            summary="Run the gate and write the evidence.",
            configure=_configure,
            run=_run,
        )
    ]
