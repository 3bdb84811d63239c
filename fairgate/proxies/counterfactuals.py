"""How many rows would keep their score, had a protected attribute been different."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fairgate.arrays import Bools, Floats
from fairgate.data.book import meets
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.catalogue.proxies import CounterfactualOptions
from fairgate.metrics.estimates import Interval, Levels, Measurement
from fairgate.metrics.proportions import wilson
from fairgate.models.features import spelling
from fairgate.proxies.covering import random_rows
from fairgate.proxies.donors import MOST_VALUES, donor_rows
from fairgate.proxies.flips import Flips
from fairgate.proxies.graph import descendants
from fairgate.proxies.recodings import Recodings, too_few_rows
from fairgate.proxies.sampling import draw, undivided
from fairgate.summaries.summaries import Summaries


def counterfactual_stability(summaries: Summaries, options: CounterfactualOptions) -> Measurement:
    scorer, groups = summaries.portfolio.outline.dataset.scorer, undivided(summaries)
    if not scorer:
        message = "counterfactual_stability runs the model on changed rows. Name a `model`."
        raise summaries.mistake(options, message)
    if len(summaries.by) > 1:
        message = "counterfactual_stability changes one attribute at a time. List each in `by`."
        raise summaries.mistake(options, message)
    (attribute,) = summaries.by
    columns = list(dict.fromkeys([*scorer.columns, *options.columns()]))
    recodings = Recodings(summaries, attribute, columns)
    flipped = recodings.following()
    reached = set(map(spelling, [*flipped, *descendants(options.causes or {}, flipped)]))
    moved = [name for name in scorer.model_columns if spelling(name) in reached]
    if kept := recodings.giving_away(name for name in scorer.model_columns if name not in moved):
        obstacle = (
            f"The input {kept[0]!r} gives {attribute} away, and a flip would leave it as it is. "
            "List it under `causes`."
        )
        return Measurement([], obstacle=obstacle, groups=groups)
    cover = recodings.source
    donors = donor_rows(cover.book, summaries.policy, attribute, flipped)
    if len(donors) < 2:
        obstacle = f"Under two values of {attribute} have {FEWEST_PUBLISHED_ROWS} rows to flip to."
        return Measurement([], obstacle=obstacle, groups=groups)
    if not moved:
        return Measurement([_Untouched(groups.rows.astype(np.float64), attribute)], groups=groups)
    if len(donors) > MOST_VALUES and cover.book.attributes[attribute].quantity is None:
        message = f"{attribute!r} has {len(donors):,} values, and the limit is {MOST_VALUES}."
        raise summaries.mistake(options, f"{message} Recode its column.")
    source = random_rows(summaries.portfolio, summaries.policy, summaries.included, options.sample)
    rows, weights = draw(summaries, source, columns, options.sample)
    sample = source.book.dataset.take(rows, columns)
    flips = Flips(summaries, options, cover, columns, flipped, donors)
    scores = flips.scores(sample)
    is_stable, moves = flips.is_stable(scores), np.abs(scores - scores[0]).max(axis=0)
    facts: dict[str, Any] = {
        "sample": len(rows),
        "values_tried": len(donors),
        "inputs_moved": moved,
        "epsilon": options.epsilon or 0,
        "relative": options.relative,
        "stable": np.count_nonzero(is_stable),
        "mean_move": np.average(moves, weights=weights),
        "move_95th_percentile": np.quantile(moves, 0.95, method="inverted_cdf", weights=weights),
        "decision_flips": None,
        "error_of_the_fit": flips.error_of_the_fit(sample, weights),
    } | source.facts
    if (decision := summaries.policy.decision) and decision.cut_off:
        sides = meets(scores, decision.cut_off)
        facts["decision_flips"] = np.average((sides != sides[0]).any(axis=0), weights=weights)
    stable = _Stable(attribute, is_stable, weights, facts)
    if flips.has_unfitted_value():
        stable.why_unsure = (
            f"A value of {attribute} has under {FEWEST_PUBLISHED_ROWS} of the rows that `causes` "
            "is fitted on, so its effects are unknown."
        )
    return Measurement([stable], groups=groups)


class _Stable(Levels):
    why_unsure: str | None = None

    def __init__(
        self, attribute: str, is_stable: Bools, weights: Floats, facts: dict[str, Any]
    ) -> None:
        self._attribute, self._facts, self.rows = attribute, facts, np.array([len(weights)], float)
        self._share = share = np.array([np.average(is_stable, weights=weights)])
        # The smaller of Kish's effective size and the sandwich variance's.
        spread = weights**2 @ (is_stable - share) ** 2
        self._size = weights.sum() ** 2 * np.fmin(
            1 / (weights @ weights), share * (1 - share) / spread
        )

    def interval(self, z: float) -> Interval:
        share, low, high = wilson(self._share, self._size, z)
        below, above = (
            np.hypot(end - share, z * self._facts["error_of_the_fit"]) for end in (low, high)
        )
        return Interval(share, np.maximum(share - below, 0), np.minimum(share + above, 1))

    def doubt(self, group: int) -> str | None:
        return self.why_unsure

    def details(self, group: int) -> dict[str, Any]:
        return self._facts

    def describe(self, group: int) -> str:
        facts = self._facts
        by = f"{facts['epsilon'] * 100:g}%" if facts["relative"] else f"{facts['epsilon']:g}"
        words = f"with another {self._attribute}, {1 - self._share[0]:.1%} of scores move"
        words += f" by over {by}" if facts["epsilon"] else ""
        if facts["decision_flips"] is not None:
            words += f", and {facts['decision_flips']:.1%} of decisions flip"
        return words


@dataclass
class _Untouched(Levels):
    rows: Floats
    attribute: str

    def interval(self, z: float) -> Interval:
        return Interval(np.ones(1), np.ones(1), np.ones(1))

    def doubt(self, group: int) -> str | None:
        return too_few_rows(self.rows[0])

    def details(self, group: int) -> dict[str, Any]:
        return {"by_construction": True}

    def describe(self, group: int) -> str:
        return (
            f"no input is {self.attribute}, or follows from it in `causes`, so this is 1 by "
            "construction and says nothing of proxies"
        )
