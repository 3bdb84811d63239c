"""Finds the columns that are a protected attribute under another name or coding."""

from collections.abc import Iterable, Iterator
from math import inf

import numpy as np

from fairgate.arrays import Bools, Ints
from fairgate.judge.readings import FEWEST_ASSESSED_ROWS
from fairgate.labels import NOT_STATED
from fairgate.metrics.catalogue.proxies import InputOptions
from fairgate.models.features import spelling
from fairgate.proxies.covering import covering
from fairgate.proxies.dependence import Coded, follows
from fairgate.proxies.sampling import content_hashes, lowest
from fairgate.proxies.variables import as_numbers
from fairgate.samples.drawing import Sample
from fairgate.summaries.summaries import Summaries

_MOST_ROWS = 100_000
_MOST_VALUES_TO_TABULATE = 150
"""With more, as for a date of birth, one person's rows would make any column seem to follow."""
_MOST_LABELS_TO_SET_ASIDE = 8
_LEAST_SHARE_KEPT = 0.25
"""A few people in two small groups differ in most things."""


def inputs_of(summaries: Summaries, options: InputOptions) -> list[str]:
    """Listed inputs add to a model's own, and cannot hide one."""
    dataset = summaries.portfolio.outline.dataset
    names = dict.fromkeys([*dataset.features, *options.columns()])
    if not names:
        raise summaries.mistake(
            options,
            "this check is of a model's inputs, and there is no model. Name a `model`, or list "
            "the columns that go into the score: `inputs: [income, debt]`.",
        )
    return list(names)


def too_few_rows(rows: float) -> str | None:
    """Why finding no recoding shows nothing, if it does not."""
    return "Too few rows to tell a recoding." if rows < FEWEST_ASSESSED_ROWS else None


class Recodings:
    """How some columns stand to one attribute, in all but a few rows."""

    def __init__(self, summaries: Summaries, name: str, columns: Iterable[str]) -> None:
        self.source = source = covering(summaries.portfolio, summaries.policy, name)
        spec, attribute = summaries.policy.protected[name], source.book.attributes[name]
        own = list((spec.probabilities or {}).values()) or [summaries.policy.column_of(name)]
        columns, self._names = list(dict.fromkeys(columns)), set(map(spelling, own))
        rows = _sample(source, own, columns, summaries.policy.statistics.seed)
        sample = source.book.dataset.take(rows, [*own, *columns])
        self._columns = {column: Coded.of(as_numbers(sample, column)) for column in columns}
        self._own = [Coded.of(as_numbers(sample, column)) for column in own]
        self._is_estimated, self._subsets = spec.is_estimated, [np.ones(len(rows), bool)]
        self._most = inf if attribute.quantity is None else _MOST_VALUES_TO_TABULATE
        self._forms = self._own[:1]
        if attribute.probabilities is not None:
            # Whatever is known by area follows from the area's shares, and is still no recoding.
            self._most = 0
        elif attribute.codes is not None:
            codes = attribute.codes[rows]
            is_stated = (codes >= 0) & (np.array(attribute.groups) != NOT_STATED)[codes]
            if spec.groups or spec.bands:
                self._forms.append(Coded.of(np.where(is_stated, codes, np.nan)))
            if attribute.quantity is None:
                least = _LEAST_SHARE_KEPT * is_stated.sum()
                subsets = _without_some_labels(codes, is_stated)
                self._subsets += [each for each in subsets if each.sum() >= least]

    def following(self) -> list[str]:
        """The attribute's own columns, and those that follow from it, as a dummy or a band does."""
        return [
            name
            for name, column in self._columns.items()
            if spelling(name) in self._names or self._follows(column)
        ]

    def giving_away(self, among: Iterable[str]) -> list[str]:
        """Those from which it follows, as sex from a title, or that are blank or 0 by group."""
        if self._is_estimated:
            return []
        return [name for name in among if self._gives_away(self._columns[name])]

    def _follows(self, column: Coded) -> bool:
        return any(
            follows(column, own, rows, self._most) for own in self._own for rows in self._subsets
        )

    def _gives_away(self, column: Coded) -> bool:
        usual = column.ranks == np.bincount(column.ranks).argmax()
        marks = (Coded(each.astype(np.int64), self._subsets[0]) for each in (column.known, usual))
        return any(map(self._follows, marks)) or any(
            follows(form, column, rows & form.known, _MOST_VALUES_TO_TABULATE)
            for form in self._forms
            for rows in self._subsets
        )


def _sample(source: Sample, own: list[str], columns: list[str], seed: int) -> Ints:
    """Of a large book, as many rows for each of the attribute's values, so that none is lost."""
    dataset, everyone = source.book.dataset, np.flatnonzero(source.marks)
    if len(everyone) <= _MOST_ROWS:
        return everyone
    hashes = content_hashes(dataset, [*own, *columns], seed)
    ranks = Coded.of(as_numbers(dataset, own[0])[everyone]).ranks
    if (count := int(ranks.max()) + 1) > _MOST_VALUES_TO_TABULATE:
        return everyone if source.is_drawn else lowest(hashes, everyone, _MOST_ROWS)
    strata = (everyone[ranks == rank] for rank in range(count))
    return np.concatenate([lowest(hashes, rows, _MOST_ROWS // count) for rows in strata])


def _without_some_labels(codes: Ints, is_stated: Bools) -> Iterator[Bools]:
    """A label such as "unknown" mixes the others, and would hide a recoding of them."""
    labels, counts = np.unique(codes[is_stated], return_counts=True)
    labels = labels[np.argsort(-counts, kind="stable")]
    if len(labels) > 2:
        yield from (is_stated & (codes != each) for each in labels[:_MOST_LABELS_TO_SET_ASIDE])
    if len(labels) > 3:
        yield np.isin(codes, labels[:2])
