"""Turns a protected column into groups."""

from dataclasses import dataclass, replace

import numpy as np

from fairgate.arrays import Array, Bools, Floats, Ints, code_type
from fairgate.data.census import MOST_SPELLINGS
from fairgate.data.columns import Labels, holds_codes, to_numbers
from fairgate.data.dataset import Dataset
from fairgate.data.probabilities import likeliest
from fairgate.data.surveys import Estimation, Survey
from fairgate.errors import DataError
from fairgate.labels import NOT_STATED, label_key
from fairgate.policy.attributes import Attribute, band_names
from fairgate.policy.loading import LoadedPolicy
from fairgate.summaries.distribution import Distribution

MAX_GROUPS = 1000
AUTOMATIC_BANDS = 5
_MOST_NUMBERS_AS_LABELS = 20


@dataclass(frozen=True)
class Protected:
    """A protected attribute's value in each row."""

    name: str
    place: str
    """Where the policy declares it."""
    codes: Ints | None
    """Positions in `groups`, or -1 where left out. None for a quantity with no bands."""
    groups: list[str]
    reference: int | None = None
    quantity: Floats | None = None
    """The numbers behind the bands, or the places of ordered labels, with NaN for blanks."""
    left_out: int = 0
    probabilities: Floats | None = None
    """Rows by `groups`, each row summing to 1, if the attribute is given as probabilities.

    `codes` then holds only the likeliest group. A guessed label has none: `codes` is the guess.
    """
    clusters: Ints | None = None
    """If it is estimated, the cluster of areas that each row is in, or -1 for none."""
    cluster_count: int = 0
    """In the whole portfolio."""

    @property
    def kept(self) -> Bools:
        """The rows that `missing: exclude` leaves in."""
        if self.codes is not None:
            return self.codes >= 0
        assert self.quantity is not None
        return ~np.isnan(self.quantity) | (not self.left_out)

    def sizes(self, rows: Bools | None) -> Array:
        """How many of some rows, or of all, are in each group, or are expected to be."""
        assert self.codes is not None
        if self.left_out:
            rows = self.kept if rows is None else rows & self.kept
        if self.probabilities is not None:
            return np.asarray((self.kept if rows is None else rows) @ self.probabilities)
        codes = self.codes if rows is None else self.codes[rows]
        return np.bincount(codes, minlength=len(self.groups))

    def without_rows(self) -> "Protected":
        return self.at(np.arange(0))

    def at(self, rows: Ints) -> "Protected":
        arrays = {k: v[rows] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **arrays)  # type: ignore[arg-type]

    def with_bands(self) -> "Protected":
        """A quantity that has no bands is cut into fifths. Any other attribute stays as it is."""
        if self.codes is not None or self.quantity is None:
            return self
        return self.cut_at(even_edges(self.quantity, AUTOMATIC_BANDS).tolist())

    def cut_at(self, edges: list[float]) -> "Protected":
        assert self.quantity is not None
        labels = _banded(self.quantity, edges, band_names(edges) if edges else ["any"])
        return replace(self, codes=np.where(self.kept, labels.codes, -1), groups=labels.names)


def even_edges(values: Floats, bands: int) -> Floats:
    return Distribution.of_array(values).even_edges(bands)


def read_attribute(
    name: str, loaded: LoadedPolicy, dataset: Dataset, estimation: Estimation | None = None
) -> Protected:
    """Rows that are only a part of the book need the whole's `estimation`, if it is estimated."""
    spec, column = loaded.policy.protected[name], loaded.policy.column_of(name)
    place = loaded.document.place("protected", name)
    if not spec.is_estimated:
        return _from_column(name, spec, dataset, column, place)
    estimation = estimation or Survey.of(spec, dataset).settled(dataset.name, spec)
    probabilities, clusters = estimation.read(spec, dataset)
    if probabilities is None:
        attribute = _from_column(name, spec, dataset, column, place)
    else:
        attribute = _from_probabilities(
            name, spec, dataset, estimation.groups, probabilities, place
        )
    return replace(attribute, clusters=clusters, cluster_count=estimation.deal.clusters)


def _from_probabilities(
    name: str,
    spec: Attribute,
    dataset: Dataset,
    groups: list[str],
    probabilities: Floats,
    place: str,
) -> Protected:
    codes = likeliest(probabilities)
    labels = Labels(codes, groups, np.bincount(codes, minlength=len(groups)))
    reference = labels.find(spec.reference) if spec.reference else None
    if spec.reference and reference is None:
        raise DataError(
            f"{dataset.name}: the probabilities add up to 1, which leaves nobody in the "
            f"{spec.reference} that {place} makes the reference. Name another."
        )
    attribute = Protected(name, place, codes, groups, reference, probabilities=probabilities)
    return _without_blanks(attribute, labels, spec)


def _from_column(
    name: str, spec: Attribute, dataset: Dataset, column: str, place: str
) -> Protected:
    kind = spec.kind or ("label" if spec.groups or spec.ordered or spec.is_estimated else None)
    quantity = None
    if spec.bands or kind == "quantity" or (not kind and _looks_like_quantity(dataset, column)):
        quantity = dataset.numbers(column)
        dataset.refuse_any(np.isinf(quantity), column, "is infinite", "Correct or blank those.")
        if not spec.bands:
            blanks = int(np.isnan(quantity).sum()) if spec.missing == "exclude" else 0
            return Protected(name, place, None, [], quantity=quantity, left_out=blanks)
        labels = _banded(quantity, spec.bands, spec.band_names)
    else:
        labels = _merged(dataset, column, spec.groups or {}, place)
        if spec.ordered:
            labels, quantity = _in_order(dataset, column, labels, spec.ordered, place)
        if spec.confusion:
            _refuse_other_labels(dataset, column, labels, list(spec.confusion), place)
    reference = None
    if spec.reference:
        reference = dataset.find_labels(column, labels, [spec.reference], place)[0]
    attribute = Protected(name, place, labels.codes, labels.names, reference, quantity)
    return _without_blanks(attribute, labels, spec)


def _refuse_other_labels(
    dataset: Dataset, column: str, labels: Labels, listed: list[str], place: str
) -> None:
    known = [*dataset.find_labels(column, labels, listed, place), labels.find(NOT_STATED)]
    remedy = f"List every label at {place}, or merge some with `groups`. {labels.suggestion('')}"
    problem = "has a label that `confusion` does not list"
    dataset.refuse_any(~labels.rows_with(known), column, problem, remedy)


def _without_blanks(attribute: Protected, labels: Labels, spec: Attribute) -> Protected:
    if spec.missing == "exclude" and (blank := labels.find(NOT_STATED)) is not None:
        is_blank = labels.codes == blank
        codes = np.where(is_blank, -1, labels.codes)
        return replace(attribute, codes=codes, left_out=int(np.count_nonzero(is_blank)))
    return attribute


def _looks_like_quantity(dataset: Dataset, column: str) -> bool:
    if not dataset.has_few_values(column):
        return dataset.holds_numbers(column) and not dataset.holds_codes(column)
    values = dataset.distinct(column).present
    if len(values) <= _MOST_NUMBERS_AS_LABELS:
        return False
    numbers, unreadable = to_numbers(values)
    if unreadable is not None or holds_codes(values):
        return False
    return len(np.unique(numbers[~np.isnan(numbers)])) > _MOST_NUMBERS_AS_LABELS


def _banded(values: Floats, edges: list[float], names: list[str]) -> Labels:
    codes = np.zeros(len(values), code_type(len(names)))
    for edge in edges:
        codes += values >= edge
    codes[np.isnan(values)] = len(names)
    return Labels(codes, [*names, NOT_STATED], np.bincount(codes, minlength=len(names) + 1))


def _merged(dataset: Dataset, column: str, groups: dict[str, list[str]], place: str) -> Labels:
    # Spellings may still merge, so this only spares a hopeless column the slow way round.
    if not dataset.has_few_values(column):
        raise too_many_groups(place, column, MOST_SPELLINGS)
    labels = dataset.labels(column)
    present = {label_key(name) for name in labels.names}
    for group, members in groups.items():
        if present.isdisjoint(map(label_key, [group, *members])):
            dataset.find_labels(column, labels, members, place)
    home = {label_key(member): group for group, members in groups.items() for member in members}
    targets = [home.get(label_key(name), name or NOT_STATED) for name in labels.names]
    named = {label_key(target): target for target in targets} | {NOT_STATED: NOT_STATED}
    keys = sorted(named, key=lambda key: (key == NOT_STATED, key))
    code_of = {key: code for code, key in enumerate(keys)}
    codes = np.array([code_of[label_key(target)] for target in targets], code_type(len(keys)))
    counts = np.bincount(codes, labels.counts, len(keys)).astype(np.int64)
    return Labels(codes.take(labels.codes), [named[key] for key in keys], counts)


def _in_order(
    dataset: Dataset, column: str, labels: Labels, order: list[str], place: str
) -> tuple[Labels, Floats]:
    """The labels as the policy orders them, and each row's place among them."""
    ranks = {label_key(label): rank for rank, label in enumerate(order)}
    places = np.array([ranks.get(label_key(name), np.nan) for name in labels.names], dtype=float)
    is_unlisted = np.isnan(places) & [name != NOT_STATED for name in labels.names]
    dataset.refuse_any(
        is_unlisted[labels.codes],
        column,
        "has a label that `ordered` does not list",
        f"List every label at {place}. {labels.suggestion('')}",
    )
    old = np.argsort(places)
    codes = np.argsort(old).astype(labels.codes.dtype)[labels.codes]
    names = [labels.names[code] for code in old]
    return Labels(codes, names, labels.counts[old]), places[labels.codes]


def too_many_groups(place: str, name: str, count: int) -> DataError:
    return DataError(
        f"{place}: {name} makes at least {count:,} groups, and the limit is {MAX_GROUPS:,}. "
        "Merge labels with `groups`, use `bands`, or intersect fewer attributes."
    )
