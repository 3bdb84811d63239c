"""`fairgate sign-off`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from fairgate.cli.verification import add_key_option, describe, verifying
from fairgate.extensions import Command
from fairgate.hookspecs import hookimpl


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("bundle", metavar="BUNDLE", type=Path, help="the bundle's folder")
    parser.add_argument("--key", required=True, help="the reviewer's private key")
    parser.add_argument("--role", required=True, help="such as 'Head of Model Risk'")
    parser.add_argument("--note", default="", help="remarks or conditions, signed with the rest")
    add_key_option(parser, "--signed-by")


def _run(options: Namespace) -> Iterator[str]:
    from fairgate.evidence.sign_offs import sign_off
    from fairgate.evidence.verifying import verify_bundle

    bundle = verify_bundle(options.bundle, options.keys)
    place = sign_off(options.bundle, bundle, options.key, options.role, options.note)
    yield f"SIGNED OFF  {options.bundle}, as {options.role}"
    yield from describe(bundle)
    yield f"  Sign-off  {place.parent.name}/{place.name}"


@hookimpl
def fairgate_commands() -> list[Command]:
    return [
        Command(
            name="sign-off",
            summary="Sign, as a reviewer, a statement about a bundle.",
            configure=_configure,
            run=verifying(_run),
        )
    ]
