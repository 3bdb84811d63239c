import io
import sys

import pandas as pd
import pytest
import yaml

from tests.books import approvals, scored_book
from tests.invariance import in_parts


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def init(command, tmp_path, monkeypatch):
    def init(book, answers=None, *arguments):
        book.to_csv(tmp_path / "book.csv", index=False)
        monkeypatch.setattr(sys, "stdin", Terminal(answers) if answers else io.StringIO("worse\n"))
        ran = command("init", "book.csv", *arguments)
        assert ran.code == 0, ran.err
        return yaml.safe_load((tmp_path / (arguments or ["policy.yaml"])[-1]).read_text())

    return init


def test_what_cannot_be_known_is_left_blank_for_lint_to_point_at(init, command):
    draft = init(scored_book().assign(VehAge=lambda b: b.age))
    assert draft["score"] == {"column": "score", "higher_is": None}
    assert draft["outcome"] == {"column": "default", "favourable": None}
    assert draft["protected"] == {"sex": {}, "age": {"bands": [25, 60]}}
    blanks = [line.split("'")[1] for line in command("lint", "policy.yaml").err.splitlines()]
    assert blanks == ["higher_is", "favourable_if", "favourable"]


def test_answers_on_a_terminal_make_a_policy_that_runs(init, command, tmp_path):
    (tmp_path / "gates").mkdir()
    book = approvals().replace({1: "Yes", 0: "no"})
    init(book, "maybe\nyes\n", "--out", "gates/policy.yaml")
    ran = command("check", "gates/policy.yaml")
    assert (ran.code, "female against male" in ran.out) == (1, True)


def test_enter_gives_no_default(init):
    assert init(approvals(), "\n")["decision"]["favourable"] is None


def test_a_pricing_file_gets_pricing_checks(init, command):
    book = scored_book().rename(
        columns={"score": "premium", "weight": "exposure", "default": "claims"}
    )
    draft = init(book, "worse\nrate\n")
    assert ("decision" in draft, draft["outcome"]) == (False, {"column": "claims"})
    assert command("lint", "policy.yaml").code == 0


def test_names_stay_text_and_rare_labels_unnamed(init, tmp_path):
    name = 'sex: "x"\nchecks: \x1b#'
    book = pd.concat([approvals({"a\nb: c": (5, 20), "male": (5, 20), "secret": (1, 2)})])
    assert list(init(book.rename(columns={"sex": name}))["protected"]) == [name]
    assert "secret" not in (tmp_path / "policy.yaml").read_text()


def test_a_large_sorted_file_is_drafted_from_rows_of_every_part(init):
    book = scored_book().sort_values(["sex", "default"])
    whole = init(book, None, "--out", "whole.yaml")
    with in_parts(len(book) // 8):
        assert init(book) == whole


def test_a_policy_is_never_written_over(init, command):
    init(approvals())
    ran = command("init", "book.csv")
    assert (ran.code, "exists already" in ran.err) == (2, True)
