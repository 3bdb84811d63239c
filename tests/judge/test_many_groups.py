"""Pairs are read in blocks and measurements are shared, and neither changes a finding."""

import numpy as np
import pytest

from fairgate.judge import contrasts
from fairgate.metrics import matches, sufficiency
from fairgate.metrics.claims import Claims
from fairgate.report.curves import MOST_PANELS
from fairgate.report.html import render_html
from tests.books import FOUR_FIFTHS, SCORED, approvals, gate, scored_book

SUFFICIENCY = {"metric": "sufficiency_ratio", "within": 0.6}


def districts(count, rows):
    """The first is scored as twice the risk that it is."""
    book = scored_book(rows=rows)
    district = np.random.default_rng(1).integers(count, size=rows)
    score = np.where(district == 0, np.minimum(2.5 * book.score, 0.99), book.score)
    return book.assign(sex=district, score=score)


def run(book, check):
    return gate(book, check, **SCORED, protected={"sex": {"kind": "label"}})


@pytest.mark.parametrize("check", [FOUR_FIFTHS, SUFFICIENCY])
def test_the_size_of_a_block_changes_nothing(check, monkeypatch):
    book = districts(12, 30_000)
    whole = run(book, check).to_frame()
    monkeypatch.setattr(contrasts, "_PAIRS_AT_ONCE", 25)
    monkeypatch.setattr(matches, "_SHARES_AT_ONCE", 1)
    monkeypatch.setattr(sufficiency, "_MOST_PAIRS_KEPT", 1)
    pieces, figures = run(book, check).to_frame(), ["value", "low", "high"]
    assert {"pass", "fail"} <= set(whole.verdict)
    assert pieces.drop(columns=figures).equals(whole.drop(columns=figures))
    np.testing.assert_allclose(pieces[figures], whole[figures], rtol=1e-12)


def test_matched_totals_are_those_of_each_pair_alone_in_whatever_order_they_are_asked_for():
    random = np.random.default_rng(0)
    base = random.random((7, 5)) * (random.random((7, 5)) < 0.8)
    terms, everyone = random.random((9, 7, 5)), np.arange(7)
    table = matches.Matches(terms, base)
    for group, reference in [
        (3, 5),
        (everyone, 1),
        ([[6], [0]], everyone),
        (everyone[:, None], everyone),
    ]:
        sides = np.broadcast_arrays(group, reference)
        found = table.between(np.array(group), np.array(reference))
        for total, (one, other) in zip(found, (sides, sides[::-1]), strict=True):
            share = base[other] / np.maximum(base[one] + base[other], 1e-300)
            np.testing.assert_allclose(total, Claims.total(terms[:, one], share))


def test_checks_that_share_a_measurement_are_judged_as_each_is_alone():
    book = approvals({"a": (3500, 5000), "b": (3000, 5000), "c": (100, 160), "d": (30, 35)})
    checks = {f"at-{limit}": FOUR_FIFTHS | {"min": limit} for limit in (0.5, 0.8, 0.95)}
    together = gate(book, checks=checks).checks
    assert together == [gate(book, checks={name: each}).checks[0] for name, each in checks.items()]
    assert len({each.verdict for each in together}) == 3


def test_a_long_table_shows_the_worst_and_folds_the_rest():
    groups = {f"g{at:03}": (700, 1000) for at in range(60)}
    groups |= {f"tiny{at}": (7, 12) for at in range(25)} | {"x": (690, 1000), "z": (300, 1000)}
    page = render_html(gate(approvals(groups), FOUR_FIFTHS | {"warn": {"min": 0.99}}))
    shown, folded = page[page.index('id="findings"') :].split("<summary>66 more: ")
    assert shown.index("<td>z\n") < shown.index("<td>x\n") < shown.index("<td>tiny")
    assert folded.startswith("7 unassessed, 59 pass")
    assert folded.count('<div class="plot') == 66


def test_only_the_worst_curves_are_drawn():
    page = render_html(run(districts(MOST_PANELS + 10, 30_000), SUFFICIENCY))
    assert page.count("<figure") == MOST_PANELS
    assert f"At most {MOST_PANELS} are drawn" in page
