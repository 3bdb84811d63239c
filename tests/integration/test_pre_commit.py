"""Real pre-commit installs the committed hooks into a scratch repository."""

import shutil
import sys
from pathlib import Path

import lightgbm
import pandas as pd
import pytest
import yaml

from tests.books import ROOT
from tests.repositories import edit, git, run

PRE_COMMIT = (sys.executable, "-m", "pre_commit")


@pytest.fixture(autouse=True)
def _scratch(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.mktemp("pre-commit")))
    monkeypatch.setenv("PIP_CONSTRAINT", str(ROOT / "constraints.txt"))


def test_the_manifest_is_valid():
    run(*PRE_COMMIT, "validate-manifest", ROOT / ".pre-commit-hooks.yaml")


def train_against_the_young(path):
    ages = pd.read_parquet("holdout.parquet", columns=["age"])
    rows = lightgbm.Dataset(ages, ages["age"] < 30)
    lightgbm.train({"objective": "binary", "verbose": -1}, rows, 30).save_model(path)


@pytest.mark.slow
def test_a_failing_model_cannot_be_committed_and_a_passing_one_can():
    example = ROOT / "examples/credit"
    for name in ("policy.yaml", "holdout.parquet", "model.txt"):
        shutil.copy(example / name, name)
    hooks = [{"id": "fairgate-lint"}, {"id": "fairgate-check", "verbose": True}]
    source = {"repo": str(ROOT), "rev": git("rev-parse", "HEAD", cwd=ROOT).strip(), "hooks": hooks}
    Path(".pre-commit-config.yaml").write_text(yaml.safe_dump({"repos": [source]}))
    git("init")
    run(*PRE_COMMIT, "install")

    def try_to_commit(code):
        git("add", "--all")
        printed = git("commit", "--message=Change", code=code)
        assert git("diff") + git("ls-files", "--others") == ""
        git("reset", "--hard")
        return printed

    assert "PASS  card-limits" in try_to_commit(0)
    train_against_the_young("model.txt")
    assert "FAIL  card-limits" in try_to_commit(1)
    edit("policy.yaml", "metric: auc", "metric: acu")
    assert "hook id: fairgate-lint" in try_to_commit(1)
    Path("notes.txt").write_text("Unrelated.")
    assert "not run" in try_to_commit(0)
    assert "PASS  card-limits" in run(*PRE_COMMIT, "run", "--all-files")
