"""Splits the gap between two groups' mean scores among the model's inputs.

Each sampled row of the reference is turned into one of the group an input at a time, in random
order, and each input is credited with the move in the score that it caused. That estimates its
Shapley value in the gap. It needs nothing of a model but its scores, the parts sum to the gap
exactly, and for a linear model each is the coefficient times the difference in the input's means.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from fairgate.arrays import Array, Floats, Ints
from fairgate.data.book import Book
from fairgate.data.dataset import Dataset
from fairgate.models.scorer import Scorer
from fairgate.proxies.sampling import spread_over_scores

PAIRS = 4000
OFFSET = "(offset)"

Scale = Literal["log-odds", "log", "score"]
_SCALES: dict[str, Scale] = {"logit": "log-odds", "log": "log"}
_NEARLY_ZERO = 1e-15


@dataclass(frozen=True)
class GapShares:
    gap: float
    """The sample's mean score in the group minus that in the reference, on `scale`."""
    scale: Scale
    contributions: dict[str, float]
    """By input, from the one that does most to widen the gap. They sum to `gap`."""
    rows: Ints
    """The sample: the group's rows of the book, and under them the reference's."""


def rank_inputs(book: Book, group: Array, reference: Array, seed: int = 0) -> GapShares:
    """Rank the inputs of the model that scored a book by their part in a gap in mean score.

    Args:
        book: From `prepare_inputs`, with a model. Its weights and exposures count.
        group: Whether each row is in the group, or the chance that it is.
        reference: The same for the rows that it is compared with.
        seed: Settles the sample, the pairs and the order of the swaps.
    """
    dataset, scorer = book.dataset, book.dataset.scorer
    assert scorer
    weight = book.roles.get("weight", 1.0) * book.roles.get("exposure", 1.0)
    rates = _per_unit(book.roles["score"], dataset, scorer)
    rows = np.array(
        [
            spread_over_scores(dataset, scorer.columns, rates, members * weight, PAIRS, seed)
            for members in (group, reference)
        ]
    )
    random = np.random.default_rng(seed)
    rows[1] = random.permutation(rows[1])
    players = {name: [name] for name in dataset.features}
    if others := [name for name in scorer.columns if name not in players]:
        players[OFFSET] = others
    turns = random.permuted(np.tile(np.arange(len(players)), (PAIRS, 1)), axis=1)
    scale = _SCALES.get(scorer.scoring.get("link", ""), "score")
    totals = np.zeros(len(players))
    for batch in scorer.batches(PAIRS, len(players) + 1):
        path = _on_the_way(dataset, rows[:, batch], list(players.values()), turns[batch])
        scores = _on_scale(_per_unit(scorer(path), path, scorer), scale)
        moves = np.diff(scores.reshape(-1, len(players) + 1))
        totals += np.take_along_axis(moves, turns[batch], axis=1).sum(axis=0)
    parts, gap = dict(zip(players, (totals / PAIRS).tolist(), strict=True)), totals.sum() / PAIRS
    if abs(parts.get(OFFSET, 1)) < 1e-9:
        del parts[OFFSET]
    ranked = sorted(parts.items(), key=lambda part: part[1], reverse=bool(gap > 0))
    return GapShares(float(gap), scale, dict(ranked), rows)


def _on_the_way(dataset: Dataset, pairs: Ints, players: list[list[str]], turns: Ints) -> Dataset:
    """For each pair, the reference's row and then that row after each swap."""
    both = dataset.take(pairs.ravel(), [name for columns in players for name in columns])
    own, steps = np.arange(len(turns))[:, None], np.arange(len(players) + 1)
    swapped: dict[str, pa.ChunkedArray] = {}
    for columns, turn in zip(players, turns.T, strict=True):
        sources = np.where(steps > turn[:, None], own, own + len(turns))
        swapped |= both.take(sources.ravel(), columns).table.columns
    return both.take(np.repeat(own, len(steps)), players[0]).with_columns(swapped)


def _per_unit(scores: Floats, dataset: Dataset, scorer: Scorer) -> Floats:
    policy = scorer.policy
    if not (policy.exposure and policy.score and policy.score.basis == "total"):
        return scores
    with np.errstate(divide="ignore", invalid="ignore"):
        return scores / dataset.numbers(policy.exposure)


def _on_scale(scores: Floats, scale: Scale) -> Floats:
    if scale == "score":
        return scores
    ratio = scores if scale == "log" else scores / np.maximum(1 - scores, _NEARLY_ZERO)
    logarithm: Floats = np.log(np.maximum(ratio, _NEARLY_ZERO))
    return logarithm
