import gc
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import fairgate
from tests.books import finding
from tests.registry.registries import book, booster, write_policy

pytestmark = pytest.mark.slow

# A model of the column `fail` approves women half as often as men.
HALF = pytest.approx(0.5, rel=1e-12)


def ratio(uri, **options):
    return finding(fairgate.check("policy.yaml", model=uri, **options), "female").value


def test_every_uri_of_a_logged_model_gives_one_digest(registry):
    import mlflow

    with mlflow.start_run(experiment_id=registry.training) as run:
        logged = mlflow.lightgbm.log_model(
            booster("fail"), name="model", pip_requirements=[], registered_model_name=registry.name
        )
    version = f"models:/{registry.name}/1"
    registry.bypass(version)
    moving = [f"models:/{registry.name}@champion", f"models:/{registry.name}/latest"]
    fixed = [version, logged.model_uri, f"runs:/{run.info.run_id}/model"]
    models = [fairgate.check("policy.yaml", model=uri).model for uri in moving + fixed]
    assert [model.file for model in models] == [version, version, *fixed]
    (folder,) = registry.artefacts.glob(f"*/models/{logged.model_id}/artifacts")
    script = "find * -type f | LC_ALL=C sort | xargs sha256sum | sha256sum"
    expected = subprocess.check_output(script, shell=True, cwd=folder, text=True)[:64]
    assert {model.sha256 for model in models} == {expected}


def test_a_uri_works_in_a_policy_in_an_option_and_in_a_replay(registry, command):
    good, bad = registry.add(), registry.add("fail")
    Path("models").mkdir()
    policy = write_policy(Path("models"), model=bad)
    assert command("check", policy, "--out", "out").code == 1
    assert yaml.safe_load(Path("out/policy.yaml").read_text())["model"]["path"] == bad
    assert command("check", policy, "--model", good).code == 0
    Path("child.yaml").write_text(f"fairgate: 1\nextends: {policy}\n")
    assert command("check", "child.yaml").code == 1
    replay = ("verify", "out", "--replay", "--data", "book.csv", "--model")
    assert "every finding agrees" in command(*replay, bad).out
    assert "is not the model that the bundle records" in command(*replay, good).out


def test_a_plain_file_of_a_run_is_a_model(registry):
    booster("fail").save_model("model.txt")
    run = registry.client.create_run(registry.training).info.run_id
    registry.client.log_artifact(run, "model.txt")
    assert ratio(f"runs:/{run}/model.txt") == HALF


@pytest.mark.parametrize("uri", ["models:/absent/1", "models:/absent@champion", "runs:/0a/model"])
def test_a_model_that_is_not_there_is_explained(registry, command, uri):
    ran = command("check", "policy.yaml", "--model", uri)
    assert ran.code == 2
    assert ran.err.splitlines()[-1].startswith(f"{uri}: cannot")


def test_downloads_are_removed(registry, monkeypatch, tmp_path):
    uri = registry.add("fail")
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    ratio(uri)
    gc.collect()
    assert list((tmp_path / "scratch").iterdir()) == []


def trained(kind):
    import catboost
    import lightgbm
    import skl2onnx
    import statsmodels.formula.api as formulas
    import xgboost
    from sklearn.linear_model import LogisticRegression

    inputs, labels = book()[["fail"]], book()["fail"].astype(int)
    if kind == "statsmodels":
        return formulas.ols("risk ~ fail", inputs.assign(risk=0.1 + 0.8 * labels)).fit()
    if kind == "onnx":
        return skl2onnx.to_onnx(trained("sklearn"), inputs.astype("float32")[:1])
    estimators = {
        "sklearn": LogisticRegression,
        "lightgbm": lambda: lightgbm.LGBMClassifier(verbose=-1),
        "xgboost": xgboost.XGBClassifier,
        "catboost": lambda: catboost.CatBoostClassifier(20, verbose=0, allow_writing_files=False),
    }
    return estimators[kind]().fit(inputs, labels)


@pytest.mark.parametrize(
    ("flavour", "options", "needs_trust"),
    [
        ("sklearn", {}, False),
        ("sklearn", {"serialization_format": "cloudpickle"}, True),
        ("sklearn", {"code_paths": [__file__]}, True),
        ("lightgbm", {}, True),
        ("xgboost", {}, False),
        ("catboost", {}, False),
        ("onnx", {}, False),
        ("statsmodels", {}, True),
    ],
)
def test_a_flavour_is_scored_by_its_own_loader(registry, flavour, options, needs_trust):
    uri = registry.register(registry.saved(flavour, trained(flavour), **options))
    if needs_trust:
        with pytest.raises(fairgate.ModelError, match="--trust-model"):
            ratio(uri)
    result = fairgate.check("policy.yaml", model=uri, trust_model=needs_trust)
    assert (result.model.format, finding(result, "female").value) == (flavour, HALF)


def pyfunc(registry, function):
    from mlflow.models import infer_signature

    signature = infer_signature(book()[["fail", "default"]].astype({"fail": "f4", "default": "i4"}))
    return registry.saved("pyfunc", python_model=function, signature=signature)


def test_a_pyfunc_runs_only_if_trusted(registry):
    uri = registry.register(pyfunc(registry, lambda rows: 0.1 + 0.8 * rows["fail"]))
    ran = registry.promote(uri)
    assert (ran.code, "--trust-model" in ran.err) == (2, True)
    assert registry.promote(uri, "--trust-model").code == 1


@pytest.mark.parametrize(
    "function",
    [
        lambda rows: rows["fail"].astype(int),
        lambda rows: rows["fail"] + 1.0,
        lambda rows: rows["fail"] > 0,
        lambda rows: np.where(rows["fail"], "0.9", "0.1"),
    ],
)
def test_labels_from_a_pyfunc_are_refused(registry, function):
    with pytest.raises(fairgate.ModelError, match="labels, not scores"):
        ratio(registry.register(pyfunc(registry, function)), trust_model=True)


def test_labels_from_a_live_pyfunc_are_refused(registry):
    import mlflow

    classifier = trained("sklearn").fit(book()[["fail"]], book()["fail"] + 1)
    write_policy(Path(), model={"features": ["fail"]})
    with pytest.raises(fairgate.ModelError, match="labels, not scores"):
        ratio(mlflow.pyfunc.load_model(registry.saved("sklearn", classifier)))


@pytest.mark.parametrize(("as_type", "output"), [(pd.DataFrame, "bad"), (np.array, 1)])
def test_the_policy_names_one_of_several_outputs(registry, as_type, output):
    def both(rows):
        risk = 0.1 + 0.8 * rows["fail"]
        return as_type(pd.DataFrame({"good": 1 - risk, "bad": risk}))

    uri = registry.register(pyfunc(registry, both))
    with pytest.raises(fairgate.ModelError, match="gives 2 values a row"):
        ratio(uri, trust_model=True)
    write_policy(Path(), model={"output": output})
    assert ratio(uri, trust_model=True) == HALF


def test_what_would_be_served_is_what_is_gated(registry):
    folder = pyfunc(registry, lambda rows: 0.1 + 0.8 * rows["fail"])
    booster("pass").save_model(folder / "model.lgb")
    described = yaml.safe_load((folder / "MLmodel").read_text())
    described["flavors"]["lightgbm"] = {"data": "model.lgb"}
    (folder / "MLmodel").write_text(yaml.safe_dump(described))
    assert ratio(registry.register(folder), trust_model=True) == HALF


@pytest.mark.parametrize(("outside", "count"), [(False, 1), (True, 2)])
def test_a_model_file_must_be_the_one_file_within_the_digest(registry, tmp_path, outside, count):
    folder = registry.saved("lightgbm", booster("fail"))
    other = (tmp_path if outside else folder) / "other.lgb"
    booster("pass").save_model(other)
    text = (folder / "MLmodel").read_text()
    named = str(other) if outside else other.name
    (folder / "MLmodel").write_text(text.replace("model.lgb", named, count))
    with pytest.raises(fairgate.ModelError, match="must name one file"):
        ratio(registry.register(folder))


def test_a_signature_that_changes_how_a_flavour_predicts_is_refused(registry):
    from mlflow.models import infer_signature

    signature = infer_signature(book()[["fail"]], params={"num_iteration": 1})
    uri = registry.register(registry.saved("lightgbm", booster("fail"), signature=signature))
    with pytest.raises(fairgate.ModelError, match="its signature has `params`"):
        ratio(uri)
