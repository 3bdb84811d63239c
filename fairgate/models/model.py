"""What a model loader gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fairgate.arrays import Bools, Floats
from fairgate.data.dataset import Dataset
from fairgate.data.request import Wanted
from fairgate.policy.schema import Policy


@dataclass(frozen=True)
class Scores:
    values: Floats
    """One for each row."""
    scoring: dict[str, Any] = field(default_factory=dict)
    """How they were made, for the evidence."""
    unseen: Mapping[str, Bools] = field(default_factory=dict)
    """By input, the rows whose category the model never saw."""


class Model(ABC):
    features: Sequence[str]
    """The names of its inputs."""
    sha256: str
    """Of the very bytes that were loaded."""
    is_row_wise = False
    """Whether a row's score depends on that row alone, so that a book can be scored in parts."""
    is_thread_safe = False
    """Whether `score` may be called from several threads at once."""
    may_give_labels = False
    """If so, scores that are only a few whole numbers are taken for labels, and refused."""

    @abstractmethod
    def columns(self) -> Sequence[Wanted]:
        """Every column that scoring reads."""

    @abstractmethod
    def score(self, dataset: Dataset, policy: Policy) -> Scores:
        """Raises ModelError rather than give scores that may not be the model's own."""


@dataclass(frozen=True)
class Container:
    """A file that holds a live model, such as a pickle. Its contents go to their own loader."""

    sha256: str
    unpack: Callable[[], object]
    untrusted: Sequence[str] = ()
    """The types in it that could run code. Unpacking them takes `--trust-model`."""
    is_portable: bool = False
    """For a download: `unpack` is pickled with its files, and goes to a cluster for the model."""


@dataclass(frozen=True)
class Download:
    """A model that was fetched from a store. Its files last for as long as this object does."""

    uri: str
    """For the evidence: a fixed version rather than an alias, and no host or credentials."""
    sha256: str
    """Of everything that makes up the model."""
    content: Path | Container
