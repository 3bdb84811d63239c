import sys
from threading import Barrier, Lock
from time import sleep

import numpy as np
import pyarrow as pa
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from statsmodels.formula.api import ols

from fairgate import ModelError
from fairgate.models import turns
from fairgate.plugin_api.data import Wanted
from fairgate.plugin_api.models import Model, Scores
from tests.invariance import in_parts
from tests.models.elsewhere import loaded
from tests.models.every_loader import PART_ROWS, book, trained
from tests.models.scoring import scored


@pytest.fixture(autouse=True)
def _four_cores(monkeypatch):
    monkeypatch.setattr(pa, "cpu_count", lambda: 4)


class Card(Model):
    """As a plugin would write it."""

    features, sha256, is_row_wise = ("income",), "0" * 64, True

    def __init__(self, card, facts=lambda _: {}):
        self.card, self.facts = card, facts

    def columns(self):
        return [Wanted("income", "the card", is_number=True)]

    def score(self, dataset, policy):
        income = dataset.numbers("income")
        return Scores(self.card(income), self.facts(income))


@pytest.fixture
def scored_by_plugin(monkeypatch):
    def score(model):
        with monkeypatch.context() as patch, in_parts(PART_ROWS):
            patch.setattr("fairgate.models.function.FunctionModel", lambda *_: model)
            return scored(print, book())

    return score


def alone():
    """Raises if it is entered by two threads at once."""
    busy = Lock()

    def card(values):
        assert busy.acquire(blocking=False)
        sleep(0.005)
        busy.release()
        return values * 2

    return card


def test_other_peoples_code_is_called_from_one_thread_at_a_time(scored_by_plugin):
    rows, step = book(), FunctionTransformer()
    pipeline = make_pipeline(step, LinearRegression()).fit(rows[["income"]], rows.default)
    card = alone()
    step.func = lambda inputs: card(inputs)
    with in_parts(PART_ROWS):
        assert len(scored(pipeline, rows)[0]) == len(rows)
        assert len(scored(alone(), rows, features=["income"], row_wise=True)[0]) == len(rows)
    assert len(scored_by_plugin(Card(alone()))[0]) == len(rows)


def test_only_plain_models_are_spread_over_threads():
    rows = book()

    def fitted(estimator):
        return estimator.fit(rows[["income"]], rows.default)

    for model, is_spread in [
        (trained("sklearn")[0], True),
        (fitted(RandomForestRegressor(2)), True),
        (ols("default ~ np.abs(income) + center(income) + region", rows).fit(), True),
        (fitted(RandomForestRegressor(2, n_jobs=2)), False),
        (fitted(HistGradientBoostingRegressor(max_iter=2)), False),
        (fitted(make_pipeline(FunctionTransformer(np.abs), LinearRegression())), False),
        (trained("statsmodels")[0], False),
        (trained("lightgbm")[0], False),
    ]:
        assert loaded(model).model.is_single_threaded == is_spread, model


def test_a_plain_model_is_called_at_once_and_leaves_standard_output_alone(monkeypatch):
    rows, together, stdout = book(), Barrier(4, timeout=20), sys.stdout
    model, predict = (
        LinearRegression().fit(rows[["income"]], rows.default),
        LinearRegression.predict,
    )

    def waiting(self, inputs):
        together.wait()
        return predict(self, inputs)

    monkeypatch.setattr(LinearRegression, "predict", waiting)
    with in_parts(PART_ROWS):
        assert np.allclose(scored(model, rows)[0], predict(model, rows[["income"]]))
    assert sys.stdout is stdout


def test_a_plugins_model_is_probed_too(scored_by_plugin):
    with pytest.raises(ModelError, match="not row-wise"):
        scored_by_plugin(Card(lambda income: income - income.mean()))
    with pytest.raises(ModelError, match="differs from part to part"):
        scored_by_plugin(Card(np.abs, lambda income: {"most": income.max()}))


def test_scoring_in_parts_shows_how_far_it_is(monkeypatch):
    monkeypatch.setattr(turns, "step", (steps := []).append)
    with in_parts(PART_ROWS):
        scored(trained("sklearn")[0], book())
    assert steps == [f"scoring, {percent}% done" for percent in (25, 50, 75, 100)]
