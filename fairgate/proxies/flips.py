"""Scores a sample's rows as they are, and as they would be with each value of an attribute."""

from functools import partial

import numpy as np

from fairgate.arrays import Bools, Floats, Ints
from fairgate.data.columns import decoded
from fairgate.metrics.catalogue.proxies import CounterfactualOptions
from fairgate.proxies.sampling import draw
from fairgate.proxies.twins import FITTED_ROWS, CausalModel
from fairgate.summaries.summaries import Summaries

_REFITS = 30
_ROWS_A_REFIT = 1000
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
        rows, self._weights = draw(summaries, options.columns(), summaries.included, FITTED_ROWS)
        self._fit = partial(
            CausalModel,
            self._dataset.take(rows, columns),
            options.causes or {},
            flipped,
            categorical=(policy.model and policy.model.categorical) or (),
            seed=self._seed,
        )
        self._causal = self._fit(weights=self._weights)

    def scores(self, rows: Ints, causal: CausalModel | None = None) -> Floats:
        """The rows' own scores, and under them their scores with each donor's attribute."""
        dataset, causal, scorer = self._dataset, causal or self._causal, self._dataset.scorer
        assert scorer
        sample, copies = dataset.take(rows, self._columns), len(self._donors) + 1
        luck, scores = causal.draw_luck(sample), []
        for batch in scorer.batches(len(rows), copies):
            own = np.arange(len(rows))[batch]
            repeated = np.tile(own, copies)
            givers = np.append(rows[own], np.repeat(self._donors, len(own)))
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
        shares = np.average([self.is_stable(self.scores(rows, f)) for f in fits], 1, weights)
        # The divisor gives the variance of Student's t, since the refits are few.
        return float(np.sqrt(np.sum((shares[1:] - shares[0]) ** 2) / (_REFITS - 2)))
