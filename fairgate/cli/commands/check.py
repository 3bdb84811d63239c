"""`fairgate check`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from fairgate.extensions import Command
from fairgate.hookspecs import hookimpl
from fairgate.registry import installed


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("policy", metavar="POLICY", help="the policy's YAML file")
    parser.add_argument("--data", metavar="PATH", help="in place of the policy's data")
    parser.add_argument("--model", metavar="PATH", help="in place of the policy's model")
    parser.add_argument(
        "--trust-model", action="store_true", help="allow formats that run code, such as pickle"
    )
    parser.add_argument(
        "--out",
        metavar="DIR",
        type=Path,
        help="where to write the bundle (default: a new folder under evidence/)",
    )
    parser.add_argument("--sign", metavar="KEY", help="sign the bundle with this private key")
    parser.add_argument(
        "--format", choices=list(installed().formats), default="text", help="of standard output"
    )


def _run(options: Namespace) -> int:
    from fairgate.engine import check
    from fairgate.evidence.bundle import refuse_taken

    if options.out:
        refuse_taken(options.out)
    key = None
    if options.sign is not None:
        from fairgate.evidence.keys import private_key

        key = private_key(options.sign)
    result = check(
        options.policy, data=options.data, model=options.model, trust_model=options.trust_model
    )
    folder = result.save(options.out, sign=key)
    report = installed().formats[options.format]
    with installed().running(report):
        text = report.render(result)
    print(text, end="", flush=True)
    print(f"Evidence: {folder / 'report.html'}", file=sys.stderr)
    return result.verdict.exit_code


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
