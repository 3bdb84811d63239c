import json
import shutil
from pathlib import Path

import pytest

from tests.books import FOUR_FIFTHS, policy
from tests.repositories import book, commit, edit, gate_in, git, write_yaml

STANDARD = {"checks": {"gate": FOUR_FIFTHS}}


@pytest.mark.parametrize(
    ("verdicts", "code"),
    [
        (["pass", "pass"], 0),
        (["inconclusive", "pass"], 3),
        (["fail", "inconclusive"], 1),
        (["inconclusive", "fail", "pass"], 1),
        ([None, "fail"], 2),
        (["inconclusive", None], 2),
    ],
)
def test_every_policy_runs_and_the_worst_exit_code_wins(command, verdicts, code):
    paths = [gate_in(str(i), each) if each else "absent.yaml" for i, each in enumerate(verdicts)]
    assert command("check", *paths, "--out", "out").code == code
    results = [json.loads(each.read_text()) for each in Path("out").glob("*/result.json")]
    assert sorted(each["verdict"] for each in results) == sorted(filter(None, verdicts))


def test_a_folder_gives_its_policies_and_nothing_else(command):
    command("check", gate_in("a"))
    gate_in("ignored", "fail")
    Path(".gitignore").write_text("ignored/")
    Path(".gitlab-ci.yml").write_text("fairgate:\n  script: [fairgate check .]")
    write_yaml("standard.yaml", **STANDARD)
    write_yaml("attributes.yaml", protected={"sex": {}})
    write_yaml("base.yaml", **policy(protected=None, extends="attributes.yaml"))
    write_yaml("b/any name.YML", extends="../base.yaml", data="../a/book.csv")
    commit()
    ran = command("check", ".", "a/policy.yaml")
    assert (ran.code, ran.out.count("PASS")) == (0, 2)
    assert ran.err.count("only there to be extended") == 3
    ran = command("lint", ".")
    assert (ran.code, ran.out.count("valid")) == (0, 4)


@pytest.mark.parametrize(
    ("old", "new"),
    [("fairgate: 1", "fairgat: 1"), ("checks:", "checks: ["), ("data: book.csv\n", "")],
)
def test_a_mistake_does_not_hide_a_policy(command, old, new):
    gate_in("a")
    edit(gate_in("b"), old, new)
    git("init")
    ran = command("check", ".")
    assert (ran.code, "b/policy.yaml: could not run" in ran.err) == (2, True)


def test_a_policy_saved_as_utf_16_is_found(command):
    gate_in("a")
    path = gate_in("b", "fail")
    path.write_text(path.read_text(), encoding="utf-16")
    git("init")
    assert command("check", ".").code == 1


@pytest.mark.parametrize("name", ["check", "lint", "check-changed"])
def test_finding_no_policy_is_not_a_pass(command, name):
    git("init")
    ran = command(name, ".")
    assert (ran.code, "there is no policy" in ran.err) == (2, True)


def test_a_folder_outside_git_is_refused(command):
    gate_in("a")
    assert "Name the files" in command("check", "a").err


@pytest.fixture
def failing(command):
    """A committed policy that fails, so that exit 0 means that it did not run."""
    write_yaml("standards/firm.yaml", data={"contract": "contract.yaml"}, **STANDARD)
    Path("standards/contract.yaml").write_text("columns: {sex: {nullable: false}}")
    gate_in("a", "fail", extends="../standards/firm.yaml")
    Path("notes.txt").touch()
    Path(".pre-commit-config.yaml").touch()
    commit()


@pytest.mark.usefixtures("failing")
class TestCheckChanged:
    def test_an_unrelated_change_runs_nothing_and_says_so(self, command):
        ran = command("check-changed", "notes.txt")
        assert (ran.code, ran.out, "a/policy.yaml: not run" in ran.err) == (0, "", True)

    @pytest.mark.parametrize(
        "file",
        [
            "a/policy.yaml",
            "a/book.csv",
            "standards/firm.yaml",
            "standards/contract.yaml",
            ".pre-commit-config.yaml",
        ],
    )
    def test_any_file_that_it_draws_on_reruns_it_and_nothing_is_written(self, command, file):
        assert command("check-changed", file).code == 1
        assert git("status", "--porcelain", "--ignored") == ""

    def test_a_staged_file_counts_though_it_is_not_named(self, command):
        book("inconclusive").to_csv("a/book.csv")
        git("add", "a")
        assert command("check-changed").code == 3

    @pytest.mark.parametrize("file", ["a/book.csv", "standards/contract.yaml"])
    def test_deleting_an_input_blocks(self, command, file):
        git("rm", file)
        assert command("check-changed").code == 2

    def test_data_that_git_does_not_track_always_rerun(self, command):
        git("rm", "--cached", "a/book.csv")
        Path(".gitignore").write_text("*.csv")
        commit()
        assert command("check-changed", "notes.txt").code == 1

    def test_a_change_behind_a_link_reruns(self, command):
        shutil.move("a/book.csv", "real.csv")
        Path("a/book.csv").symlink_to("../real.csv")
        commit()
        assert [command("check-changed", file).code for file in ("notes.txt", "real.csv")] == [0, 1]
