import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from tests.books import FOUR_FIFTHS, ROOT, approvals, finding, gate
from tests.simulation.credit import DESIGNS, FULL_RUNS, rates, simulate


def errors(design, runs):
    for metric, counts in simulate(design, runs).items():
        for kind, figures in rates(counts, runs).items():
            yield f"{metric}: {kind}", *figures


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
def test_error_rates_are_within_the_stated_bounds(design):
    found = errors(design, FULL_RUNS)
    assert {name: seen / trials for name, seen, trials, most in found if seen > most * trials} == {}


@pytest.mark.parametrize("design", ["small", "weighted"])
def test_a_short_simulation_shows_no_excess_of_errors(design):
    """Too few runs to measure a rate, so this asks whether the count is beyond chance."""
    found = errors(design, 60)
    assert [
        name for name, seen, trials, most in found if binom.sf(seen - 1, trials, most) < 0.005
    ] == []


def test_a_model_at_parity_clears_sex_by_age_on_an_ordinary_holdout():
    holdout = pd.read_parquet(ROOT / "examples/credit/holdout.parquet", columns=["sex", "age"])
    random = np.random.default_rng(0)
    verdicts = [
        gate(
            holdout.assign(approved=(random.random(len(holdout)) < 0.8).astype(int)),
            FOUR_FIFTHS | {"by": ["sex", "age", ["sex", "age"]]},
            protected={"sex": {}, "age": {"bands": [25, 60]}},
        ).verdict
        for _ in range(200)
    ]
    assert sum(not verdict.blocks for verdict in verdicts) >= 0.9 * 200
    assert verdicts.count("fail") <= 0.05 * 200


def test_a_group_of_29_approved_at_half_the_rate_usually_fails():
    random = np.random.default_rng(0)
    books = (
        approvals({"a": (800, 1000), "b": (800, 1000), "c": (random.binomial(29, 0.4), 29)})
        for _ in range(100)
    )
    assert sum(finding(gate(book), "c").verdict == "fail" for book in books) >= 90


def test_many_tiny_groups_at_parity_rarely_fail():
    random = np.random.default_rng(0)
    tiny = ({f"g{at}": (random.binomial(12, 0.95), 12) for at in range(40)} for _ in range(100))
    verdicts = [gate(approvals({"big": (1900, 2000)} | groups)).verdict for groups in tiny]
    assert verdicts.count("fail") <= 5
