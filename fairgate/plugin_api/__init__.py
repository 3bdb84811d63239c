"""What declares a plugin. Every command imports this, so it brings in no numerical library.

The submodules do. Import them in a module of their own, which the plugin reaches through
`deferred`. A plugin may use each name that this package imports; the rest of fairgate can change in
any release.
"""

# mypy: implicit-reexport
# ruff: noqa: F401

from fairgate.alternatives.method import Method
from fairgate.errors import DataError, FairgateError, ModelError, PolicyError, suggest
from fairgate.extensions import (
    Adverse,
    Command,
    ContractFormat,
    DataReader,
    Engine,
    Metric,
    MetricOptions,
    ModelLoader,
    ModelStore,
    Need,
    ReportFormat,
    Scope,
    deferred,
)
from fairgate.hookspecs import hookimpl
from fairgate.judge.verdicts import Verdict
from fairgate.models.recognising import comes_from, has_suffix, head, name_of
from fairgate.policy.fields import File, OneOrMore, Text
from fairgate.policy.model import Link, ModelSpec
from fairgate.policy.schema import Policy
from fairgate.report.attempts import Attempt, Combined
from fairgate.version import __version__
