"""Scores a sample's rows as they are, and as they would be with each value of an attribute."""

from functools import partial

import numpy as np

from fairgate.arrays import Bools, Floats, Ints
from fairgate.data.columns import decoded
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.catalogue.proxies import CounterfactualOptions
from fairgate.proxies.sampling import draw
from fairgate.proxies.twins import FITTED_ROWS, CausalModel
from fairgate.proxies.variables import quantity
from fairgate.summaries.summaries import Summaries

_REFITS = 30
_ROWS_A_REFIT = 1000
_VALUES_A_REFIT = 20
_ROUNDING = 1e-6
"""Single-precision arithmetic can give one row two scores that differ by this share."""


class Flips:
    def __init__(
        self,
        summaries: Summaries,
        options: CounterfactualOptions,
        columns: list[str],
        flipped: list[str],
        donors: Ints,
    ) -> None:
        """Of `columns`, which are all that is read, the `flipped` take each donor's values."""
        self._dataset, policy = summaries.book.dataset, summaries.policy
        self._options, self._seed = options, policy.statistics.seed
        self._columns, self._flipped, self._donors = columns, flipped, donors
        self._attribute = policy.column_of(summaries.by[0])
        self._is_quantity = quantity(self._dataset, self._attribute) is not None
        # A segment may hold one value of the attribute, and so show nothing of its effects.
        book = summaries.book
        among = book.attributes[summaries.by[0]].kept & (True if book.used is None else book.used)
        self._fitted, self._weights = draw(summaries, options.columns(), among, FITTED_ROWS)
        self._fit = partial(
            CausalModel,
            self._dataset.take(self._fitted, columns),
            options.causes or {},
            flipped,
            categorical=(policy.model and policy.model.categorical) or (),
            seed=self._seed,
        )
        self._causal = self._fit(weights=self._weights)

    def has_unfitted_value(self) -> bool:
        """Whether the graph has too few rows of a donor's label to know what it causes."""
        if not self._causal.descendants or self._is_quantity:
            return False
        labels = self._dataset.labels(self._attribute)
        fitted = np.bincount(labels.codes[self._fitted], minlength=len(labels.names))
        return bool(fitted[labels.codes[self._donors]].min() < FEWEST_PUBLISHED_ROWS)

    def scores(self, rows: Ints) -> Floats:
        """The rows' own scores, and under them their scores with each donor's attribute."""
        return self._scores(rows, self._causal, self._donors)

    def _scores(self, rows: Ints, causal: CausalModel, donors: Ints) -> Floats:
        dataset, scorer = self._dataset, self._dataset.scorer
        assert scorer
        sample, copies = dataset.take(rows, self._columns), len(donors) + 1
        luck, scores = causal.draw_luck(sample), []
        for batch in scorer.batches(len(rows), copies):
            own = np.arange(len(rows))[batch]
            repeated = np.tile(own, copies)
            givers = np.append(rows[own], np.repeat(donors, len(own)))
            given = dataset.take(givers, self._flipped).table.columns
            values = {name: decoded(column) for name, column in given.items()}
            twins = causal.twin(sample.take(repeated), values, luck[repeated])
            scores.append(scorer(twins).reshape(copies, -1))
        return np.hstack(scores)

    def is_stable(self, scores: Floats) -> Bools:
        size, options = np.abs(scores[0]), self._options
        allowed = (options.epsilon or 0) * (size if options.relative else 1) + _ROUNDING * size
        return np.asarray((np.abs(scores - scores[0]) <= allowed).all(axis=0))

    def error_of_the_fit(self, rows: Ints, weights: Floats) -> float:
        """The standard error that estimating the graph adds to the stable share.

        A fit to half of the rows strays from the full one as far as that does from the truth.
        """
        if not self._causal.descendants:
            return 0
        rows, weights = rows[:_ROWS_A_REFIT], weights[:_ROWS_A_REFIT]
        random, size = np.random.default_rng(self._seed), len(self._weights)
        halves = (random.permutation(size) < size / 2 for _ in range(_REFITS))
        fits = [self._causal, *(self._fit(weights=self._weights * half) for half in halves)]
        donors = self._donors
        if self._is_quantity:
            # Neighbouring values share their errors, so a spread of them will do.
            donors = donors[np.unique(np.linspace(0, len(donors) - 1, _VALUES_A_REFIT).astype(int))]
        stable = [self.is_stable(self._scores(rows, fit, donors)) for fit in fits]
        shares = np.average(stable, 1, weights)
        # The divisor gives the variance of Student's t, since the refits are few.
        return float(np.sqrt(np.sum((shares[1:] - shares[0]) ** 2) / (_REFITS - 2)))
