import pickle
import shutil
import sys
from threading import Lock
from types import ModuleType

import cloudpickle
import numpy as np
import pytest
import statsmodels.api as statsmodels
import statsmodels.formula.api as formulas
from numpy.testing import assert_array_equal

from fairgate import ModelError
from fairgate.alternatives.candidate import Candidate
from fairgate.models.statsmodels import _SUPPORTED
from tests.models import every_loader
from tests.models.elsewhere import POLICY, dataset_of, loaded, scores_elsewhere
from tests.models.every_loader import KINDS, book, trained


def from_files(folder):
    (folder / "rates.py").write_text("class Rate:\n    base = 3\n\ndef slope():\n    return 2")
    (folder / "tariff.py").write_text(
        "import rates\ndef price(rows):\n    return rates.Rate().base + rates.slope() * rows.income"
    )
    yield loaded(folder / "tariff:price", features=["income"])
    trees = trained("lightgbm")[0].booster_.model_to_string()
    inputs = dict.fromkeys(every_loader.INPUTS) | {"region": ["7", "8", "east", "north", "west"]}
    candidate = Candidate(link="logit", inputs=inputs, intercept=1, trees=trees)
    (folder / "model.json").write_text(candidate.model_dump_json())
    yield loaded(folder / "model.json")


@pytest.mark.slow
def test_every_loaders_model_scores_the_same_in_another_process(tmp_path):
    (folder := tmp_path / "gate").mkdir()
    live = [trained(kind) for kind in KINDS if kind != "function"]
    models = [*(loaded(model, **options) for model, options in live), *from_files(folder)]
    sent = list(map(cloudpickle.dumps, models))
    shutil.rmtree(folder)
    for model, scores in zip(models, scores_elsewhere(sent, book()), strict=True):
        assert_array_equal(scores, model.model.score(dataset_of(book()), POLICY).values)


def test_a_formula_travels_without_its_training_rows():
    rows = book().sample(20_000, replace=True, random_state=0, ignore_index=True)
    fitted = formulas.ols("default ~ np.abs(income) + region", rows).fit()
    sent = cloudpickle.dumps(loaded(fitted))
    assert len(sent) < 10_000
    scores = pickle.loads(sent).model.score(dataset_of(book()), POLICY).values
    assert np.allclose(scores, fitted.predict(book()), rtol=1e-12)


def test_a_process_unpacks_a_model_once():
    sent = cloudpickle.dumps(loaded(lambda rows: rows.income, features=["income"]))
    assert pickle.loads(sent).model is pickle.loads(sent).model


def test_a_model_that_cannot_be_pickled_is_refused():
    lock = Lock()
    with pytest.raises(ModelError, match=r"cannot be sent to other machines.*score\.column"):
        cloudpickle.dumps(loaded(lambda rows: rows.income + lock.locked(), features=["income"]))


def test_a_module_that_the_other_machine_lacks_is_named_when_scoring(monkeypatch):
    rates = ModuleType("house_rates")
    with monkeypatch.context() as here:
        here.setitem(sys.modules, "house_rates", rates)
        sent = cloudpickle.dumps(loaded(lambda rows: rates.of(rows), features=["income"]))
    arrived = pickle.loads(sent)
    with pytest.raises(ModelError, match="on another machine: the model needs the module house_r"):
        arrived.model.score(dataset_of(book()), POLICY)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", _SUPPORTED)
def test_each_kind_of_regression_predicts_without_its_training_rows(kind):
    rows = book().assign(years=lambda b: 1 + b.grade / 4)
    family = {"family": statsmodels.families.Poisson()}
    settings = {"GLM": family, "GEE": family | {"groups": rows.grade}}.get(kind, {})
    given = {} if kind in ("Logit", "Probit", "OLS", "WLS") else {"exposure": rows.years}
    model = getattr(statsmodels, kind).from_formula(
        "default ~ income + region", data=rows, **settings, **given
    )
    fitted = model.fit() if kind in ("GLM", "GEE", "OLS", "WLS") else model.fit(disp=0)
    sent = cloudpickle.dumps(loaded(fitted, **({"offset": ["log(years)"]} if given else {})))
    scores = pickle.loads(sent).model.score(dataset_of(rows), POLICY).values
    assert np.allclose(scores, fitted.predict(), rtol=1e-12)
