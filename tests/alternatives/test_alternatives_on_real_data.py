import lightgbm
import pandas as pd
import pytest

from fairgate.alternatives import search
from tests.books import ROOT

pytestmark = pytest.mark.slow

EXAMPLE = ROOT / "examples/credit"


def figures(found, measure):
    return [(trial.disparities[measure].value, trial.cost.value) for _, trial in found.shortlist]


def test_taiwan_has_a_cheap_alternative_and_one_with_little_gap():
    accounts = pd.read_parquet(EXAMPLE / "taiwan_credit.parquet")
    found = search(EXAMPLE / "alternatives.yaml", accounts[accounts["id"] % 3 > 0])
    gated = found.incumbent
    assert gated.approval_rate == pytest.approx(0.6, abs=0.001)
    assert gated.disparities["four-fifths"].value == pytest.approx(0.75, abs=0.015)
    assert max(ratio for ratio, cost in figures(found, "four-fifths") if cost <= 0.005) >= 0.85
    least = min(abs(gap) for gap, _ in figures(found, "mean_score_difference"))
    assert least <= 0.3 * gated.disparities["mean_score_difference"].value


def test_belgian_dependence_falls_by_60_percent_for_1_percent_of_deviance(real_data, tmp_path):
    book = pd.read_parquet(real_data / "bemtpl97.parquet")
    train = book[book["id"] % 3 > 0]
    book[book["id"] % 3 == 0].to_parquet(tmp_path / "holdout.parquet")
    inputs = train[["coverage", "bm", "power", "agec", "fuel", "use", "fleet", "long", "lat"]]
    data = lightgbm.Dataset(inputs, train["nclaims"] / train["expo"], weight=train["expo"])
    settings = {"objective": "poisson", "num_leaves": 15, "min_data_in_leaf": 200, "verbose": -1}
    policy = {
        "fairgate": 1,
        "data": tmp_path / "holdout.parquet",
        "score": {"higher_is": "worse", "basis": "rate"},
        "outcome": {"column": "nclaims"},
        "exposure": "expo",
        "protected": {"sex": {}, "age": {"column": "ageph"}},
        "checks": {"gate": {"metric": "distance_correlation", "by": [["sex", "age"]], "max": 0.15}},
    }
    found = search(
        policy, train, model=lightgbm.train(settings, data), methods=["dependence-penalty"]
    )
    least = min(ccdcov for ccdcov, cost in figures(found, "ccdcov") if cost <= 0.01)
    assert least <= 0.4 * found.incumbent.disparities["ccdcov"].value
