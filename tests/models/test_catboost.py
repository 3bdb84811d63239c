from functools import cache

import catboost
import numpy as np
import pytest

from fairgate import ModelError
from tests.models.scoring import INPUTS, LABELS, accounts, assert_scores, disguised, scored

QUIET = {"iterations": 30, "verbose": 0, "allow_writing_files": False, "thread_count": 1}


@cache
def classifier(**settings):
    model = catboost.CatBoostClassifier(cat_features=LABELS, **QUIET, **settings)
    return model.fit(accounts()[INPUTS], accounts().default)


@pytest.mark.parametrize("settings", [{}, {"one_hot_max_size": 10}, {"grow_policy": "Depthwise"}])
def test_scores_are_its_own_though_it_keeps_only_hashes_of_labels(settings, tmp_path):
    model = classifier(**settings)
    expected = model.predict_proba(accounts()[INPUTS])[:, 1]
    model.save_model(path := tmp_path / "model.cbm")
    record = assert_scores(path, expected, disguised(tmp_path))
    assert record.scoring["unseen_categories"] == {}
    assert "categories_not_checked" not in record.scoring
    assert_scores(model, expected, accounts().astype({"pay_0": float}))


def test_new_labels_are_counted_and_refused_above_one_percent():
    book = accounts().assign(education=lambda b: b.education.mask(b.id <= 5, "none"))
    record = assert_scores(classifier(), classifier().predict_proba(book[INPUTS])[:, 1], book)
    assert record.scoring["unseen_categories"] == {"education": 5}
    recoded = accounts().assign(education=lambda b: b.education.str[:3])
    for model in (classifier(), classifier(one_hot_max_size=10)):
        with pytest.raises(ModelError, match=r"never saw.*'education'"):
            scored(model, recoded)


def test_classes_keep_the_order_that_training_gave_them():
    model = catboost.CatBoostClassifier(cat_features=LABELS, class_names=["good", "bad"], **QUIET)
    expected = model.fit(accounts()[INPUTS], accounts().status).predict_proba(accounts()[INPUTS])
    assert_scores(model, expected[:, 1], outcome={"column": "status", "favourable": "good"})


def test_a_blank_category_is_refused():
    with pytest.raises(ModelError, match="'education' has blanks"):
        scored(classifier(), accounts().assign(education=lambda b: b.education.mask(b.id == 1)))


def test_a_baseline_is_an_offset():
    book, model = accounts(), catboost.CatBoostRegressor(loss_function="Poisson", **QUIET)
    model.fit(book[INPUTS], book.default, cat_features=LABELS, baseline=np.log(book.years))
    rate = model.predict(book[INPUTS])
    assert_scores(model, rate, basis="rate", tolerance=1e-6)
    assert_scores(model, rate * book.years, basis="total", offset="log(years)", tolerance=1e-6)


def test_a_file_cut_short_is_refused(tmp_path):
    classifier().save_model(path := tmp_path / "model.cbm")
    content = path.read_bytes()
    for end in (100, len(content) // 2, 8 + int.from_bytes(content[4:8], "little"), -900, -20, -1):
        path.write_bytes(content[:end])
        with pytest.raises(ModelError, match="cannot be loaded"):
            scored(path)
