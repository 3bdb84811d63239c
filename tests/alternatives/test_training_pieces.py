import lightgbm
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import mean_tweedie_deviance, roc_auc_score

from fairgate import DataError
from fairgate.alternatives import (
    Adversary,
    ApprovalPenalty,
    DependencePenalty,
    GroupPenalty,
    Logistic,
    Tweedie,
    lightgbm_objective,
    lindholm_price,
    reject_option,
    reweighing_weights,
)
from fairgate.alternatives.costs import costs, performance
from fairgate.alternatives.levelling import cut_off
from tests.alternative_books import SETTINGS, people
from tests.books import gate

BOOK = people(120)
SCORE = np.random.default_rng(1).uniform(0.05, 0.9, len(BOOK))
PENALTIES = {
    "group": lambda book: GroupPenalty(book["region"], weight=book["years"]),
    "approval": lambda book: ApprovalPenalty(book["sex"], approval_rate=0.4, width=0.1),
    "adversary": lambda book: Adversary(book["region"], typical=SCORE, weight=book["years"]),
    "ccdcov": lambda book: DependencePenalty(book[["sex", "age"]]),
    "marginals": lambda book: DependencePenalty(book[["sex", "age"]], form="marginals"),
    "jdcov": lambda book: DependencePenalty(book[["sex", "region", "age"]], form="jdcov"),
}


def finite_differences(function, point, step=1e-7):
    moves = step * np.eye(len(point))
    return np.array([function(point + m) - function(point - m) for m in moves]) / (2 * step)


@pytest.mark.parametrize("name", PENALTIES)
def test_gradient_matches_finite_differences(name):
    penalty = PENALTIES[name](BOOK)
    expected = finite_differences(penalty.value, SCORE)
    assert penalty.gradient(SCORE) == pytest.approx(expected, abs=1e-5 * np.abs(expected).max())


@pytest.mark.parametrize("loss", [Logistic(), Tweedie(1), Tweedie(1.5), Tweedie(2)], ids=repr)
@pytest.mark.parametrize("name", ["group", "ccdcov"])
def test_objective_matches_finite_differences(loss, name):
    target = (BOOK["default"] + (loss == Tweedie(2))).to_numpy(np.float32)
    penalty, weight = PENALTIES[name](BOOK), BOOK["years"].to_numpy(np.float32)

    def total(margin):
        score = loss.predict(margin)
        return weight @ loss.value(target, score) + 30 * weight.sum(dtype=float) * penalty.value(
            score
        )

    data = lightgbm.Dataset(BOOK[["income"]], target, weight=weight, params={"verbose": -1})
    gradient, hessian = lightgbm_objective(loss, penalty, 30)(SCORE - 1, data.construct())
    assert gradient == pytest.approx(finite_differences(total, SCORE - 1, 1e-6), abs=1e-5)
    assert (hessian > 0).all()


@pytest.mark.parametrize("columns", [["sex", "age"], ["income"], ["sex", "income"]], ids=str)
def test_dependence_gradient_is_the_pairwise_sum_with_ties_counting_nothing(columns):
    # With over 2,000 values, `income` alone takes another path.
    book = people(2100 if columns == ["income"] else 200)
    score, n = np.round(book["debt"].to_numpy(), 1), len(book)
    points = [
        pd.get_dummies(book[c]).to_numpy(float) / np.sqrt(2)
        if c == "sex"
        else book[[c]].to_numpy() / np.ptp(book[c])
        for c in columns
    ]
    apart = cdist(np.hstack(points), np.hstack(points))
    sums = apart.sum(axis=0)
    centred = apart - np.add.outer(sums, sums) / (n - 2) + sums.sum() / ((n - 1) * (n - 2))
    expected = 2 * (np.sign(np.subtract.outer(score, score)) * centred).sum(axis=1) / (n * (n - 3))
    assert DependencePenalty(book[columns]).gradient(score) == pytest.approx(expected, abs=1e-13)


def test_dependence_penalty_is_the_figure_that_the_gate_reports():
    check = {"metric": "ccdcov", "by": [["sex", "age"]], "max": 1}
    score, protected = {"column": "hobby", "higher_is": "worse"}, {"sex": {}, "age": {}}
    (found,) = gate(BOOK, check, decision=None, score=score, protected=protected).checks[0].findings
    figures = found.value, sum(found.details["marginal"].values()), found.details["jdcov"]
    for form, figure in zip(("ccdcov", "marginals", "jdcov"), figures, strict=True):
        penalty = DependencePenalty(BOOK[["sex", "age"]], form=form)
        assert penalty.value(BOOK["hobby"]) == pytest.approx(figure)


@given(st.sampled_from(list(PENALTIES)), st.permutations(range(len(BOOK))))
def test_row_order_and_label_names_change_no_gradient(name, order):
    score = SCORE.round(1)
    other = BOOK.iloc[order].assign(sex=lambda book: book["sex"].map({"female": "z", "male": "a"}))
    expected = PENALTIES[name](BOOK).gradient(score)[order]
    assert PENALTIES[name](other).gradient(score[order]) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("loss", [Logistic(), Tweedie(1), Tweedie(1.3), Tweedie(2)], ids=repr)
def test_no_strength_trains_as_lightgbm_itself_does(loss):
    book = people(1500)
    inputs, target = book[["income", "debt"]], book["default"] + (loss == Tweedie(2))
    own = lightgbm.train(SETTINGS | loss.settings, lightgbm.Dataset(inputs, target), 10)
    start, objective = loss.start(target), lightgbm_objective(loss, GroupPenalty(book["sex"]), 0)
    data = lightgbm.Dataset(inputs, target, init_score=np.full(len(book), start))
    ours = lightgbm.train(SETTINGS | {"objective": objective}, data, 10)
    assert loss.predict(start + ours.predict(inputs)) == pytest.approx(own.predict(inputs), 1e-5)


def test_a_huge_strength_does_not_overshoot_even_when_the_group_is_an_input():
    book, loss = people(1500), Logistic()
    inputs = book[["income"]].assign(female=book["sex"] == "female")
    objective = lightgbm_objective(loss, GroupPenalty(book["sex"]), 2000, learning_rate=0.2)
    data = lightgbm.Dataset(inputs, book["default"])
    score = loss.predict(
        lightgbm.train(SETTINGS | {"objective": objective}, data, 60).predict(inputs)
    )
    assert np.ptp(pd.Series(score).groupby(book["sex"]).mean()) < 0.005


def test_reweighing_is_its_definition_by_hand():
    groups, outcome = list("aaaaaabbbb"), [1, 1, 1, 1, 0, 0, 1, 0, 0, 0]
    expected = [0.6 * 0.5 / 0.4] * 4 + [0.6 * 0.5 / 0.2] * 2 + [0.4 * 0.5 / 0.1] + [0.2 / 0.3] * 3
    assert reweighing_weights(groups, outcome) == pytest.approx(expected)


def test_reweighing_gives_weighted_groups_one_outcome_rate_and_keeps_their_sizes():
    weight = reweighing_weights(BOOK["region"], BOOK["default"], weight=BOOK["years"])
    overall = np.average(BOOK["default"], weights=BOOK["years"])
    for _, rows in BOOK.assign(new=weight).groupby("region", observed=True):
        assert np.average(rows["default"], weights=rows["new"]) == pytest.approx(overall)
        assert rows["new"].sum() == pytest.approx(rows["years"].sum())


def test_reject_option_decides_by_group_only_within_the_band():
    score, helped = [0.1, 0.27, 0.33, 0.5] * 2, [True] * 4 + [False] * 4
    approved = reject_option(score, helped, cut_off=0.3, width=0.05)
    assert approved.tolist() == [True, True, True, False, True, False, False, False]


def test_lindholm_price_averages_over_the_book_and_rebalances():
    prices, shares = {"f": [100, 200], "m": [200, 400]}, {"f": 3, "m": 1}
    assert lindholm_price(prices.get, shares) == pytest.approx([125, 250])
    assert lindholm_price(prices.get, shares, total=300, exposure=[1, 0.5]) == pytest.approx(
        [150, 300]
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda: reweighing_weights(["a", "b"], [1]),
        lambda: reweighing_weights(["a", "b"], [1, 0], weight=[1, -1]),
        lambda: GroupPenalty(["a", "b"]).gradient([0.1, np.nan]),
        lambda: GroupPenalty(BOOK[["sex", "age"]]),
        lambda: DependencePenalty(BOOK[["sex"]], form="ccdcv"),
        lambda: DependencePenalty({"a": [1, 2, 3, 4], "b": [1, 2]}),
        lambda: reject_option([0.1], ["female"], cut_off=0.3, width=0.1),
        lambda: lightgbm_objective(Logistic(), GroupPenalty(["a"]), -1),
    ],
)
def test_bad_arrays_are_refused(call):
    with pytest.raises(DataError):
        call()


def test_performance_matches_scikit_learn():
    target, weight, score = BOOK["default"].to_numpy(), BOOK["years"].to_numpy(), SCORE.round(1)
    auc = performance(Logistic(), target, weight, score, is_probability=True)["auc"]
    assert auc.value == pytest.approx(roc_auc_score(target, score, sample_weight=weight))
    balanced = SCORE * (weight @ target) / (weight @ SCORE)
    (loaded,) = performance(Tweedie(1.5), target, weight, 9 * SCORE, is_probability=False).values()
    expected = mean_tweedie_deviance(target, balanced, sample_weight=weight, power=1.5)
    assert loaded.value == pytest.approx(expected)


@pytest.mark.parametrize("loss", [Logistic(), Tweedie(1)], ids=repr)
def test_intervals_on_the_cost_cover_the_truth(loss):
    random = np.random.default_rng(0)

    def draw(rows):
        margin, noise = random.normal(-1, 0.7, (2, rows))
        truth, weight = loss.predict(margin), random.uniform(0.5, 2, rows)
        target = random.random(rows) < truth if loss == Logistic() else random.poisson(truth)
        scores = loss.predict(0.8 * margin + 0.3 * noise), truth
        both = (performance(loss, 1.0 * target, weight, s, is_probability=True) for s in scores)
        return costs(*both, 0.95)

    truth, runs = draw(1_000_000), [draw(2000) for _ in range(800)]
    for name, cost in truth.items():
        assert (
            0.93 <= np.mean([run[name].low <= cost.value <= run[name].high for run in runs]) < 0.98
        )


def test_cut_off_is_round_and_never_splits_a_tie():
    score = np.array([0.11, 0.2345, 0.2345, 0.2345, 0.371, 0.9])
    threshold, approved = cut_off(score, np.ones(6), 0.55)
    assert (threshold, approved.sum()) == (0.3, 4)
    assert cut_off(score, np.array([6, 1, 1, 1, 1, 1]), 0.55)[1].sum() == 1
