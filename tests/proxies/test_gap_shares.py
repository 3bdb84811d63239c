from itertools import permutations

import lightgbm
import numpy as np
import pytest

from fairgate.proxies.shares import rank_inputs
from tests.causal_books import book_of, causal_book

INPUTS = ["income", "savings", "tenure"]


def shares_of(frame, model, features=None, **sections):
    female = (frame.sex == "female").to_numpy()
    return rank_inputs(book_of(frame, model, features, **sections), female, ~female)


def mean_gap(frame, values, weights=None):
    weights = np.ones(len(frame)) if weights is None else weights
    women, men = (
        np.average(values, axis=0, weights=weights * (frame.sex == sex))
        for sex in ("female", "male")
    )
    return women - men


def test_a_linear_models_parts_are_its_coefficients_times_the_gaps_in_its_inputs():
    frame, slopes = causal_book(), np.array([2, -1, 0.5])
    frame.loc[frame.income > 0, "weight"] *= 3
    shares = shares_of(frame, lambda rows: rows[INPUTS] @ slopes, INPUTS, weight="weight")
    expected = slopes * mean_gap(frame, frame[INPUTS], frame.weight)
    assert list(shares.contributions) == ["income", "tenure", "savings"]
    assert [shares.contributions[name] for name in INPUTS] == pytest.approx(expected, abs=0.03)
    assert shares.gap == pytest.approx(expected.sum(), abs=0.003)


def test_a_boosters_parts_sum_to_the_gap_in_its_margin_and_are_shapley_values():
    frame = causal_book(rows=20_000)
    luck = np.random.default_rng(1).logistic(size=len(frame))
    good = frame.income + 0.5 * frame.savings + 0.3 * frame.income * frame.tenure > luck
    settings = {"objective": "binary", "num_leaves": 8, "verbose": -1}
    booster = lightgbm.train(settings, lightgbm.Dataset(frame[INPUTS], good), 40)
    shares, margin = shares_of(frame, booster), booster.predict(frame[INPUTS], raw_score=True)
    assert shares.scale == "log-odds"
    sampled = margin[shares.rows].mean(axis=1)
    assert sum(shares.contributions.values()) == pytest.approx(sampled[0] - sampled[1], abs=1e-9)
    assert shares.gap == pytest.approx(mean_gap(frame, margin), abs=0.001)
    treeshap = mean_gap(frame, booster.predict(frame[INPUTS], pred_contrib=True))[:-1]
    assert list(shares.contributions) == [INPUTS[at] for at in np.argsort(treeshap)]
    women, men = (frame.loc[frame.sex == sex, INPUTS][:9000] for sex in ("female", "male"))
    exact = dict.fromkeys(INPUTS, 0)
    for order in permutations(INPUTS):
        mixed = men.copy()
        for name in order:
            exact[name] -= booster.predict(mixed, raw_score=True).mean() / 6
            mixed[name] = women[name].to_numpy()
            exact[name] += booster.predict(mixed, raw_score=True).mean() / 6
    assert shares.contributions == pytest.approx(exact, abs=0.02)


def test_a_function_that_rebases_its_scores_keeps_its_gap():
    frame = causal_book()
    shares = shares_of(frame, lambda rows: rows.income - rows.income.mean(), INPUTS)
    assert shares.contributions["income"] == pytest.approx(mean_gap(frame, frame.income), abs=0.01)
