"""Plants values in the data that no aggregate could give, and looks for them in the bundle."""

import json

import pytest

import fairgate
from fairgate.registry import installed
from tests.books import SCORED, scored_book, write_gate

MARKERS = ("ZQRARE", "ZQNAME", "ZQPRODUCT", "ZQBRANCH", "0.918273", "987654", "123.4567")
CHECKS = {
    "approval": {"metric": "disparate_impact_ratio", "min": 0.8},
    "odds": {"metric": "equalized_odds_difference", "within": 0.1},
    "mean": {"metric": "mean_score_difference", "within": 0.1},
    "spread": {"metric": "standardized_mean_difference", "within": 0.3},
    "adjusted": {"metric": "adjusted_difference", "within": 0.1, "controls": ["income", "branch"]},
    "sufficiency": {"metric": "sufficiency_ratio", "within": 0.2},
    "calibration": {"metric": "calibration_ratio", "within": 0.2, "bands": 3},
    "separation": {"metric": "separation_ratio", "within": 0.2},
    "gini": {"metric": "gini", "min": 0.2},
    "representation": {"metric": "representation", "min": 0.05},
    "ranking": {"metric": "auc", "min": 0.6},
    "brier": {"metric": "brier", "max": 0.3},
    "segment": {"metric": "disparate_impact_ratio", "min": 0.8, "where": {"product": "card"}},
}

WHOLE_GROUPINGS = {
    "ccdcov": {"metric": "ccdcov", "max": 0.01},
    "correlation": {"metric": "distance_correlation", "max": 0.1},
    "divergence": {"metric": "js_divergence", "max": 0.02},
    "theil": {"metric": "theil_index", "max": 0.3},
    "search": {"metric": "worst_subgroup", "of": "disparate_impact_ratio", "min": 0.8},
}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    book = scored_book().assign(product="card", name="ZQNAME", branch="ZQBRANCH north")
    book.loc[::2, "branch"] = "ZQBRANCH south"
    book.loc[:8, ["region", "score", "income", "age"]] = "ZQRARE", 0.918273, 987654.0, 99
    book.loc[20:22, "product"] = "ZQPRODUCT"
    book["age"] = book.age.where(book.index != 30, 123.4567)
    path = write_gate(
        tmp_path_factory.mktemp("ZQNAME"),
        book,
        **SCORED,
        protected={"sex": {}, "region": {}, "age": {"bands": [40, 100]}},
        checks={
            name: check | {"pairs": True} for name, check in (CHECKS | WHOLE_GROUPINGS).items()
        },
        frameworks=["eu-ai-act"],
    )
    return fairgate.check(path)


def test_no_marker_is_in_the_bundle_or_in_any_format(result, tmp_path):
    texts = [path.read_text() for path in result.save(tmp_path / "bundle").iterdir()]
    texts += [each.render(result) for each in installed().formats.values()]
    assert "(rare)" in "".join(texts)
    assert [marker for marker in MARKERS if marker.lower() in "".join(texts).lower()] == []


def test_no_figure_rests_on_under_ten_rows(result):
    pools = {
        check.id: [each for each in check.findings if each.group == ["(rare)"]]
        for check in result.checks
    }
    # A share rests on the whole book. The pools hold 9 rows and 1, and must not be told apart.
    nine, one = pools.pop("representation")
    assert nine.model_dump(exclude={"by"}) == one.model_dump(exclude={"by"})
    tiny = [each for pool in pools.values() for each in pool]
    assert len(tiny) == 2 * (len(CHECKS) - 1)
    assert {(each.rows, each.value, each.low, each.high) for each in tiny} == {(None,) * 4}
    assert [each.details for each in tiny if each.details] == []

    counts = []
    json.loads(result.model_dump_json(), object_hook=lambda each: counts.append(each.get("rows")))
    assert min(count for count in counts if count is not None) >= 10
