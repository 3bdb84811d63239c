import lightgbm
import numpy as np
import onnxruntime
import pytest
from onnxmltools import convert_lightgbm
from onnxmltools.convert.common.data_types import FloatTensorType
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.svm import LinearSVC

from fairgate import ModelError
from tests.models.scoring import NUMBERS, accounts, assert_scores, disguised, scored

TEXTS = ["marriage", "education"]
STATUS = {"column": "status", "favourable": "good"}


def numbers():
    return accounts()[NUMBERS].to_numpy(np.float32)


def session(graph):
    return onnxruntime.InferenceSession(graph.SerializeToString())


@pytest.mark.parametrize(
    ("encoder", "zipmap"),
    [
        (OneHotEncoder(handle_unknown="ignore"), True),
        (OrdinalEncoder(), False),
        (
            make_pipeline(SimpleImputer(strategy="constant", missing_values=""), OneHotEncoder()),
            True,
        ),
    ],
)
def test_scores_are_the_runtimes_own_however_the_data_come(encoder, zipmap, tmp_path):
    inputs = accounts()[[*TEXTS, "pay_0", *NUMBERS]].astype(dict.fromkeys(NUMBERS, np.float32))
    inputs = inputs.astype(dict.fromkeys(TEXTS, object)).rename(
        columns=lambda n: n.replace(" ", "_")
    )
    columns = make_column_transformer(
        (encoder, TEXTS), (OneHotEncoder(), ["pay_0"]), (StandardScaler(), [*inputs.columns[3:]])
    )
    model = make_pipeline(columns, LogisticRegression()).fit(inputs, accounts().status)
    graph = to_onnx(model, inputs[:1], options={"zipmap": zipmap})
    (path := tmp_path / "model.onnx").write_bytes(graph.SerializeToString())
    _, chances = session(graph).run(None, {name: inputs[[name]].to_numpy() for name in inputs})
    expected = [row["bad"] for row in chances] if zipmap else chances[:, 0]
    record = assert_scores(path, expected, disguised(tmp_path), outcome=STATUS)
    assert record.scoring["probability_of"] == ["bad"]
    assert "categories_not_checked" not in record.scoring
    with pytest.raises(ModelError, match=r"never saw.*'education'"):
        scored(path, accounts().assign(education="none"), outcome=STATUS)


def test_one_wide_input_needs_features_live_or_saved():
    graph = to_onnx(LinearRegression().fit(numbers(), accounts().default), numbers()[:1])
    with pytest.raises(ModelError, match="does not name its 3 inputs"):
        scored(graph)
    expected = session(graph).run(None, {"X": numbers()})[0].ravel()
    for live in (graph, session(graph)):
        assert_scores(live, expected, features=NUMBERS)
    assert_scores(graph, np.exp(expected.astype(float)), features=NUMBERS, link="log")


def test_margins_and_labels_are_not_taken_for_probabilities():
    model = LinearSVC().fit(numbers(), accounts().default)
    graph = to_onnx(model, numbers()[:1])
    with pytest.raises(ModelError, match="no probability"):
        scored(graph, features=NUMBERS)
    del graph.graph.output[1]
    with pytest.raises(ModelError, match="only labels"):
        scored(graph, features=NUMBERS)


def test_fractions_are_not_rounded_into_a_whole_number_input():
    inputs = numbers().astype(np.int64)
    graph = to_onnx(LinearRegression().fit(inputs, accounts().default), inputs[:1])
    with pytest.raises(ModelError, match="whole numbers for 'pay_amt1'"):
        scored(graph, accounts().assign(pay_amt1=0.5), features=NUMBERS)


def test_a_damaged_file_is_refused(tmp_path):
    graph = to_onnx(LinearRegression().fit(numbers(), accounts().default), numbers()[:1])
    (path := tmp_path / "model.onnx").write_bytes(graph.SerializeToString()[:-30])
    with pytest.raises(ModelError, match="cannot be loaded"):
        scored(path, features=NUMBERS)


def test_a_converted_boosters_categories_are_not_taken_for_their_codes():
    inputs = accounts()[["pay_amt1", "pay_0"]].astype({"pay_0": "category"})
    booster = lightgbm.train({"verbose": -1}, lightgbm.Dataset(inputs, accounts().default), 3)
    graph = convert_lightgbm(booster, initial_types=[("X", FloatTensorType([None, 2]))])
    with pytest.raises(ModelError, match="without the categories of 'pay_0'"):
        scored(graph, features=list(inputs))
    coded = inputs.assign(pay_0=inputs.pay_0.cat.codes).to_numpy(np.float32)
    expected = session(graph).run(None, {"X": coded})[0].ravel()
    assert expected == pytest.approx(booster.predict(inputs), abs=1e-6)
    levels = {"pay_0": inputs.pay_0.cat.categories.tolist()}
    assert_scores(graph, expected, features=list(inputs), levels=levels)
