import json
import pickle
import sys
from hashlib import sha256

import pytest

from fairgate import ModelError
from tests.books import write_gate
from tests.models.scoring import accounts, assert_scores, disguised, scored

TARIFF = """
from loadings import LOADING

def premium(rows):
    print("pricing")
    return LOADING * rows.age + 50 * (rows.education == "university")
"""
FEATURES = ["age", "education"]


def premium(loading=2):
    return loading * accounts().age + 50 * (accounts().education == "university")


def write_tariff(folder, loading=2):
    folder.mkdir(exist_ok=True)
    (folder / "loadings.py").write_text(f"LOADING = {loading}")
    (folder / "pricing.py").write_text(TARIFF)
    return folder / "pricing:premium"


def priced(model, expected=None, data=None, **options):
    expected = premium() if expected is None else expected
    return assert_scores(model, expected, data, outcome=None, features=FEATURES, **options)


def test_a_function_in_a_policy_runs_only_with_trust(command, tmp_path):
    write_tariff(tmp_path)
    path = write_gate(
        tmp_path,
        accounts().assign(expected=premium()),
        {"metric": "mean_score_difference", "within": 50},
        model={"path": "pricing:premium", "features": FEATURES},
        score={"column": "expected", "higher_is": "worse"},
        decision=None,
    )
    refused = command("check", path)
    assert (refused.code, "--trust-model" in refused.err) == (2, True)
    ran = command("check", path, "--trust-model", "--format", "json")
    assert ran.code == 0, ran.err
    assert json.loads(ran.out)["model"]["sha256"] == sha256(TARIFF.encode()).hexdigest()


def test_two_folders_modules_of_one_name_are_kept_apart(tmp_path):
    for loading in (2, 3):
        priced(write_tariff(tmp_path / str(loading), loading), premium(loading), trust=True)
    assert not {"pricing", "loadings"} & sys.modules.keys()


def test_a_function_may_be_in_a_package(tmp_path):
    write_tariff(tmp_path / "motor")
    (tmp_path / "motor/pricing.py").write_text(TARIFF.replace("from ", "from ."))
    priced(tmp_path / "motor.pricing:premium", trust=True)


def test_levels_check_and_respell_a_functions_labels(tmp_path):
    levels = {"education": sorted(set(accounts().education))}
    priced(write_tariff(tmp_path), data=disguised(tmp_path), trust=True, levels=levels)


@pytest.mark.parametrize(
    "options", [{"levels": {"pay_0": [-2, -1, 0, 1, 2]}}, {"categorical": "pay_0"}]
)
def test_numeric_categories_stay_numbers(options, tmp_path):
    expected, data = 2 + (accounts().pay_0 == 2), disguised(tmp_path)
    assert_scores(lambda rows: 2 + (rows.pay_0 == 2), expected, data, features="pay_0", **options)


def test_a_result_in_another_order_is_put_back():
    priced(lambda rows: rows.sort_values("age").age * 2.0, accounts().age * 2)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda rows: rows.age[1:], "other rows"),
        (lambda rows: 100.0, "one score a row"),
        (lambda rows: rows[["age", "age"]], "one score a row"),
        (lambda rows: rows.age / 0, "NaN or infinite"),
        (lambda rows: rows.education, "raised ValueError"),
        (lambda rows: sys.exit(0), "raised SystemExit"),
    ],
)
def test_a_function_that_gives_no_score_a_row_is_refused(function, message):
    with pytest.raises(ModelError, match=message) as refusal:
        priced(function)
    assert "university" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "message"), [("prising:premium", "no module 'prising'"), ("pricing:price", "'price'")]
)
def test_a_misspelt_module_or_function_is_named(name, message, tmp_path):
    write_tariff(tmp_path)
    with pytest.raises(ModelError, match=message):
        priced(tmp_path / name, trust=True)


def test_true_and_false_in_a_text_file_are_booleans(tmp_path):
    book = accounts().assign(young=lambda b: b.age < 30)
    book.to_csv(path := tmp_path / "book.csv")
    assert_scores(
        lambda rows: 2 + ~rows.young, 2 + ~book.young, path, outcome=None, features="young"
    )


@pytest.mark.parametrize(
    "named", [None, "pickle", "sklearn", "skops", "lightgbm", "xgboost", "onnx"]
)
def test_no_format_opens_a_pickle_without_trust(named, tmp_path, monkeypatch):
    monkeypatch.setattr("joblib.load", lambda *_: pytest.fail("the pickle was opened"))
    (path := tmp_path / "model.txt").write_bytes(pickle.dumps({"model": 1}))
    with pytest.raises(ModelError):
        scored(path, **({"format": named} if named else {}))


def test_a_pickle_of_something_else_is_refused(tmp_path):
    (path := tmp_path / "model.pkl").write_bytes(pickle.dumps({"model": 1}))
    with pytest.raises(ModelError, match="holds a dict, not a model"):
        scored(path, trust=True)


@pytest.mark.parametrize(
    ("content", "file", "module", "extra"),
    [
        (b"CBM1", "model.cbm", "catboost", "catboost"),
        (b'{"learner"', "model.json", "xgboost", "xgboost"),
        (b"", "model.onnx", "onnx", "onnx"),
        (b"", "model.skops", "skops.io", "sklearn"),
        (b"cxgboost\nBooster\n.", "model.pkl", "xgboost", "xgboost"),
    ],
)
def test_a_missing_library_is_named_with_its_install_command(
    content, file, module, extra, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, f"fairgate.plugins.{module}.model", raising=False)
    (tmp_path / file).write_bytes(content)
    with pytest.raises(ModelError, match=rf'pip install "\.\[{extra}\]"'):
        scored(tmp_path / file, trust=True)
