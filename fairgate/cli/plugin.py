"""Registers the built-in commands."""

from fairgate.cli import check, explain, lint
from fairgate.extensions import Command
from fairgate.hookspecs import hookimpl


@hookimpl
def fairgate_commands() -> list[Command]:
    return [check.COMMAND, lint.COMMAND, explain.COMMAND]
