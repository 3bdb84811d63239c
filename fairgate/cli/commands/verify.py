"""`fairgate verify`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from fairgate.cli.verification import add_key_option, describe, verifying
from fairgate.errors import FairgateError
from fairgate.extensions import Command
from fairgate.hookspecs import hookimpl


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("bundle", metavar="BUNDLE", type=Path, help="the bundle's folder")
    add_key_option(parser)
    parser.add_argument(
        "--reviewer",
        metavar="PUB",
        action="append",
        default=[],
        help="require a sign-off by this public key; if repeated, by each of them",
    )
    replay = parser.add_argument_group("replay")
    replay.add_argument("--replay", action="store_true", help="also recompute every finding")
    replay.add_argument("--data", metavar="PATH", help="the data of the run, as for `check`")
    replay.add_argument("--model", metavar="PATH", help="if the run had one")
    replay.add_argument(
        "--input",
        dest="inputs",
        metavar="PATH",
        action="append",
        default=[],
        help="another file that the policy names, if it is not beside the data; may be repeated",
    )
    replay.add_argument("--trust-model", action="store_true", help="as for `check`")
    parser.epilog = "Exits with 0 if the bundle is intact, whatever its verdict, and 1 if not."


def _run(options: Namespace) -> Iterator[str]:
    from fairgate.evidence.keys import public_key
    from fairgate.evidence.sign_offs import read_sign_offs, require_reviewers
    from fairgate.evidence.verifying import verify_bundle

    if not options.replay and (options.data, options.model, options.inputs) != (None, None, []):
        raise FairgateError("--data, --model and --input are only for a replay. Add --replay.")
    reviewers = [public_key(path) for path in options.reviewer]
    bundle = verify_bundle(options.bundle, options.keys)
    sign_offs = read_sign_offs(options.bundle, bundle)
    require_reviewers(sign_offs, reviewers)
    yield f"INTACT  {options.bundle}"
    yield from describe(bundle)
    if options.replay:
        from fairgate.evidence.replay import replay

        again = replay(
            bundle,
            options.data,
            options.model,
            inputs=options.inputs,
            trust_model=options.trust_model,
        )
        count = sum(len(check.findings) for check in again.checks)
        yield f"  Replay    every finding agrees ({count:,} recomputed, as of {again.as_of})"
    for each in sign_offs:
        review, signature = each.review, each.signature
        state = "signed by" if any(map(signature.is_by, reviewers)) else "not checked; names"
        said = f"{review.role} on {review.signed:%Y-%m-%d}" + (review.note and f": {review.note}")
        yield f"  Sign-off  {state} key {signature.claimed_key[:16]}, as {said}"


@hookimpl
def fairgate_commands() -> list[Command]:
    return [
        Command(
            name="verify",
            summary="Check that a bundle is intact, and who signed it.",
            configure=_configure,
            run=verifying(_run),
        )
    ]
