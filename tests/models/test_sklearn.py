import pickle
from functools import cache
from hashlib import sha256

import joblib
import lightgbm
import numpy as np
import pytest
import skops.io
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.svm import LinearSVC

from fairgate import ModelError
from fairgate.models.tabular import TabularModel
from tests.models.scoring import (
    INPUTS,
    LABELS,
    NUMBERS,
    accounts,
    assert_scores,
    categorical,
    disguised,
    scored,
)


def pipeline(last=None, unknown="ignore"):
    labels = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown=unknown)
    )
    columns = make_column_transformer((labels, LABELS), (StandardScaler(), NUMBERS))
    return make_pipeline(columns, LogisticRegression() if last is None else last)


@cache
def fitted(target="default"):
    return pipeline().fit(accounts()[INPUTS], accounts()[target])


def scaling_only():
    columns = make_column_transformer((StandardScaler(), NUMBERS), remainder="passthrough")
    return columns.set_output(transform="pandas")


@pytest.mark.parametrize(
    "make",
    [
        pipeline,
        lambda: GridSearchCV(pipeline(), {"logisticregression__C": [1]}, cv=2),
        lambda: CalibratedClassifierCV(pipeline(), cv=2),
        lambda: HistGradientBoostingClassifier(max_iter=5),
        lambda: make_pipeline(scaling_only(), HistGradientBoostingClassifier(max_iter=5)),
        lambda: make_pipeline(scaling_only(), lightgbm.LGBMClassifier(n_estimators=5, verbose=-1)),
        lambda: lightgbm.LGBMClassifier(n_estimators=5, verbose=-1),
    ],
)
def test_scores_are_the_estimators_own_however_the_data_come(make, tmp_path):
    model = make().fit(categorical(), accounts().default)
    record = assert_scores(model, model.predict_proba(categorical())[:, 1], disguised(tmp_path))
    assert record.scoring["probability_of"] == ["1"]
    assert "categories_not_checked" not in record.scoring


@pytest.mark.parametrize(
    ("options", "chosen"),
    [
        ({"outcome": {"column": "status", "favourable": "Good"}}, "bad"),
        ({"outcome": {"column": "status", "favourable": "good"}, "higher_is": "better"}, "good"),
        ({"probability_of": "bad"}, "bad"),
        ({"outcome": None, "probability_of": "good", "higher_is": "better"}, "good"),
    ],
)
def test_the_class_follows_from_the_outcome_and_the_direction(options, chosen):
    model = fitted("status")
    expected = model.predict_proba(accounts())[:, list(model.classes_).index(chosen)]
    assert assert_scores(model, expected, **options).scoring["probability_of"] == [chosen]


@pytest.mark.parametrize("options", [{}, {"outcome": None}, {"probability_of": "late"}])
def test_the_class_is_never_guessed(options):
    with pytest.raises(ModelError, match="probability_of"):
        scored(fitted("status"), **options)


def test_the_unfavourable_classes_of_several_are_added():
    book = accounts().assign(
        status=lambda b: b.status.mask((b.id % 2 > 0) & (b.default > 0), "late")
    )
    model = pipeline().fit(book[INPUTS], book.status)
    outcome = {"column": "status", "favourable": ["good"]}
    assert_scores(model, 1 - model.predict_proba(book)[:, 1], book, outcome=outcome)


def test_labels_are_never_taken_for_scores():
    with pytest.raises(ModelError, match="labels but no probabilities"):
        scored(pipeline(LinearSVC()).fit(accounts()[INPUTS], accounts().default))
    with pytest.raises(ModelError, match="Pass the classifier itself"):
        scored(fitted().predict, features=INPUTS)
    with pytest.raises(ModelError, match="every score is 0 or 1"):
        scored(lambda frame: fitted().predict(frame), features=INPUTS)


def test_columns_that_the_pipeline_drops_are_not_inputs():
    model = pipeline().fit(accounts(), accounts().default)
    book = accounts()[[*INPUTS, "sex", "default"]]
    record = assert_scores(model, model.predict_proba(accounts())[:, 1], book)
    assert sorted(record.features) == sorted(INPUTS)


def test_columns_chosen_by_position_are_the_ones_of_training():
    columns = make_column_transformer((OneHotEncoder(), [4]), (StandardScaler(), slice(5, 8)))
    model = make_pipeline(columns, LogisticRegression()).fit(accounts(), accounts().default)
    assert_scores(model, model.predict_proba(accounts())[:, 1], accounts().iloc[:, ::-1])


def test_blanks_reach_the_pipeline_as_missing():
    book = accounts().assign(education=lambda b: b.education.where(b.id % 5 > 0))
    encoder = make_column_transformer((OrdinalEncoder(encoded_missing_value=9), LABELS))
    for model in (pipeline(), make_pipeline(encoder, LogisticRegression())):
        model.fit(book[INPUTS], book.default)
        assert_scores(model, model.predict_proba(book[INPUTS])[:, 1], book)


def test_new_labels_are_counted_and_never_quoted():
    book = accounts().assign(
        education=lambda b: b.education.mask(b.id <= 5, "secret"),
        pay_0=lambda b: b.pay_0.mask(b.id <= 3, 7),
    )
    record = assert_scores(fitted(), fitted().predict_proba(book)[:, 1], book)
    assert record.scoring["unseen_categories"] == {"education": 5, "pay_0": 3}
    with pytest.raises(ModelError, match="never saw"):
        scored(fitted(), book.assign(education="secret"))
    strict = pipeline(unknown="error").fit(accounts()[INPUTS], accounts().default)
    with pytest.raises(ModelError, match="new categories in 'education'") as refusal:
        scored(strict, book)
    assert "secret" not in str(refusal.value)


def test_labels_that_custom_code_reads_are_recorded_as_unchecked():
    graduates = FunctionTransformer(lambda frame: frame == "university")
    columns = make_column_transformer((graduates, ["education"]), (OneHotEncoder(), ["pay_0"]))
    model = make_pipeline(columns, LogisticRegression()).fit(accounts(), accounts().default)
    record = assert_scores(model, model.predict_proba(accounts())[:, 1])
    assert record.scoring["categories_not_checked"] == ["education"]


def test_an_estimator_fitted_on_an_array_needs_features():
    inputs = accounts()[NUMBERS].to_numpy()
    model = LinearRegression().fit(inputs, accounts().default)
    with pytest.raises(ModelError, match="does not name its 3 inputs"):
        scored(model)
    with pytest.raises(ModelError, match="each of the model's 3 inputs"):
        scored(model, features=NUMBERS[:2])
    assert_scores(model, model.predict(inputs), features=NUMBERS)


@pytest.mark.parametrize("model", [pipeline(), lightgbm.LGBMClassifier()])
def test_an_unfitted_estimator_is_refused(model):
    with pytest.raises(ModelError, match="NotFittedError"):
        scored(model)


@pytest.mark.parametrize("option", [{"offset": "years"}, {"link": "log"}, {"output": "p"}])
def test_an_option_that_would_be_ignored_is_refused(option):
    with pytest.raises(ModelError, match="cannot be applied"):
        scored(fitted(), **option)


def test_a_live_estimators_digest_follows_its_fit():
    other = pipeline().fit(accounts()[INPUTS][1:], accounts().default[1:])
    first, again, changed = (scored(model)[1].sha256 for model in (fitted(), fitted(), other))
    assert first == again != changed


def test_skops_needs_trust_only_for_types_that_it_does_not_know(tmp_path):
    path, inputs = tmp_path / "model.skops", accounts()[NUMBERS]
    plain = make_pipeline(StandardScaler(), LogisticRegression()).fit(inputs, accounts().default)
    skops.io.dump(plain, path)
    assert_scores(path, plain.predict_proba(inputs)[:, 1])
    forest = make_pipeline(FunctionTransformer(halve), RandomForestClassifier(3))
    skops.io.dump(forest.fit(inputs, accounts().default), path)
    with pytest.raises(ModelError, match=r"could run code: .*halve.*--trust-model"):
        scored(path)
    assert_scores(path, forest.predict_proba(inputs)[:, 1], trust=True)


def halve(frame):
    return frame / 2


@pytest.mark.parametrize(
    ("file", "save"),
    [
        ("model.joblib", lambda model, path: joblib.dump(model, path, compress=3)),
        ("model.bin", lambda model, path: path.write_bytes(pickle.dumps(model))),
    ],
)
def test_what_a_pickle_holds_goes_to_its_own_loader(file, save, tmp_path):
    booster = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1)
    for model, loader in ((pipeline(), "sklearn"), (booster, "lightgbm")):
        save(model.fit(categorical(), accounts().default), path := tmp_path / file)
        with pytest.raises(ModelError, match="--trust-model"):
            scored(path)
        record = assert_scores(path, model.predict_proba(categorical())[:, 1], trust=True)
        assert (record.format, record.scoring["saved_as"]) == (loader, "pickle")
        assert (record.file, record.sha256) == (file, sha256(path.read_bytes()).hexdigest())


def test_batches_and_row_order_change_nothing(monkeypatch):
    monkeypatch.setattr(TabularModel, "batch_rows", 333)
    order = np.random.default_rng(0).permutation(2000)
    assert_scores(fitted(), fitted().predict_proba(accounts())[order, 1], accounts().iloc[order])
