import json
import subprocess
import sys
import time
from unittest.mock import Mock

import pytest
import yaml

from fairgate import progress
from fairgate.policy.loading import load_policy
from fairgate.registry import installed
from tests.books import ROOT, SCORED, approvals, policy, write_gate


@pytest.mark.parametrize(
    ("women", "code", "word"), [(600, 0, "PASS"), (300, 1, "FAIL"), (500, 3, "INCONCLUSIVE")]
)
def test_the_exit_code_follows_the_verdict(command, tmp_path, women, code, word):
    ran = command("check", write_gate(tmp_path, approvals({"m": (600, 1000), "f": (women, 1000)})))
    assert (ran.code, ran.out.split()[0]) == (code, word)
    assert len(list(tmp_path.glob("evidence/*/report.html"))) == 1


def test_json_output_is_the_bundles_result(command, tmp_path):
    ran = command("check", write_gate(tmp_path), "--format", "json", "--out", "out")
    assert ran.out == (tmp_path / "out/result.json").read_text()
    assert json.loads(ran.out)["checks"][0]["findings"][0]["group"] == ["female"]


def test_paths_are_relative_to_the_policy_and_data_replaces_them(command, tmp_path):
    (tmp_path / "models").mkdir()
    path = write_gate(tmp_path / "models")
    approvals({"m": (600, 1000), "f": (600, 1000)}).to_parquet(tmp_path / "other.parquet")
    assert [command("check", path, *more).code for more in ([], ["--data", "other.parquet"])] == [
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--data", "absent.csv"], "absent.csv: cannot read the data"),
        (["--model", "book.csv"], "would not judge its scores"),
        (["--out", "book.csv"], "never overwritten"),
    ],
)
def test_a_gate_that_cannot_run_exits_2_and_writes_nothing(command, tmp_path, arguments, message):
    ran = command("check", write_gate(tmp_path), *arguments)
    assert (ran.code, ran.out, message in ran.err) == (2, "", True)
    assert not (tmp_path / "evidence").exists()


def test_a_report_is_not_written_into_an_earlier_bundle(command, tmp_path):
    policy = write_gate(tmp_path)
    command("check", policy, "--out", "earlier")
    ran = command("check", policy, "--report", "junit=earlier/junit.xml")
    assert (ran.code, "inside a bundle" in ran.err) == (2, True)
    assert command("verify", "earlier").code == 0


def test_an_interrupt_is_no_verdict_and_shows_no_traceback(command, tmp_path, monkeypatch):
    monkeypatch.setattr("fairgate.inputs.assemble", Mock(side_effect=KeyboardInterrupt))
    ran = command("check", write_gate(tmp_path))
    assert (ran.code, ran.err) == (130, "fairgate: interrupted.\n")
    assert not (tmp_path / "evidence").exists()


def test_a_crash_exits_2_and_not_1(command, tmp_path, monkeypatch):
    monkeypatch.setattr("fairgate.inputs.assemble", None)
    ran = command("check", write_gate(tmp_path))
    assert (ran.code, "internal error" in ran.err, "Traceback" in ran.err) == (2, True, False)


def test_lint_reports_on_every_file(command, tmp_path):
    (tmp_path / "bad.yaml").write_text("fairgate: 1\nchecks: {}")
    ran = command("lint", "bad.yaml", write_gate(tmp_path), "absent.yaml")
    assert (ran.code, "valid, with 1 check" in ran.out) == (2, True)
    assert [line.split(":")[0] for line in ran.err.splitlines()] == ["bad.yaml", "absent.yaml"]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("lint", {"numpy", "pandas", "pyarrow", "jinja2"}),
        ("check", {"pandas", "scipy", "lightgbm"}),
    ],
)
def test_a_run_imports_only_what_it_uses(tmp_path, arguments, unwanted):
    script = "import sys; from fairgate.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, arguments, write_gate(tmp_path)]
    loaded = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()[-1].split()
    assert "fairgate.policy.loading" in loaded
    assert unwanted & set(loaded) == set()


@pytest.mark.parametrize("metric", installed().metrics)
def test_the_snippet_that_explain_gives_is_valid(command, metric):
    snippet = yaml.safe_load(command("explain", metric).out.rpartition("\n\n")[2])
    whole = policy(model="model.txt", **SCORED) | snippet
    assert load_policy(whole, installed().metrics).checks[0].metric.name == metric
    assert metric in command("explain").out


@pytest.mark.parametrize(
    ("metric", "headings", "option"),
    [
        ("worst_subgroup", ["Needs", "Adverse", "Parity"], "`of`"),
        ("adjusted_difference", ["Needs"], "`of`"),
        ("representation", ["Parity"], "`expected`"),
        ("population_stability", ["Needs"], "`column`"),
    ],
)
def test_explain_says_which_option_a_fact_depends_on(command, metric, headings, option):
    lines = command("explain", metric).out.splitlines()
    for heading in headings:
        (line,) = (each for each in lines if each.startswith(f"{heading}  "))
        assert option in line


def test_explain_suggests_a_metric(command):
    assert "Did you mean 'gini'?" in command("explain", "ginni").err


def test_only_long_work_shows_progress(capsys, monkeypatch):
    with progress.showing_progress():
        progress.step("reading")
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0.05)
    shown, deadline = "", time.monotonic() + 20
    with progress.showing_progress():
        progress.step("scoring")
        while "scoring" not in shown and time.monotonic() < deadline:
            time.sleep(0.02)
            shown += capsys.readouterr().err
    assert "fairgate: scoring" in shown


@pytest.mark.parametrize(("name", "code"), [("strict.yaml", 1), ("policy.yaml", 0)])
def test_the_credit_example_stops_one_cut_off_and_lets_the_other_through(command, name, code):
    assert command("check", ROOT / "examples/credit" / name).code == code


def test_the_training_script_makes_a_model_that_clears_the_gate(command, tmp_path):
    example = ROOT / "examples/credit"
    subprocess.run([sys.executable, example / "train.py", tmp_path], check=True)
    arguments = ["--model", "model.txt", "--data", "holdout.parquet"]
    assert command("check", example / "policy.yaml", *arguments).code == 0
