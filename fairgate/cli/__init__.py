"""The `fairgate` command."""

import atexit
import gc
import os
import sys
import traceback
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from io import TextIOWrapper

from fairgate.errors import FairgateError
from fairgate.extensions import Command
from fairgate.registry import installed
from fairgate.terminal import printable
from fairgate.version import __version__

COULD_NOT_RUN = 2
_PASSES_BEFORE_A_FULL_ONE = 200
_INTERRUPTED = 130
"""As shells report Ctrl-C."""

_EXIT_CODES = """exit codes of the gate:
  0  pass, warn or waived
  1  fail
  2  could not run
  3  inconclusive
Several policies give the first that applies of 2, 1, 3 and 0."""


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        _collect_less()
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = _parser().parse_args(arguments)
        command = installed().commands[options.command]
        with _running(command):
            code = command.run(options)
            # Python would exit with 0 for None.
            if not isinstance(code, int):
                raise TypeError(f"the exit code is a {type(code).__name__}, not an int")
        sys.stdout.flush()
        return code
    except BrokenPipeError:
        # The reader, such as `head`, has gone. Python would complain again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        print("fairgate: interrupted.", file=sys.stderr)
        return _INTERRUPTED
    # Python's own exit code for a crash is 1, which would read as a verdict.
    except Exception as error:
        report_error(error)
    return COULD_NOT_RUN


def report_error(error: Exception) -> str:
    """Prints the message on standard error, and returns it."""
    message = str(error)
    if os.environ.get("FAIRGATE_DEBUG"):
        traceback.print_exception(error)
    elif not isinstance(error, FairgateError):
        message = (
            f"fairgate: internal error: {type(error).__name__}: {error}\n"
            "Run again with FAIRGATE_DEBUG=1, and report what it prints."
        )
    message = "\n".join(map(printable, message.split("\n")))
    print(message, file=sys.stderr)
    return message


def _collect_less() -> None:
    """Only for a process of its own. Most old objects are modules and findings, which all stay.

    Searching them for garbage, on the way and again on exit, takes a tenth of a small run.
    """
    young, middle, _ = gc.get_threshold()
    gc.set_threshold(young, middle, _PASSES_BEFORE_A_FULL_ONE)
    atexit.register(gc.freeze)


def _running(command: Command) -> AbstractContextManager[None]:
    """A crash in one of fairgate's own commands is an internal error, and no plugin's."""
    is_own = command.configure.__module__.startswith("fairgate.")
    return nullcontext() if is_own else installed().running(command)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="fairgate",
        description="Gate a credit or insurance model on a fairness policy.",
        epilog=_EXIT_CODES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"fairgate {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for _, command in sorted(installed().commands.items()):
        summary = command.summary
        with _running(command):
            command.configure(commands.add_parser(command.name, help=summary, description=summary))
    return parser
