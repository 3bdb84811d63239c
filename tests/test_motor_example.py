import runpy
from types import SimpleNamespace
from unittest.mock import patch

import pandas as pd
import pytest

import fairgate
from tests.books import ROOT

MOTOR = ROOT / "examples/motor"
STUDY = {
    ("blind", "parity"): "pass",
    ("blind", "sufficiency"): "fail",
    ("aware", "parity"): "fail",
    ("aware", "sufficiency"): "pass",
}


def test_sex_and_age_each_pass_and_their_intersection_fails():
    checks = {check.id: check for check in fairgate.check(MOTOR / "policy.yaml").checks}
    assert checks["each-attribute"].verdict == "pass"
    assert checks["intersection"].verdict == "fail"
    truth = runpy.run_path(MOTOR / "simulate.py")["TRUTH"]
    findings = [each for each in checks["intersection"].findings if not each.band]
    assert len(findings) == 3
    for found in findings:
        sex, age = found.group
        expected = truth[sex, "young" if age == "<25" else "older"] / truth["male", "older"]
        assert found.low < expected < found.high


def test_the_book_is_the_one_that_the_script_simulates():
    simulated = runpy.run_path(MOTOR / "simulate.py")["simulate"]()
    pd.testing.assert_frame_equal(simulated, pd.read_parquet(MOTOR / "book.parquet"))


@pytest.mark.slow
def test_on_french_data_only_the_blind_model_breaks_sufficiency(real_data, capsys):
    runpy.run_path(MOTOR / "fremtpl2.py")["main"](real_data / "fremtpl2.parquet")
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert {(line[0], line[1]): line[-1] for line in lines}.items() >= STUDY.items()


def test_without_a_file_the_study_asks_openml():
    frame = pd.DataFrame({"ClaimNb": [0]})
    with patch("sklearn.datasets.fetch_openml", return_value=SimpleNamespace(frame=frame)) as fetch:
        assert runpy.run_path(MOTOR / "fremtpl2.py")["read"](None) is frame
    fetch.assert_called_once_with(data_id=41214, as_frame=True)
