import numpy as np
import pytest
from scipy.stats import norm

from fairgate.errors import PolicyError
from fairgate.report.html import render_html
from fairgate.report.text import render_text
from tests.books import finding, gate, scored_book, write_gate
from tests.causal_books import CAUSES, causal_book, run

FLIP = {"metric": "counterfactual_stability", "min": 0.95}
GRAPH = FLIP | {"causes": CAUSES, "epsilon": 0.1}


def test_a_model_that_takes_sex_fails_the_flip():
    frame = causal_book()
    result = run(
        frame, FLIP, lambda rows: rows.tenure - 0.2 * (rows.sex == "female"), ["tenure", "sex"]
    )
    found = finding(result)
    assert (result.verdict, found.value) == ("fail", 0)
    assert found.details["mean_move"] == pytest.approx(0.2)
    assert found.details["decision_flips"] == pytest.approx(frame.tenure.between(0, 0.2).mean())


@pytest.mark.parametrize("name", ["Sex", "flag"])
def test_so_does_one_that_takes_it_under_another_name_and_rebases_its_prices(name):
    frame = causal_book()
    frame["flag"] = frame.sex

    def price(rows):
        raw = np.exp(0.1 * rows.tenure + 0.2 * (rows[name] == "female"))
        return raw / raw.mean()

    assert finding(run(frame, FLIP, price, ["tenure", name])).value == 0


def test_an_input_that_gives_sex_away_and_would_not_be_flipped_does_not_pass():
    frame = causal_book()
    frame["title"] = np.where(frame.sex == "male", "Mr", np.where(frame.tenure > 0, "Ms", "Mrs"))

    def model(rows):
        return (rows.title == "Mr") - 0.5

    assert run(frame, FLIP, model, ["title"]).verdict == "inconclusive"
    assert finding(run(frame, GRAPH | {"causes": {"title": "sex"}}, model, ["title"])).value == 0


def test_a_surcharge_on_the_very_old_moves_every_row():
    frame = causal_book().assign(age=np.arange(4000) % 70 + 18)
    protected = {"age": {"bands": [25, 60]}}
    result = run(frame, FLIP, lambda rows: 0.5 - (rows.age > 84), ["age"], protected=protected)
    assert finding(result).value == 0


def test_with_no_graph_and_no_such_input_it_says_that_it_holds_by_construction():
    result = run(causal_book(), FLIP, lambda rows: rows.income, ["income"])
    assert (result.verdict, finding(result).value) == ("pass", 1)
    for text in (finding(result).reason, render_text(result), render_html(result)):
        assert "by construction" in text


def test_scores_along_a_graph_move_as_the_analytic_ones_do():
    frame = causal_book(rows=40_000)

    def model(rows):
        return (rows.income + 2 * rows.savings) * rows.tenure

    # The bracket moves by 1 + 2 * 0.5, so the score by twice the size of a standard normal.
    found = finding(run(frame, GRAPH | {"epsilon": 1}, model, ["income", "savings", "tenure"]))
    assert found.low < 2 * norm.cdf(0.5) - 1 < found.high
    assert found.details["mean_move"] == pytest.approx(2 * np.sqrt(2 / np.pi), rel=0.03)
    assert found.details["inputs_moved"] == ["income", "savings"]


def test_a_model_of_only_what_sex_does_not_cause_is_stable():
    def model(rows):
        return rows.savings - 0.5 * rows.income

    assert run(causal_book(), GRAPH, model, ["income", "savings"]).verdict == "pass"


def test_a_label_downstream_moves_as_often_as_the_shares_differ():
    found = finding(run(causal_book(), GRAPH, lambda rows: (rows.job == "trade") - 0.5, ["job"]))
    assert found.low < 0.7 < found.high


def test_a_relative_epsilon_is_a_share_of_the_score():
    def price(rows):
        return 500 * np.exp(rows.tenure) * np.where(rows.sex == "male", 1.02, 1)

    for epsilon, share in ((0.01, 0), (0.03, 1)):
        check = FLIP | {"epsilon": epsilon, "relative": True}
        assert finding(run(causal_book(), check, price, ["tenure", "sex"])).value == share


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"causes": {"a": ["sex", "b"], "b": "a"}, "epsilon": 0}, "cycle, a -> b -> a"),
        ({"causes": {"a": "a"}, "epsilon": 0}, "cycle, a -> a"),
        ({"causes": {"a": "sex", "b": "A"}, "epsilon": 0}, "'a' and 'A' are one column"),
        ({"causes": {"a": "sex"}}, "epsilon: 0.01"),
    ],
)
def test_lint_finds_mistakes_in_the_graph(options, message, command, tmp_path):
    ran = command("lint", write_gate(tmp_path, check=FLIP | options, score={"higher_is": "worse"}))
    assert ran.code == 2
    assert message in ran.err


def test_a_column_of_scores_cannot_be_flipped():
    sections = {"score": {"column": "score", "higher_is": "worse"}, "decision": None}
    with pytest.raises(PolicyError, match="Name a `model`"):
        gate(scored_book(), FLIP, **sections)


def test_a_recoding_with_gaps_is_flipped_to_a_value_and_not_to_a_gap():
    frame = causal_book()
    frame["flag"] = (
        (frame.sex == "female").where((frame.index > 50) & (frame.index < 3950)).astype(float)
    )
    assert finding(run(frame, FLIP, lambda rows: rows.flag.fillna(0) - 0.5, ["flag"])).value == 0


def test_a_book_of_one_sex_shows_nothing():
    frame = causal_book().assign(sex="male", flag=0)
    assert run(frame, FLIP, lambda rows: rows.flag - 0.5, ["flag"]).verdict == "inconclusive"


def test_a_segment_of_one_sex_is_moved_as_the_whole_book_shows():
    frame = causal_book()
    frame["product"] = np.where((frame.sex == "female") & (frame.tenure > 0), "own", "usual")
    check = GRAPH | {"where": {"product": ["own"]}}
    found = finding(run(frame, check, lambda rows: rows.income, ["income"]))
    assert (found.value, found.details["mean_move"]) == (0, pytest.approx(1, abs=0.1))


def test_a_value_with_too_few_fitted_rows_does_not_pass(monkeypatch):
    frame, check = causal_book(), GRAPH | {"epsilon": 100}
    frame.loc[:11, "sex"] = "x"
    assert run(frame, check, lambda rows: rows.income, ["income"]).verdict == "pass"
    monkeypatch.setattr("fairgate.proxies.flips.FITTED_ROWS", 1000)
    assert run(frame, check, lambda rows: rows.income, ["income"]).verdict == "inconclusive"


@pytest.mark.parametrize("step", [1, 0.01])
@pytest.mark.parametrize("age", [64, 65, 66])
def test_a_surcharge_at_one_age_moves_every_row(age, step):
    frame = causal_book().assign(age=np.arange(4000) * 7 * step % 61 + 18)
    protected = {"age": {"bands": [25, 60]}}
    result = run(
        frame, FLIP, lambda rows: 0.5 - (rows.age // 1 == age), ["age"], protected=protected
    )
    assert finding(result).value == 0


def test_a_recoding_that_is_sometimes_wrong_is_flipped_to_its_usual_value():
    frame = causal_book()
    frame["flag"] = np.where(frame.index < 20, 0, frame.sex == "female")
    frame.loc[3800:, "sex"] = "unknown"
    assert finding(run(frame, FLIP, lambda rows: rows.flag - 0.5, ["flag"])).value == 0


def test_an_amount_that_is_blank_for_men_does_not_pass():
    frame = causal_book()
    frame["pay"] = frame.tenure.where(frame.sex == "female")

    def model(rows):
        return rows.pay.isna() - 0.5

    assert run(frame, FLIP, model, ["pay"]).verdict == "inconclusive"
    assert finding(run(frame, GRAPH | {"causes": {"pay": "sex"}}, model, ["pay"])).value < 0.001
