"""Runs what the docs show.

- A `yaml` block that begins `fairgate: 1` must pass lint.
- In a `console` block, each `$` command runs, and must print every line shown under it. `...`
  stands for any text.
- A `python` block runs.

A page's blocks run in order, in a folder that holds a copy of `examples/`.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.books import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("COLUMNS", "100")
    return tmp_path


def test_policies_pass_lint(folder, command):
    policies = [
        text for page in PAGES for text in blocks(page, "yaml") if text.startswith("fairgate: 1")
    ]
    assert policies
    for text in policies:
        (folder / "policy.yaml").write_text(text)
        assert command("lint", "policy.yaml").err == "", text


@pages_with("console")
def test_commands_print_what_is_shown(page, folder):
    for step in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        line, *shown = step.replace("\\\n", "").splitlines()
        ran = subprocess.run(["bash", "-c", line], capture_output=True, text=True, check=False)
        printed = ran.stdout + ran.stderr
        assert shown or ran.returncode == 0, printed
        for expected in shown:
            assert re.search(".*".join(map(re.escape, expected.split("..."))), printed), printed


@pages_with("python")
def test_python_runs(page, folder):
    script = "\n".join(blocks(page, "python"))
    ran = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=False
    )
    assert ran.returncode == 0, ran.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
