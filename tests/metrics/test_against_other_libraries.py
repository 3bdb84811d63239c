import numpy as np
import pytest
import statsmodels.formula.api as smf
from fairlearn import metrics as fairlearn
from scipy import stats
from sklearn import metrics as sklearn
from statsmodels.stats.proportion import confint_proportions_2indep

from tests.books import SCORED, approvals, finding, gate, scored_book


@pytest.fixture(params=[(0, None), (1, None), (2, "weight"), (3, "weight")], ids=str)
def case(request):
    seed, weight = request.param
    book = scored_book(seed).assign(
        approved=lambda b: (b.score < 0.3) * 1, good=lambda b: 1 - b.default
    )

    def measure(metric, *group, **check):
        sections = SCORED | {"protected": {"sex": {"reference": "male"}}, "weight": weight}
        return finding(gate(book, {"metric": metric, **check}, **sections), *group)

    return book, book.weight if weight else np.ones(len(book)), measure


@pytest.mark.parametrize(
    "metric",
    ["demographic_parity_difference", "equal_opportunity_difference", "equalized_odds_difference"],
)
def test_differences_match_fairlearn(case, metric):
    book, weight, measure = case
    theirs = getattr(fairlearn, metric)(
        book.good, book.approved, sensitive_features=book.sex, sample_weight=weight
    )
    assert abs(measure(metric, "female", within=0.1).value) == pytest.approx(theirs)


@pytest.mark.parametrize("seed", range(3))
def test_lowest_impact_ratio_of_an_intersection_matches_fairlearn(seed):
    book = scored_book(seed, rows=6000)
    check = {"metric": "disparate_impact_ratio", "min": 0.5, "by": [["sex", "region"]]}
    result = gate(book, check, **SCORED, protected={"sex": {}, "region": {}})
    theirs = fairlearn.demographic_parity_ratio(
        book.default, book.score < 0.3, sensitive_features=book[["sex", "region"]]
    )
    assert min(each.value for each in result.checks[0].findings) == pytest.approx(theirs)


def test_predictive_parity_matches_fairlearn(case):
    book, weight, measure = case
    precision = fairlearn.MetricFrame(
        metrics=sklearn.precision_score,
        y_true=book.good,
        y_pred=book.approved,
        sensitive_features=book.sex,
        sample_params={"sample_weight": weight},
    ).by_group
    ours = measure("predictive_parity_difference", "female", within=0.1)
    assert ours.value == pytest.approx(precision["female"] - precision["male"])


def test_performance_matches_scikit_learn(case):
    book, weight, measure = case
    auc = sklearn.roc_auc_score(book.default, book.score, sample_weight=weight)
    assert measure("auc", min=0.5).value == pytest.approx(auc)
    assert measure("gini", min=0.1).value == pytest.approx(2 * auc - 1)
    brier = sklearn.brier_score_loss(book.default, book.score, sample_weight=weight)
    assert measure("brier", max=0.5).value == pytest.approx(brier)
    for metric, theirs in (("f1", sklearn.f1_score), ("accuracy", sklearn.accuracy_score)):
        expected = theirs(book.good, book.approved, sample_weight=weight)
        assert measure(metric, min=0.5).value == pytest.approx(expected)


def test_auc_by_group_with_points_matches_scikit_learn():
    book = scored_book().assign(points=lambda b: (1000 * (1 - b.score)).round(-1))
    sections = SCORED | {"score": {"column": "points", "higher_is": "better"}, "decision": None}
    result = gate(book, {"metric": "auc", "min": 0.5, "by": "sex"}, **sections)
    for sex, rows in book.groupby("sex"):
        expected = sklearn.roc_auc_score(rows.default, -rows.points)
        assert finding(result, sex).value == pytest.approx(expected)


def test_theil_index_matches_relative_entropy(case):
    book, weight, measure = case
    expected = stats.entropy(weight * (book.approved - book.good + 1), weight)
    assert measure("theil_index", max=1).value == pytest.approx(expected)


def test_mean_scores_match_weighted_least_squares(case):
    book, weight, measure = case
    fit = smf.wls("score ~ C(sex, Treatment('male'))", book, weights=weight).fit(cov_type="HC1")
    male, gap = fit.params
    ours = measure("mean_score_difference", "female", within=0.1)
    assert ours.value == pytest.approx(gap)
    assert (ours.low, ours.high) == pytest.approx(fit.conf_int().iloc[1].tolist(), abs=0.001)
    assert measure("mean_score_ratio", "female", within=0.1).value == pytest.approx(1 + gap / male)


def test_standardized_difference_matches_the_t_statistic():
    book = scored_book()
    women, men = (book.score[book.sex == sex] for sex in ("female", "male"))
    expected = stats.ttest_ind(women, men).statistic * np.sqrt(1 / len(women) + 1 / len(men))
    result = gate(book, {"metric": "standardized_mean_difference", "max": 0.3}, **SCORED)
    assert finding(result, "female").value == pytest.approx(expected)


@pytest.mark.parametrize(("of", "response"), [("decision", "approved"), ("score", "score")])
def test_adjusted_gap_matches_statsmodels(case, of, response):
    book, weight, measure = case
    formula = f"{response} ~ C(sex, Treatment('male')) + income + age + region"
    fit = smf.wls(formula, book, weights=weight).fit(cov_type="HC1")
    controls = ["income", "age", "region"]
    ours = measure("adjusted_difference", "female", within=0.1, controls=controls, of=of)
    assert ours.value == pytest.approx(fit.params.iloc[1])
    assert (ours.low, ours.high) == pytest.approx(fit.conf_int().iloc[1].tolist(), abs=0.001)


@pytest.mark.parametrize("women", [(150, 500), (0, 40), (40, 40), (9, 35)])
def test_difference_interval_is_newcombes(women):
    result = gate(
        approvals({"female": women, "male": (300, 500)}),
        {"metric": "demographic_parity_difference", "within": 0.1},
        protected={"sex": {"reference": "male"}},
    )
    theirs = confint_proportions_2indep(*women, 300, 500, method="newcomb")
    assert (finding(result, "female").low, finding(result, "female").high) == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("metric", "compare", "counts"),
    [
        ("disparate_impact_ratio", "ratio", (150, 500, 300, 500)),
        ("denial_odds_ratio", "odds-ratio", (350, 500, 200, 500)),
    ],
)
def test_ratio_intervals_are_close_to_the_score_interval(metric, compare, counts):
    found = finding(gate(approvals(), {"metric": metric, "within": 0.2}), "female")
    theirs = confint_proportions_2indep(*counts, method="score", compare=compare)
    assert (found.low, found.high) == pytest.approx(theirs, rel=0.005)


def test_exposure_weights_mean_prices_on_either_basis():
    book = scored_book().assign(years=lambda b: b.weight / 3, total=lambda b: b.score * b.years)
    means = book.groupby("sex").total.sum() / book.groupby("sex").years.sum()
    for column, basis in (("score", "rate"), ("total", "total")):
        score = {"column": column, "higher_is": "worse", "basis": basis}
        check = {"metric": "mean_score_ratio", "max": 1.1}
        result = gate(book, check, score=score, exposure="years", decision=None)
        assert finding(result, "female").value == pytest.approx(means["female"] / means["male"])
