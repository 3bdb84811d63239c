"""`fairgate keygen`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fairgate.cli.verification import say
from fairgate.extensions import Command
from fairgate.hookspecs import hookimpl


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", type=Path, help="writes PATH and PATH.pub")
    parser.epilog = "If FAIRGATE_KEY_PASSPHRASE is set, it encrypts the private key."


def _run(options: Namespace) -> int:
    from fairgate.evidence.keys import generate_keys, key_id

    key = generate_keys(options.path)
    say(
        [
            f"Private key  {options.path} (keep it secret, and out of version control)",
            f"Public key   {options.path}.pub (give it to those who verify)",
            f"Key id       {key_id(key)}",
        ]
    )
    return 0


@hookimpl
def fairgate_commands() -> list[Command]:
    return [
        Command(
            name="keygen",
            summary="Make a key pair for signing evidence.",
            configure=_configure,
            run=_run,
        )
    ]
