"""`fairgate alternatives`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from fairgate.cli.gating import add_trust_option
from fairgate.extensions import Command
from fairgate.hookspecs import hookimpl
from fairgate.registry import installed
from fairgate.terminal import printable


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("policy", metavar="POLICY", help="the gated model's policy")
    parser.add_argument(
        "--train",
        metavar="DATA",
        required=True,
        help="rows to train on, none of which are in the policy's data",
    )
    parser.add_argument("--data", metavar="PATH", help="in place of the policy's data")
    parser.add_argument("--model", metavar="PATH", help="in place of the policy's model")
    add_trust_option(parser)
    parser.add_argument(
        "--by",
        metavar="ATTRIBUTES",
        type=_names,
        action="append",
        help="a grouping to mend, such as age or sex,age; may be repeated (default: those that "
        "block)",
    )
    parser.add_argument(
        "--inputs",
        metavar="COLUMNS",
        type=_names,
        help="the columns to train on, such as income,debt (default: the model's)",
    )
    methods = ", ".join(installed().methods).replace("%", "%%")
    parser.add_argument(
        "--methods",
        metavar="NAMES",
        type=_names,
        help=f"some of {methods} (default: all that suit)",
    )
    parser.add_argument(
        "--allow-direct",
        action="store_true",
        help="also run methods that read a protected attribute to decide, which is likely to be "
        "direct discrimination",
    )
    parser.add_argument(
        "--shortlist",
        metavar="N",
        type=int,
        default=12,
        help="the most candidates to measure on the policy's data (default: 12)",
    )
    parser.add_argument(
        "--out",
        metavar="DIR",
        type=Path,
        help="where to write the bundle (default: a new folder under evidence/)",
    )
    parser.add_argument("--sign", metavar="KEY", help="sign the bundle with this private key")
    parser.epilog = "This is no gate: it exits with 0 whatever it finds."


def _run(options: Namespace) -> int:
    from fairgate.alternatives.searching import search
    from fairgate.evidence.bundle import refuse_taken
    from fairgate.evidence.keys import private_key

    if options.out:
        refuse_taken(options.out)
    key = None if options.sign is None else private_key(options.sign)
    found = search(
        options.policy,
        options.train,
        data=options.data,
        model=options.model,
        by=options.by,
        inputs=options.inputs,
        methods=options.methods,
        allow_direct=options.allow_direct,
        most_shortlisted=options.shortlist,
        trust_model=options.trust_model,
    )
    folder = found.save(options.out, sign=key)
    print(found, end="", flush=True)
    print(printable(f"Evidence: {folder / 'report.html'}"), file=sys.stderr)
    return 0


@hookimpl
def fairgate_commands() -> list[Command]:
    return [
        Command(
            name="alternatives",
            summary="Search for a less discriminatory model, and show what it would cost.",
            configure=_configure,
            run=_run,
        )
    ]
