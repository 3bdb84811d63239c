import pytest

from tests.simulation.credit import rates
from tests.simulation.separation import BOOKS, simulate

RUNS = 400


@pytest.mark.slow
@pytest.mark.parametrize("design", BOOKS)
def test_error_rates_are_within_the_stated_bounds(design):
    found = rates(simulate(design, RUNS), RUNS)
    assert {"wrong passes", "false fails", "misses, parity"} <= found.keys()
    assert [kind for kind, (seen, trials, most) in found.items() if seen > most * trials] == []
