"""The hooks that a plugin may implement. The built-ins use the same ones.

A plugin is a module named by an entry point in the group `fairgate`. Every command imports
it, so it should leave heavy imports to the functions that need them.
"""
# mypy: disable-error-code="empty-body"

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from fairgate.alternatives.method import Method
    from fairgate.extensions import (
        Command,
        ContractFormat,
        DataReader,
        Engine,
        Metric,
        ModelLoader,
        ModelStore,
        ReportFormat,
    )

hookspec = pluggy.HookspecMarker("fairgate")
hookimpl = pluggy.HookimplMarker("fairgate")


@hookspec
def fairgate_metrics() -> Iterable[Metric]:
    """Metrics that a check may name."""


@hookspec
def fairgate_data_readers() -> Iterable[DataReader]:
    """Readers of data files and in-memory tables."""


@hookspec
def fairgate_engines() -> Iterable[Engine]:
    """Engines for `fairgate check --engine`."""


@hookspec
def fairgate_contract_formats() -> Iterable[ContractFormat]:
    """Kinds of data contract, each of which becomes a check."""


@hookspec
def fairgate_model_loaders() -> Iterable[ModelLoader]:
    """Loaders of model files and live models."""


@hookspec
def fairgate_model_stores() -> Iterable[ModelStore]:
    """Places, such as a model registry, whose models are named by a URI."""


@hookspec
def fairgate_report_formats() -> Iterable[ReportFormat]:
    """Formats for `fairgate check --format`."""


@hookspec
def fairgate_alternative_methods() -> Iterable[Method]:
    """Ways for `fairgate alternatives` to train a less discriminatory model."""


@hookspec
def fairgate_commands() -> Iterable[Command]:
    """Subcommands of `fairgate`."""
