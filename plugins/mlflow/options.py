"""The arguments of `fairgate promote` and `fairgate audit-registry`."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from fairgate.cli.verification import add_key_option

BUNDLE_DAYS = 7


def configure_promote(parser: ArgumentParser) -> None:
    parser.add_argument("uri", metavar="URI", help="models:/NAME/VERSION or models:/NAME@ALIAS")
    parser.add_argument("--alias", required=True, help="to give the version if it clears the gate")
    parser.add_argument("--policy", required=True, help="the policy's YAML file")
    parser.add_argument("--data", metavar="PATH", help="in place of the policy's data")
    parser.add_argument(
        "--no-regression",
        action="store_true",
        help="also refuse a worse verdict or a looser policy than the alias's holder had",
    )
    add_key_option(parser)
    _add_experiment(parser)
    run = parser.add_argument_group("running the gate")
    run.add_argument("--trust-model", action="store_true", help="allow pyfunc, pickle and the like")
    run.add_argument("--out", metavar="DIR", type=Path, help="as for `check`")
    run.add_argument("--sign", metavar="KEY", help="sign the bundle with this private key")
    earlier = parser.add_argument_group("accepting an earlier run")
    earlier.add_argument("--bundle", metavar="DIR", type=Path, help="signed evidence; needs --key")
    earlier.add_argument(
        "--max-age", metavar="DAYS", type=_days, help=f"of that bundle (default: {BUNDLE_DAYS})"
    )
    parser.epilog = "Exits with 0 only if the alias was set. Otherwise the codes are `check`'s."


def configure_audit(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", help="one model (default: all)")
    parser.add_argument("--alias", action="append", help="only this alias; may be repeated")
    parser.add_argument("--policy", help="require evidence under this very policy")
    parser.add_argument("--max-age", metavar="DAYS", type=_days, help="require recent evidence")
    add_key_option(parser)
    _add_experiment(parser)
    parser.epilog = "Exits with 0 if every alias has valid evidence, and 1 if not."


def _add_experiment(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--experiment",
        metavar="NAME",
        default="fairgate",
        help="the MLflow experiment that keeps the evidence (default: fairgate)",
    )


def _days(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a number of days. Write a whole number, from 1.")
    return int(text)
