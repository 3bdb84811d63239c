"""Tighter terms can lift a small group's block, and `lint --against` says how to keep it."""

import re
from pathlib import Path

import pytest
import yaml

from tests.books import FOUR_FIFTHS, approvals, write_gate
from tests.repositories import commit, edit, gate_in, write_yaml

LARGE = {"a": (3500, 5000), "b": (3500, 5000)}
UNDECIDED = approvals(LARGE | {"c": (100, 160)})
BARELY_FAILING = approvals(LARGE | {"c": (12, 29)}).assign(age=lambda rows: rows.index % 12)
ATTRIBUTES = {"sex": {}, "age": {}}


@pytest.mark.parametrize(
    ("book", "check", "sections"),
    [
        (UNDECIDED, {"min": 0.85}, {}),
        (BARELY_FAILING, {}, {"statistics": {"confidence": 0.999}}),
        (BARELY_FAILING, {}, {"protected": ATTRIBUTES}),
    ],
)
def test_the_line_that_lint_gives_restores_a_lifted_block(command, book, check, sections):
    path = write_gate(Path(), book)
    commit()
    blocked = command("check", path).code
    write_gate(Path(), book, FOUR_FIFTHS | check, **sections)
    assert (blocked in (1, 3), command("check", path).code) == (True, 0)
    ran = command("lint", path, "--against=HEAD")
    assert (ran.code, "CAUTION" in ran.out) == (0, True)
    line = re.search("`(inherited: .*)`", ran.out)[1]
    write_gate(Path(), book, FOUR_FIFTHS | check | yaml.safe_load(line), **sections)
    assert command("check", path).code == blocked
    assert "CAUTION" not in command("lint", path, "--against=HEAD").out
    commit()
    write_gate(Path(), book, FOUR_FIFTHS | check, **sections)
    assert line in command("lint", path, "--against=HEAD").out


def test_an_heir_needs_no_caution_but_its_standard_does(command):
    write_yaml("firm.yaml", checks={"gate": FOUR_FIFTHS})
    path = gate_in("a", extends=["../firm.yaml"])
    commit()
    edit(path, "min: 0.8", "min: 0.85")
    assert "CAUTION" not in command("lint", ".", "--against=HEAD").out
    edit("firm.yaml", "min: 0.8", "min: 0.85")
    out = command("lint", ".", "--against=HEAD").out
    assert ("Lint its heirs" in out, "inherited: [{min: 0.8," in out) == (True, True)


def test_an_heir_cannot_drop_the_terms_that_its_standard_keeps(command):
    kept = {"min": 0.85, "inherited": [{"min": 0.8, "by": "sex", "confidence": 0.95}]}
    write_yaml("firm.yaml", checks={"gate": FOUR_FIFTHS | kept})
    own = FOUR_FIFTHS | {"min": 0.85, "inherited": []}
    path = write_gate(Path(), UNDECIDED, own, extends=["firm.yaml"])
    assert command("check", path).code == 3


def test_a_narrower_check_of_the_whole_book_needs_no_caution(command):
    path = gate_in(
        "a",
        checks={"right": {"metric": "accuracy", "min": 0.6}},
        outcome={"column": "y", "favourable": 1},
    )
    commit()
    edit(path, "min: 0.6", "min: 0.7")
    assert command("lint", path, "--against=HEAD").out.endswith("looser than at HEAD.\n")
