from functools import cache

import lightgbm
import numpy as np
import pandas as pd
import pytest

import fairgate
from fairgate import DataError, ModelError
from tests.books import policy, scored_book

INPUTS = ["annual income", "region", "grade", "age"]


@cache
def applicants():
    book = scored_book().rename(columns={"income": "annual income"})
    book["grade"] = np.random.default_rng(0).choice([30, 10, 20], len(book))
    book["default"] |= (book.region == "east") & (book.grade == 10)
    return book.assign(years=book.weight / 3).astype({"region": "category", "grade": "category"})


def train(inputs, *, init_score=None, **settings):
    data = lightgbm.Dataset(inputs, applicants().default, init_score=init_score)
    return lightgbm.train({"objective": "binary", "verbose": -1} | settings, data, 15)


@cache
def booster():
    return train(applicants()[INPUTS])


@pytest.fixture
def run(tmp_path):
    """Gates a model's text. With `expected`, fairgate itself insists that the scores match."""

    def run(text, book, expected=None, *, basis=None, **options):
        (tmp_path / "model.txt").write_bytes(text.encode())
        score = {"higher_is": "worse"} | ({"basis": basis} if basis else {})
        if expected is not None:
            book, score = book.assign(expected=expected), score | {"column": "expected"}
        whole = policy(
            {"metric": "mean_score_difference", "within": 0.5},
            score=score,
            decision=None,
            exposure="years" if basis else None,
            model={"path": tmp_path / "model.txt", **options},
        )
        return fairgate.check(whole, data=book)

    return run


@pytest.mark.parametrize(
    "change",
    [
        lambda b: b[b.columns[::-1]],
        lambda b: b.rename(columns={"annual income": "annual_income"}),
        lambda b: b.rename(columns={"annual income": "Annual Income"}),
        lambda b: b.assign(region=b.region.str.title()),
        lambda b: b.assign(region=b.region.cat.reorder_categories(["west", "east", "north"])),
        lambda b: b.assign(grade=b.grade.astype(str)),
        lambda b: b.assign(grade=b.grade.astype(float), age=b.age.astype(str)),
    ],
)
def test_scores_are_the_models_own_however_the_columns_come(run, change):
    expected = booster().predict(applicants()[INPUTS])
    assert run(booster().model_to_string(), change(applicants()), expected).passed


def test_a_score_column_that_is_not_the_models_is_refused(run):
    expected = booster().predict(applicants()[INPUTS])
    expected[4] += 0.001
    with pytest.raises(DataError, match="differs from the model's own score in 1 row, at row 5"):
        run(booster().model_to_string(), applicants(), expected)


def test_blank_inputs_are_scored_as_missing(run):
    book = applicants().assign(
        region=lambda b: b.region.where(b.index % 3 > 0), age=lambda b: b.age.where(b.index % 2 > 0)
    )
    result = run(booster().model_to_string(), book, booster().predict(book[INPUTS]))
    assert result.model.scoring["unseen_categories"] == {}


def test_colliding_or_absent_inputs_are_refused(run):
    with pytest.raises(DataError, match="both match 'annual_income'"):
        run(booster().model_to_string(), applicants().assign(annual_income=0))
    with pytest.raises(DataError, match="no column 'age', which the model names"):
        run(booster().model_to_string(), applicants().drop(columns="age"))


def test_a_model_without_names_needs_features(run):
    inputs = applicants()[["age", "annual income"]].to_numpy()
    model = train(inputs)
    with pytest.raises(ModelError, match="features"):
        run(model.model_to_string(), applicants())
    features = ["age", "annual income"]
    assert run(
        model.model_to_string(), applicants(), model.predict(inputs), features=features
    ).passed


def test_features_cannot_reorder_a_named_model(run):
    with pytest.raises(ModelError, match="in this order"):
        run(booster().model_to_string(), applicants(), features=INPUTS[::-1])


def test_unseen_levels_are_counted_and_refused_above_one_percent(run):
    def with_new_level(rows):
        return applicants().assign(
            region=lambda b: b.region.astype(str).mask(b.index < rows, "south")
        )

    text = booster().model_to_string()
    assert run(text, with_new_level(20)).model.scoring["unseen_categories"] == {"region": 20}
    with pytest.raises(ModelError, match=r"21 rows.*never saw.*'region'"):
        run(text, with_new_level(21))
    assert run(text, with_new_level(21), max_unseen=0.02).passed


def test_ordered_categories_are_matched_or_asked_for(run):
    def ordered(column):
        book = applicants().assign(**{column: applicants()[column].cat.as_ordered()})
        model = train(book[INPUTS])
        return model.model_to_string(), book, model.predict(book[INPUTS])

    assert run(*ordered("region")).passed
    with pytest.raises(ModelError, match="categorical"):
        run(*ordered("grade"))
    assert run(*ordered("grade"), categorical=["grade", "region"]).passed


def test_an_offset_is_settled_by_basis(run):
    book = applicants()
    model = train(book[INPUTS], objective="poisson", init_score=np.log(book.years))
    text, rate = model.model_to_string(), model.predict(book[INPUTS])
    assert run(text, book, rate, basis="rate").passed
    assert run(text, book, rate * book.years, basis="total", offset="log(years)").passed
    with pytest.raises(ModelError, match=r"offset: log\(years\)"):
        run(text, book, basis="total")
    assert run(text, book, rate, basis="rate", offset="log(years)").passed


def test_a_custom_objective_needs_a_link(run):
    def logistic(margin, data):
        chance = 1 / (1 + np.exp(-margin))
        return chance - data.get_label(), chance * (1 - chance)

    model = train(applicants()[INPUTS], objective=logistic)
    with pytest.raises(ModelError, match="link: logit"):
        run(model.model_to_string(), applicants())
    expected = 1 / (1 + np.exp(-model.predict(applicants()[INPUTS])))
    assert run(model.model_to_string(), applicants(), expected, link="logit").passed


def test_several_classes_are_refused(run):
    model = train(applicants()[INPUTS], objective="multiclass", num_class=3)
    with pytest.raises(ModelError, match="3 classes"):
        run(model.model_to_string(), applicants())


def test_a_file_with_windows_line_ends_loads(run):
    text = "\ufeff" + booster().model_to_string().replace("\n", "\r\n")
    assert run(text, applicants(), booster().predict(applicants()[INPUTS])).passed


def test_a_file_cut_short_or_with_a_hole_is_refused(run):
    text = booster().model_to_string().rstrip()
    ends = [*range(10, len(text), len(text) // 20), text.index("pandas_categorical:"), -1]
    for damaged in [*(text[:end] for end in ends), text[:3000] + text[3100:]]:
        with pytest.raises(ModelError, match="cut short or damaged"):
            run(damaged, applicants())


def test_a_live_booster_gives_its_files_findings(run):
    whole = policy(
        {"metric": "mean_score_difference", "within": 0.5},
        score={"higher_is": "worse"},
        decision=None,
    )
    live = fairgate.check(whole, data=pd.DataFrame(applicants()), model=booster())
    saved = run(booster().model_to_string(), applicants())
    assert (live.checks, live.model.sha256) == (saved.checks, saved.model.sha256)
