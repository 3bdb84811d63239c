"""Installs the committed project as a user would, away from the checkout."""

import shutil
import sys

import pytest

from tests.books import ROOT
from tests.repositories import run

pytestmark = pytest.mark.slow


@pytest.fixture
def clone(tmp_path):
    run("git", "clone", "--quiet", ROOT, tmp_path / "clone")
    return tmp_path / "clone"


def test_make_demo_in_a_fresh_clone(clone):
    printed = run("make", "demo", f"PYTHON={sys.executable}", cwd=clone)
    assert printed.index("FAIL  card-limits-strict") < printed.index("PASS  card-limits")
    assert run("git", "status", "--porcelain", cwd=clone) == ""


def test_a_wheel_and_a_git_url_each_give_a_working_command(clone, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    pip, fairgate = tmp_path / "venv/bin/pip", tmp_path / "venv/bin/fairgate"
    run(pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, clone)
    work = shutil.copytree(clone / "examples/credit", tmp_path / "work")
    for source in (*tmp_path.glob("*.whl"), f"git+{clone.as_uri()}"):
        run(pip, "install", "--constraint", ROOT / "constraints.txt", source)
        assert "PASS  card-limits" in run(fairgate, "check", "policy.yaml", cwd=work)
        run(pip, "uninstall", "--yes", "fairgate")
    assert len(list(work.glob("evidence/*/report.html"))) == 2
