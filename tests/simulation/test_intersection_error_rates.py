import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from tests.books import ROOT, gate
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


def test_a_model_at_parity_clears_the_search_and_dependence_on_an_ordinary_holdout():
    protected = {"sex": {}, "age": {}, "marriage": {}}
    holdout = pd.read_parquet(ROOT / "examples/credit/holdout.parquet", columns=list(protected))
    checks = {
        "search": {"metric": "worst_subgroup", "of": "disparate_impact_ratio", "min": 0.8},
        "dependence": {"metric": "distance_correlation", "by": [list(protected)], "max": 0.05},
    }
    roles = {
        "score": {"column": "score", "higher_is": "worse"},
        "decision": {"favourable_if": "score < 0.8"},
    }
    scores = np.random.default_rng(0).random((50, len(holdout)))
    books = (holdout.assign(score=each) for each in scores)
    assert sum(gate(b, checks=checks, protected=protected, **roles).passed for b in books) >= 45
