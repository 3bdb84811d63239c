"""Everything that a plugin may import. The rest of fairgate can change in any release.

The names in `_IMPORTED_LATE` bring in NumPy or Arrow. Use them in a module of their own, reached
through `deferred`, so that `fairgate lint` does not wait for them.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from fairgate.alternatives.method import Method
from fairgate.errors import DataError, FairgateError, ModelError, PolicyError, suggest
from fairgate.extensions import (
    Adverse,
    Command,
    ContractFormat,
    DataReader,
    Metric,
    MetricOptions,
    ModelLoader,
    Need,
    ReportFormat,
    Scope,
    deferred,
)
from fairgate.hookspecs import hookimpl
from fairgate.judge.verdicts import Verdict
from fairgate.policy.fields import File, OneOrMore, Text
from fairgate.policy.model import ModelSpec
from fairgate.policy.schema import Policy
from fairgate.report.attempts import Attempt, Combined

if TYPE_CHECKING:
    from fairgate.alternatives.candidate import Candidate
    from fairgate.alternatives.training import Training
    from fairgate.data.contracts.contract import Contract, RuleResult
    from fairgate.data.dataset import Dataset
    from fairgate.data.request import Request, Table, Wanted
    from fairgate.evidence.record import Evidence
    from fairgate.metrics.estimates import Comparison, Interval, Levels, Measurement
    from fairgate.metrics.gaps import DIFFERENCE, RATIO, Gap, Sample
    from fairgate.metrics.proportions import Proportions, RateGap
    from fairgate.metrics.rates import one_decision
    from fairgate.models.model import Container, Model, Scores
    from fairgate.summaries.batch import Batch
    from fairgate.summaries.summaries import Summaries
    from fairgate.summaries.tally import Count, Decided, Turned, tally

_IMPORTED_LATE = {
    "alternatives.candidate": ("Candidate",),
    "alternatives.training": ("Training",),
    "data.contracts.contract": ("Contract", "RuleResult"),
    "data.dataset": ("Dataset",),
    "data.request": ("Request", "Table", "Wanted"),
    "evidence.record": ("Evidence",),
    "metrics.estimates": ("Comparison", "Interval", "Levels", "Measurement"),
    "metrics.gaps": ("DIFFERENCE", "RATIO", "Gap", "Sample"),
    "metrics.proportions": ("Proportions", "RateGap"),
    "metrics.rates": ("one_decision",),
    "models.model": ("Container", "Model", "Scores"),
    "summaries.batch": ("Batch",),
    "summaries.summaries": ("Summaries",),
    "summaries.tally": ("Count", "Decided", "Turned", "tally"),
}

__all__ = [
    "DIFFERENCE",
    "RATIO",
    "Adverse",
    "Attempt",
    "Batch",
    "Candidate",
    "Combined",
    "Command",
    "Comparison",
    "Container",
    "Contract",
    "ContractFormat",
    "Count",
    "DataError",
    "DataReader",
    "Dataset",
    "Decided",
    "Evidence",
    "FairgateError",
    "File",
    "Gap",
    "Interval",
    "Levels",
    "Measurement",
    "Method",
    "Metric",
    "MetricOptions",
    "Model",
    "ModelError",
    "ModelLoader",
    "ModelSpec",
    "Need",
    "OneOrMore",
    "Policy",
    "PolicyError",
    "Proportions",
    "RateGap",
    "ReportFormat",
    "Request",
    "RuleResult",
    "Sample",
    "Scope",
    "Scores",
    "Summaries",
    "Table",
    "Text",
    "Training",
    "Turned",
    "Verdict",
    "Wanted",
    "deferred",
    "hookimpl",
    "one_decision",
    "suggest",
    "tally",
]


def __getattr__(name: str) -> object:
    for module, names in _IMPORTED_LATE.items():
        if name in names:
            return getattr(import_module(f"fairgate.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
