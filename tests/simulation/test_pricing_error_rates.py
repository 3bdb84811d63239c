import numpy as np
import pytest
from scipy.stats import binom

from tests.pricing_books import priced
from tests.simulation.credit import rates
from tests.simulation.pricing import DESIGNS, draw, simulate

SLOW_RUNS = 500


def errors(design, runs, belgian=None):
    for metric, counts in simulate(design, runs, belgian).items():
        for kind, figures in rates(counts, runs).items():
            yield f"{metric}: {kind}", *figures


def beyond_bounds(found):
    return {name: seen / trials for name, seen, trials, most in found if seen > most * trials}


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
def test_error_rates_are_within_the_stated_bounds(design):
    assert beyond_bounds(errors(design, SLOW_RUNS)) == {}


@pytest.mark.slow
def test_error_rates_hold_with_belgian_claim_sizes(real_data):
    assert beyond_bounds(errors("costs, small", SLOW_RUNS, real_data / "bemtpl97.parquet")) == {}


def test_a_short_simulation_of_heavy_tails_shows_no_excess_of_errors():
    """Too few runs to measure a rate, so this asks whether the count is beyond chance."""
    found = errors("costs, small", 50)
    assert [
        name for name, seen, trials, most in found if binom.sf(seen - 1, trials, most) < 0.005
    ] == []


def test_a_sound_price_clears_the_gate_on_an_ordinary_holdout():
    random, design = np.random.default_rng(0), DESIGNS["unbalanced"]
    names = {"loaded": "price", "outcome": "claims"}
    books = (
        draw(design, (20_000, 30_000, 500), 1, random).rename(columns=names) for _ in range(60)
    )
    verdicts = [priced(book, protected={"group": {}}).verdict for book in books]
    assert sum(not verdict.blocks for verdict in verdicts) >= 0.9 * 60
