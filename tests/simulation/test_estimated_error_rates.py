import pytest
from scipy.stats import binom

from tests.simulation.estimated import DESIGNS, simulate

SLOW_RUNS = 200
MOST = {"misses": 0.07, "clears": 0.05, "fails at parity": 0.05}


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
def test_error_rates_are_within_the_stated_bounds(design):
    counts = simulate(design, SLOW_RUNS)
    assert [kind for kind, most in MOST.items() if counts[kind] > most * SLOW_RUNS] == []
    if design == "large book, sharp proxy":
        assert counts["blocks at parity"] <= 0.05 * SLOW_RUNS


@pytest.mark.parametrize("design", ["5% minority, group", "confusion, 5% minority"])
def test_a_short_simulation_shows_no_excess_of_errors(design):
    """Too few runs to measure a rate, so this asks whether the count is beyond chance."""
    counts = simulate(design, 40)
    assert [
        kind for kind, most in MOST.items() if binom.sf(counts[kind] - 1, 40, most) < 0.005
    ] == []
