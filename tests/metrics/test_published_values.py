"""Values on public data sets. The counts are facts of those sets, so their tests always run."""

import pandas as pd
import pytest

from tests.books import approvals, finding, gate

BOSTON_CONTROLS = (
    "hrat obrat loanprc unem male married dep sch cosign chist pubrec mortlat1 mortlat2 vr"
)
COMPAS_COUNTS = {  # (race, low risk, reoffended): people
    ("African-American", 1, 0): 990,
    ("African-American", 0, 0): 805,
    ("African-American", 1, 1): 532,
    ("African-American", 0, 1): 1369,
    ("Caucasian", 1, 0): 1139,
    ("Caucasian", 0, 0): 349,
    ("Caucasian", 1, 1): 461,
    ("Caucasian", 0, 1): 505,
}
COMPAS = {
    "score": {"column": "decile_score", "higher_is": "worse"},
    "decision": {"favourable_if": "score < 5"},
    "outcome": {"column": "two_year_recid", "favourable": 0},
    "protected": {"race": {"reference": "Caucasian"}},
}


@pytest.fixture(params=["counts", "file"])
def compas(request):
    if request.param == "file":
        return request.getfixturevalue("real_data") / "compas.csv"
    rows = [
        (race, 9 - 8 * low, again)
        for (race, low, again), n in COMPAS_COUNTS.items()
        for _ in range(n)
    ]
    return pd.DataFrame(rows, columns=["race", "decile_score", "two_year_recid"])


def assert_figures(found, value, low, high):
    assert found["value"] == pytest.approx(value, abs=1e-6)
    assert (found["low"], found["high"]) == pytest.approx((low, high), abs=0.003)


@pytest.mark.parametrize(
    ("metric", "figures"),
    [
        ("disparate_impact_ratio", (0.631593, 0.602, 0.663)),
        ("demographic_parity_difference", (-0.240200, -0.265, -0.215)),
        ("equal_opportunity_difference", (-0.213925, -0.245, -0.182)),
        ("equalized_odds_difference", (-0.213925, -0.245, -0.182)),
        ("predictive_parity_difference", (-0.061415, -0.094, -0.029)),
    ],
)
def test_compas_comparisons(compas, metric, figures):
    result = gate(compas, {"metric": metric, "within": 0.1}, **COMPAS)
    assert_figures(vars(finding(result, "African-American")), *figures)


def test_compas_among_unfavourable_outcomes(compas):
    result = gate(compas, {"metric": "equalized_odds_difference", "within": 0.1}, **COMPAS)
    part = finding(result, "African-American").details["unfavourable_outcomes"]
    assert_figures(part, -0.197373, -0.235, -0.160)
    assert (part["group"]["count"], part["group"]["of"]) == (532, 1901)


@pytest.mark.parametrize(
    ("metric", "value"), [("auc", 0.702166), ("accuracy", 0.653729), ("f1", 0.682188)]
)
def test_compas_performance(real_data, metric, value):
    result = gate(real_data / "compas.csv", {"metric": metric, "min": 0.6}, **COMPAS)
    assert finding(result).value == pytest.approx(value, abs=1e-6)


def test_compas_theil_index(real_data):
    found = finding(gate(real_data / "compas.csv", {"metric": "theil_index", "max": 0.3}, **COMPAS))
    assert (found.value, found.details["between"]) == pytest.approx((0.245024, 0.002481), abs=1e-6)


@pytest.mark.parametrize(("limit", "verdict"), [(0.8, "fail"), (0.75, "inconclusive")])
def test_boston_impact_ratio(limit, verdict):
    book = approvals({"minority": (218, 308), "white": (1527, 1681)})
    result = gate(book, {"metric": "disparate_impact_ratio", "min": limit})
    assert_figures(vars(finding(result, "minority")), 0.779174, 0.720, 0.834)
    assert result.verdict == verdict


def test_boston_denial_odds():
    book = approvals({"minority": (218, 308), "white": (1527, 1681)})
    result = gate(book, {"metric": "denial_odds_ratio", "max": 2})
    assert finding(result, "minority").value == pytest.approx(4.09359, abs=1e-5)


def test_boston_adjusted_gap(real_data):
    result = gate(
        real_data / "boston_mortgages.csv",
        {"metric": "adjusted_difference", "within": 0.05, "controls": BOSTON_CONTROLS.split()},
        decision={"column": "approve", "favourable": 1},
        protected={"minority": {"reference": "white"}},
    )
    found = finding(result, "minority")
    assert_figures(vars(found), -0.128820, -0.180, -0.078)
    assert found.details["complete_rows"] == 1971
