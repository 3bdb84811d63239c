import lightgbm
import numpy as np
import pandas as pd
import pytest

from fairgate import ModelError
from tests.models.scoring import accounts, assert_scores, scored


def test_a_code_with_a_leading_zero_reaches_a_function_as_text(tmp_path):
    book = accounts().assign(postcode=lambda b: np.where(b.id % 2, "01000", "02000"))
    book.to_csv(tmp_path / "book.csv", index=False)

    def card(rows):
        return 0.1 + 0.5 * (rows.postcode == "01000")

    assert_scores(card, card(book), tmp_path / "book.csv", features=["postcode"])


def test_an_empty_category_is_not_a_missing_one(tmp_path):
    book = accounts()
    book["job"] = pd.Categorical(np.where(book.pay_0 > 0, None, np.where(book.id % 2, "", "clerk")))
    model = lightgbm.train({"verbose": -1}, lightgbm.Dataset(book[["job"]], book.default), 5)
    assert_scores(model, model.predict(book[["job"]]), book)
    book.to_csv(tmp_path / "book.csv", index=False)
    with pytest.raises(ModelError, match="tells an empty 'job' from a missing one"):
        scored(model, tmp_path / "book.csv")


def test_an_ordered_categorys_levels_are_not_given_to_another_input():
    book = accounts().assign(region=lambda b: b.id % 3)
    inputs = book[["pay_0", "region"]].astype({"pay_0": pd.CategoricalDtype(ordered=True)})
    data = lightgbm.Dataset(inputs, book.default, categorical_feature=["region"])
    model = lightgbm.train({"verbose": -1}, data, 5)
    with pytest.raises(ModelError, match="does not say which"):
        scored(model, book)
    assert_scores(model, model.predict(inputs), book, categorical=["pay_0"])
