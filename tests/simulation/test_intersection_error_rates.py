import pytest
from scipy.stats import binom

from tests.simulation.intersections import BOUNDS, DEPENDENCE, FULL_RUNS, SEARCH, simulate


def errors(design, runs):
    for metric, counts in simulate(design, runs).items():
        for kind, seen in counts.items():
            yield f"{metric}: {kind}", seen, BOUNDS[kind]


@pytest.mark.slow
@pytest.mark.parametrize("design", DEPENDENCE | SEARCH)
def test_intersection_error_rates_are_within_the_stated_bounds(design):
    found = errors(design, FULL_RUNS)
    assert {name: seen for name, seen, most in found if seen > most * FULL_RUNS} == {}


@pytest.mark.parametrize("design", ["two prices, two groups", "weighted", "search, weighted"])
def test_a_short_simulation_of_intersections_shows_no_excess_of_errors(design):
    found = errors(design, 60)
    assert [name for name, seen, most in found if binom.sf(seen - 1, 60, most) < 0.005] == []
