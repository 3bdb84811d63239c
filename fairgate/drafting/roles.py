"""Which columns look like a score, a decision, an outcome or a protected attribute."""

import re
from dataclasses import dataclass
from operator import add

import numpy as np

from fairgate.data.columns import from_bools
from fairgate.data.dataset import Dataset
from fairgate.data.reading import Source
from fairgate.data.request import Table
from fairgate.data.stream import end_to_end
from fairgate.errors import DataError
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.parts import sizes

_SCORES = "score|pd|probability|proba|prob|prediction|predicted|pred|premium|price"
_DECISIONS = "decision|approved|approve|approval|accepted|accept|declined|denied|deny|rejected"
_OUTCOMES = "default|defaulted|bad|good|outcome|target|label|y|repaid|delinquent"
_AMOUNTS = "claims|nclaims|claim|loss|losses|cost"
_EXPOSURES = "exposure|expo"
_WEIGHTS = "weight|weights"
_ATTRIBUTES = (
    "sex|gender|age|ageph|race|ethnicity|ethnic|marital|marriage|married|disability|disabled|"
    "religion|nationality|orientation|pregnancy"
)
# A car's age and weight say nothing about its driver.
_OF_A_THING = re.compile(
    r"\b(veh|vehicle|car|account|loan|building|property|policy) (age|weight)\b"
)
_MOST_LABELS = 20


@dataclass(frozen=True)
class Column:
    name: str
    is_number: bool
    distinct: int
    labels: list[str]
    """Those that are common enough to be named, if there are few."""

    @property
    def is_quantity(self) -> bool:
        return self.is_number and self.distinct > _MOST_LABELS


@dataclass(frozen=True)
class Roles:
    """The candidates for each role, the likeliest first."""

    scores: list[Column]
    decisions: list[Column]
    outcomes: list[Column]
    amounts: list[Column]
    exposures: list[Column]
    weights: list[Column]
    attributes: list[Column]


def likely_roles(source: Source) -> Roles:
    dataset = _enough_of(source)

    def named(words: str) -> list[Column]:
        return _named(dataset, words.split("|"))

    def binary(words: str) -> list[Column]:
        return [column for column in named(words) if column.distinct == 2]

    def numeric(words: str) -> list[Column]:
        return [column for column in named(words) if column.is_number and column.distinct > 2]

    decisions = binary(f"{_DECISIONS}|prediction|predicted|pred")
    return Roles(
        scores=numeric(_SCORES),
        decisions=decisions,
        outcomes=[column for column in binary(_OUTCOMES) if column not in decisions],
        amounts=[column for column in named(_AMOUNTS) if column.is_number],
        exposures=numeric(_EXPOSURES),
        weights=numeric(_WEIGHTS),
        attributes=[column for column in named(_ATTRIBUTES) if column.distinct > 1],
    )


def _enough_of(source: Source) -> Dataset:
    """All of a small table. Of a large one, rows from every part, since it may be sorted."""
    stream = source.stream
    if stream.rows <= sizes.whole_rows(len(stream.types)):
        return source.dataset
    share = sizes.part_rows(len(stream.types)) / stream.rows

    def drawn(part: Table) -> list[Table]:
        kept = from_bools(np.random.default_rng(0).random(part.size) < share)
        return [Table({name: column.filter(kept) for name, column in part.columns.items()})]

    return Dataset(source.name, end_to_end(stream.parts(list(stream.types)).reduce(drawn, add)))


def _named(dataset: Dataset, wanted: list[str]) -> list[Column]:
    """Short names come first: `score` is likelier the model's than `bureau_score` is."""
    ranked = []
    for name in dataset.table.columns:
        words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
        ranks = [wanted.index(word) for word in words if word in wanted]
        if ranks and not _OF_A_THING.search(" ".join(words)):
            ranked.append((len(words), min(ranks), name))
    return [column for *_, name in sorted(ranked) if (column := _described(dataset, name))]


def _described(dataset: Dataset, name: str) -> Column | None:
    try:
        is_number = dataset.holds_numbers(name)
        distinct = int(np.count_nonzero(dataset.distinct(name).counts))
    except DataError:
        return None
    if distinct > 10 * _MOST_LABELS:
        return Column(name, is_number, distinct, [])
    labels = dataset.labels(name)
    counts = {label: n for label, n in zip(labels.names, labels.counts, strict=True) if label}
    common = [label for label, count in counts.items() if count >= FEWEST_PUBLISHED_ROWS]
    return Column(name, is_number, len(counts), common if len(counts) <= _MOST_LABELS else [])
