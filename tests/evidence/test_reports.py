import re

import pytest

from fairgate.report.html import render_html
from tests.books import FOUR_FIFTHS, approvals, gate

HOSTILE = "<script>alert(1)</script>\x1b[2J\n|=1+1"


@pytest.fixture
def hostile():
    return gate(approvals({"male": (300, 500), HOSTILE: (150, 500)}), name=HOSTILE)


def test_labels_stay_text_in_html(hostile):
    page = render_html(hostile)
    assert "&lt;script&gt;alert(1)" in page
    assert not re.search("<script|\x1b", page)


def test_labels_stay_text_in_the_terminal(hostile):
    assert r"\x1b[2J\n|=1+1" in str(hostile)
    assert "\x1b" not in str(hostile)


def test_the_report_fetches_nothing():
    assert not re.search(r"src=|https?:|@import|url\(|<link", render_html(gate(approvals())))


def test_the_plot_puts_a_breach_outside_the_limit():
    page = render_html(gate(approvals()))
    dot, limit, parity = (
        float(re.search(rf'class="{mark}" style="\w+:([\d.]+)%', page)[1])
        for mark in ("dot", "outside below", "parity")
    )
    assert (limit - dot) / (parity - dot) == pytest.approx((0.8 - 0.5) / (1 - 0.5), abs=0.001)


def test_the_terminal_shows_the_worst_first_on_one_screen():
    groups = {"best": (400, 500)} | {f"group {n}": (250 - 5 * n, 500) for n in range(40)}
    checks = {"lenient": FOUR_FIFTHS | {"min": 0.01}} | {f"c{n}": FOUR_FIFTHS for n in range(30)}
    lines = str(gate(approvals(groups), checks=checks)).splitlines()
    assert "group 39 against best" in lines[2]
    assert len(lines) <= 27
    assert max(map(len, lines)) <= 100


@pytest.fixture
def governed():
    groups = {"best": (400, 500)} | {f"group {n}": (250 - 5 * n, 500) for n in range(5)}
    check = FOUR_FIFTHS | {"maps_to": "house/1", "owner": HOSTILE}
    waiver = {"min": 0.6, "reason": HOSTILE, "approved_by": HOSTILE, "expires": "2026-01-01"}
    clause = dict.fromkeys(("citation", "asks", "measurement", "caution"), HOSTILE)
    house = {"title": HOSTILE, "version": 1, "date": "2026-01-01", "scope": HOSTILE}
    return gate(
        approvals(groups),
        checks={f"c{n}": check for n in range(30)},
        waivers=[waiver | {"check": f"c{n}"} for n in range(30)],
        declined={"ranking": HOSTILE},
        frameworks=["house", "eu-ai-act"],
        catalogues={"house": house | {"clauses": {"1": clause | {"link": 'https://a/"><script>'}}}},
    )


def test_governance_fits_on_the_same_screen(governed):
    text = str(governed)
    assert len(text.splitlines()) <= 27
    for words in ("(owner: ", "Waivers: 30 expired.", "Declined checks: ranking.", "1 breached"):
        assert words in " ".join(text.split())


def test_a_policys_own_words_stay_text(governed):
    assert not re.search("<script|\x1b", render_html(governed))
    assert "\x1b" not in str(governed)


def test_the_report_leads_with_the_verdict_and_the_actions(governed):
    page = render_html(governed)
    assert page.index("The gate blocks this model") < page.index("<h2")
    assert re.findall("<h2.*?>(.*?)</h2>", page) == [
        *("Actions", "Checks", "Findings", "Clause coverage", "Waivers"),
        *("Limitations", "Method", "Provenance"),
    ]
