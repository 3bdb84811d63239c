import pytest

from tests.simulation.proxies import CHANCES, counterfactual_rates, proxy_rates

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("case", CHANCES)
def test_a_proxy_just_too_strong_seldom_passes_and_no_proxy_does(case):
    rates = proxy_rates(case, 2000, 100)
    assert rates["covered"] >= 0.93
    assert rates["passed"] <= 0.05 if rates["truth"] else rates["passed"] >= 0.95


def test_the_interval_of_stability_allows_for_the_fit_of_the_graph():
    rates = counterfactual_rates(2000, 100)
    assert rates["covered"] >= 0.93
    assert rates["passed"] <= 0.05
