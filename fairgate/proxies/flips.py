"""Scores a sample's rows as they are, and as they would be with each value of an attribute."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from fairgate.arrays import Bools, Floats, Ints
from fairgate.data.columns import decoded
from fairgate.data.dataset import Dataset
from fairgate.data.segments import Segment
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.catalogue.proxies import CounterfactualOptions
from fairgate.proxies.sampling import draw
from fairgate.proxies.twins import FITTED_ROWS, CausalModel
from fairgate.proxies.variables import quantity
from fairgate.samples.drawing import Sample
from fairgate.summaries.summaries import Summaries

_REFITS = 30
_ROWS_A_REFIT = 1000
_VALUES_A_REFIT = 20
_FITTED_ROWS_A_LABEL = 50
_ROUNDING = 1e-6
"""Single-precision arithmetic can give one row two scores that differ by this share."""


class Flips:
    def __init__(
        self,
        summaries: Summaries,
        options: CounterfactualOptions,
        cover: Sample,
        columns: list[str],
        flipped: list[str],
        donors: Ints,
    ) -> None:
        """Of `columns`, which are all that is read, the `flipped` take each donor's values.

        The donors are rows of `cover`, to which the graph is also fitted.
        """
        book, policy = cover.book, summaries.policy
        self._dataset = book.dataset
        self._options, self._seed = options, policy.statistics.seed
        self._flipped, self._donors = flipped, donors
        self._attribute = policy.column_of(summaries.by[0])
        self._is_quantity = quantity(self._dataset, self._attribute) is not None
        # A segment may hold one value of the attribute, and so show nothing of its effects.
        cover = replace(cover, marks=cover.marks & Segment(stating=summaries.by).marks(book))
        kept = self._of_small_labels(cover) if cover.is_drawn and not self._is_quantity else None
        self._fitted, self._weights = draw(summaries, cover, options.columns(), FITTED_ROWS, kept)
        self._fit = partial(
            CausalModel,
            self._dataset.take(self._fitted, columns),
            options.causes or {},
            flipped,
            categorical=(policy.model and policy.model.categorical) or (),
            seed=self._seed,
        )
        self._causal = self._fit(weights=self._weights)

    def _of_small_labels(self, cover: Sample) -> Bools:
        """The rows of those that a random fit might have too few of."""
        codes = self._dataset.labels(self._attribute).codes
        counts = np.bincount(codes, cover.marks)
        return np.asarray(counts[codes] * FITTED_ROWS < _FITTED_ROWS_A_LABEL * counts.sum())

    def has_unfitted_value(self) -> bool:
        """Whether the graph has too few rows of a donor's label to know what it causes."""
        if not self._causal.descendants or self._is_quantity:
            return False
        labels = self._dataset.labels(self._attribute)
        fitted = np.bincount(labels.codes[self._fitted], minlength=len(labels.names))
        return bool(fitted[labels.codes[self._donors]].min() < FEWEST_PUBLISHED_ROWS)

    def scores(self, sample: Dataset) -> Floats:
        """The rows' own scores, and under them their scores with each donor's attribute."""
        return self._scores(sample, self._causal, self._donors)

    def _scores(self, sample: Dataset, causal: CausalModel, donors: Ints) -> Floats:
        scorer, size, copies = sample.scorer, sample.size, len(donors) + 1
        assert scorer
        tables = [each.table for each in (sample, self._dataset.take(donors, self._flipped))]
        givers = {
            name: pa.chunked_array([decoded(t.columns[name]).combine_chunks() for t in tables])
            for name in self._flipped
        }
        luck, scores = causal.draw_luck(sample), []
        for batch in scorer.batches(size, copies):
            own = np.arange(size)[batch]
            repeated = np.tile(own, copies)
            rows = np.append(own, np.repeat(size + np.arange(len(donors)), len(own)))
            values = {name: column.take(rows) for name, column in givers.items()}
            twins = causal.twin(sample.take(repeated), values, luck[repeated])
            scores.append(scorer(twins).reshape(copies, -1))
        return np.hstack(scores)

    def is_stable(self, scores: Floats) -> Bools:
        size, options = np.abs(scores[0]), self._options
        allowed = (options.epsilon or 0) * (size if options.relative else 1) + _ROUNDING * size
        return np.asarray((np.abs(scores - scores[0]) <= allowed).all(axis=0))

    def error_of_the_fit(self, sample: Dataset, weights: Floats) -> float:
        """The standard error that estimating the graph adds to the stable share.

        A fit to half of the rows strays from the full one as far as that does from the truth.
        """
        if not self._causal.descendants:
            return 0
        weights = weights[:_ROWS_A_REFIT]
        sample = sample.take(np.arange(len(weights)))
        random, size = np.random.default_rng(self._seed), len(self._weights)
        halves = (random.permutation(size) < size / 2 for _ in range(_REFITS))
        fits = [self._causal, *(self._fit(weights=self._weights * half) for half in halves)]
        donors = self._donors
        if self._is_quantity:
            # Neighbouring values share their errors, so a spread of them will do.
            donors = donors[np.unique(np.linspace(0, len(donors) - 1, _VALUES_A_REFIT).astype(int))]
        stable = [self.is_stable(self._scores(sample, fit, donors)) for fit in fits]
        shares = np.average(stable, 1, weights)
        # The divisor gives the variance of Student's t, since the refits are few.
        return float(np.sqrt(np.sum((shares[1:] - shares[0]) ** 2) / (_REFITS - 2)))
