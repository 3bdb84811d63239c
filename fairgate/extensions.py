"""What plugins hand to the hooks. Declaring these imports no numerical library."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from math import inf
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from fairgate.policy.fields import Section

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from pathlib import Path

    from fairgate.data.contracts.contract import Contract
    from fairgate.data.request import Request, Table
    from fairgate.data.stream import Stream
    from fairgate.evidence.record import Evidence
    from fairgate.metrics.estimates import Measurement
    from fairgate.models.model import Container, Download, Model
    from fairgate.policy.data import FileSpec
    from fairgate.policy.model import ModelSpec
    from fairgate.policy.schema import Policy
    from fairgate.summaries.summaries import Summaries


def deferred(target: str) -> Callable[..., Any]:
    """The function `module:name`, imported when first called."""
    return lambda *arguments: resolve_name(target)(*arguments)


class Need(Enum):
    """A role that a metric reads. The value says how a policy supplies it."""

    SCORE = "a score, such as `score: {column: pd, higher_is: worse}`"
    DECISION = "a decision, such as `decision: {favourable_if: score < 0.2}`"
    OUTCOME = "an outcome, such as `outcome: {column: claims}`"
    BINARY_OUTCOME = "a yes-or-no outcome, such as `outcome: {column: default, favourable: 0}`"


class Adverse(Enum):
    """Which values of a metric mean harm. A tolerance must close that side."""

    LOW = "low values"
    HIGH = "high values"
    WORSE_SCORE = "high values if higher scores are worse, and otherwise low values"
    BETTER_SCORE = "low values if higher scores are worse, and otherwise high values"


class Scope(Enum):
    """What a metric's findings are about."""

    GROUPS = "each group; `by` defaults to each attribute"
    BOOK = "the whole book, or each group if `by` is given"
    GROUPING = "each grouping as a whole; `by` defaults to each attribute"


class MetricOptions(Section):
    """Keys that a metric adds to its check. Subclass this to have them linted."""

    def columns(self) -> Sequence[str]:
        """Columns that the metric reads beside the policy's roles."""
        return ()

    def reads_numbers_as_labels(self) -> bool:
        """If not, a large book is spared a count of the different numbers in `columns`."""
        return True

    def baseline_file(self) -> FileSpec | None:
        """Earlier data that the metric compares with. See `Dataset.baselines`."""
        return None

    def tailor(self, metric: Metric, policy: Policy) -> Metric:
        """The metric as these options and this policy make it, if they change what it needs."""
        return metric


@dataclass(frozen=True, kw_only=True)
class Metric:
    """Something to measure. It gives estimates and intervals; the judge gives the verdict."""

    name: str
    summary: str
    guidance: str
    """When it suits and when it misleads, for `fairgate explain`."""
    example: str
    """The rest of a typical check, such as `min: 0.8`."""
    measure: Callable[[Summaries, Any], Measurement]
    """Called once for each grouping, with an instance of `options`."""
    measure_estimated: Callable[[Summaries, Any], Measurement] | None = None
    """Called in its place if an attribute is only estimated. Without it, lint refuses those."""
    needs: tuple[Need, ...]
    adverse: Adverse
    parity: float | None = None
    """The value at equal treatment. None for a metric such as AUC."""
    scope: Scope = Scope.GROUPS
    bounds: tuple[float, float] = (-inf, inf)
    """The values that it can take. A tolerance beyond them is a mistake."""
    options: type[MetricOptions] = MetricOptions
    is_search: bool = False
    """Its one finding names the worst group, so a waiver must hold for the whole interval."""
    remedy: str = "Change the model or its cut-off, or take this to the policy's owner."
    """What to do about a breach."""


@dataclass(frozen=True, kw_only=True)
class DataReader:
    """Turns a path or a live object into the columns that a policy asks for."""

    name: str
    accepts: Callable[[Any], bool]
    read: Callable[[Any, Request], Table | Stream]
    is_remote: bool = False
    """Whether the rows stay on other machines, as an engine's do."""


@dataclass(frozen=True, kw_only=True)
class Engine:
    """Works through data where they lie, for `--engine`. Only summaries reach this machine."""

    name: str
    """Also that of the reader of its live tables, if it has any."""
    read: Callable[[Path | str, Request], Stream]
    """Called with a Path if that exists here, and otherwise with a URI or a name, as typed."""


@dataclass(frozen=True, kw_only=True)
class ContractFormat:
    """Turns a file of rules about the data into something that can test a table."""

    name: str
    key: str
    """The key under `data` that names such a file."""
    load: Callable[[bytes, str], Contract]
    """Called with the file's content, and its name for messages."""


@dataclass(frozen=True, kw_only=True)
class ModelLoader:
    """Turns a path or a live object into something that scores rows."""

    name: str
    accepts: Callable[[Any], bool]
    load: Callable[[Any, ModelSpec], Model | Container]
    runs_code: bool = False
    """Whether loading a file can run code in it, which takes `--trust-model`."""


@dataclass(frozen=True, kw_only=True)
class ModelStore:
    """Fetches the model that a URI names, for a loader to load. It runs none of its code."""

    name: str
    """The URI's scheme, such as `models`."""
    download: Callable[[str], Download]


@dataclass(frozen=True, kw_only=True)
class ReportFormat:
    """Writes a result as text."""

    name: str
    render: Callable[[Evidence], str]


@dataclass(frozen=True, kw_only=True)
class Command:
    """A subcommand. `run` returns the exit code."""

    name: str
    summary: str
    configure: Callable[[ArgumentParser], None]
    run: Callable[[Namespace], int]
