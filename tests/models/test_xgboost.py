import json

import numpy as np
import pytest
import xgboost
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from fairgate import ModelError
from tests.models.scoring import NUMBERS, accounts, assert_scores, categorical, disguised, scored

SINGLE = 1e-5


def matrix(**options):
    return xgboost.DMatrix(categorical(), accounts().default, enable_categorical=True, **options)


@pytest.mark.parametrize("file", ["model.json", "model.ubj", None])
def test_a_classifier_stops_at_its_best_round_live_or_saved(file, tmp_path):
    inputs, target = categorical(), accounts().default
    model = xgboost.XGBClassifier(enable_categorical=True, early_stopping_rounds=3)
    model.fit(inputs[:1000], target[:1000], eval_set=[(inputs[1000:], target[1000:])], verbose=0)
    if file:
        model.save_model(tmp_path / file)
    source, expected = tmp_path / file if file else model, model.predict_proba(inputs)
    record = assert_scores(source, expected[:, 1], disguised(tmp_path))
    assert record.scoring["rounds"] == model.best_iteration + 1
    assert_scores(source, expected[:, 0], higher_is="better", tolerance=SINGLE)
    assert_scores(model.get_booster(), model.get_booster().predict(matrix()))


@pytest.mark.parametrize("columns", [["pay_0", "bill_amt1"], ["education", "pay_0"]])
def test_a_pipeline_hands_it_categories_and_not_their_numbers(columns):
    last = xgboost.XGBClassifier(n_estimators=5, enable_categorical=True)
    model = make_pipeline(FunctionTransformer(), last)
    model.fit(categorical()[columns], accounts().default)
    rows = accounts().pay_0 > -2
    assert_scores(model, model.predict_proba(categorical()[columns])[rows, 1], accounts()[rows])


def test_the_unfavourable_classes_of_several_are_added():
    model = xgboost.XGBClassifier(n_estimators=3, enable_categorical=True)
    model.fit(categorical(), accounts().default * (1 + accounts().id % 2))
    assert_scores(model, model.predict_proba(categorical())[:, 1:].sum(axis=1), tolerance=SINGLE)


def test_an_offset_replaces_the_intercept():
    years = accounts().years
    booster = xgboost.train({"objective": "count:poisson"}, matrix(base_margin=np.log(years)), 5)
    total = booster.predict(matrix(base_margin=np.log(years)))
    assert_scores(booster, total, basis="total", offset="log(years)", tolerance=SINGLE)
    assert_scores(booster, total / years, basis="rate", offset="log(years)", tolerance=SINGLE)
    with pytest.raises(ModelError, match=r"offset: log\(years\)"):
        scored(booster, basis="rate")


def test_a_custom_objective_needs_a_link():
    def logistic(margin, data):
        chance = 1 / (1 + np.exp(-margin))
        return chance - data.get_label(), chance * (1 - chance)

    booster = xgboost.train({}, matrix(), 5, obj=logistic)
    with pytest.raises(ModelError, match="link: logit"):
        scored(booster)
    expected = 1 / (1 + np.exp(-booster.predict(matrix())))
    assert_scores(booster, expected, link="logit", tolerance=SINGLE)
    ordinary = xgboost.train({}, matrix(), 5)
    assert_scores(ordinary, ordinary.predict(matrix()))


def test_a_file_without_its_categories_needs_levels(tmp_path):
    booster = xgboost.train({"objective": "binary:logistic"}, matrix(), 5)
    saved = json.loads(booster.save_raw("json"))
    del saved["learner"]["gradient_booster"]["model"]["cats"]
    (path := tmp_path / "model.json").write_text(json.dumps(saved))
    with pytest.raises(ModelError, match="without the categories of 'education'"):
        scored(path)
    levels = {name: categorical()[name].cat.categories.tolist() for name in ("education", "pay_0")}
    assert_scores(path, booster.predict(matrix()), levels=levels)


def test_labels_beyond_ascii_are_not_taken_from_the_garbled_file():
    names = {"university": "université", "high school": "école", "other": "其他"}
    book = accounts().replace({"education": names})
    inputs = categorical().assign(education=book.education.astype("category"))
    model = xgboost.XGBRegressor(n_estimators=5, enable_categorical=True).fit(inputs, book.default)
    with pytest.raises(ModelError, match="without the categories of 'education'"):
        scored(model, book)
    levels = {"education": inputs.education.cat.categories.tolist()}
    assert_scores(model, model.predict(inputs), book, levels=levels)


@pytest.mark.parametrize("settings", [{"missing": 0}, {"booster": "gblinear"}])
def test_an_estimators_own_settings_hold(settings):
    inputs = accounts()[NUMBERS].to_numpy()
    model = xgboost.XGBRegressor(n_estimators=5, **settings).fit(inputs, accounts().default)
    assert_scores(model, model.predict(inputs), features=NUMBERS, outcome=None)


def test_a_file_cut_short_is_refused(tmp_path):
    booster = xgboost.train({}, matrix(), 2)
    for kind in ("json", "ubj"):
        (path := tmp_path / f"model.{kind}").write_bytes(booster.save_raw(kind)[:-200])
        with pytest.raises(ModelError, match="cannot be loaded"):
            scored(path)
