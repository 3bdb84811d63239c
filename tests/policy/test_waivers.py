from datetime import UTC, date, datetime, timedelta

import pandas as pd
import pytest

import fairgate
from fairgate.report.html import render_html
from tests.books import FOUR_FIFTHS, approvals, finding, policy, write_gate

DAY = date(2027, 1, 31)
WAIVER = {
    "check": "gate",
    "by": "sex",
    "group": "Female",
    "min": 0.45,
    "reason": "A new scorecard is in validation",
    "approved_by": "CRO",
    "expires": "2027-06-30",
}


def waived(data=None, check=FOUR_FIFTHS, *, as_of=DAY, sections=None, **changes):
    waiver = {key: value for key, value in (WAIVER | changes).items() if value is not None}
    whole = policy(check, waivers=[waiver], **sections or {})
    return fairgate.check(whole, data=approvals() if data is None else data, as_of=as_of)


@pytest.mark.parametrize(
    ("changes", "verdict", "status", "words"),
    [
        ({}, "waived", "applied", "Waived by CRO until 2027-06-30"),
        ({"by": None, "group": None}, "waived", "applied", "Waived by CRO"),
        ({"min": 0.5}, "waived", "applied", "while it is at least 0.5"),
        ({"as_of": date(2027, 6, 30)}, "waived", "applied", "Waived by CRO"),
        ({"as_of": date(2027, 7, 1)}, "fail", "expired", "waiver expired on 2027-06-30"),
        ({"min": 0.51}, "fail", "exceeded", "does not meet its waiver (at least 0.51)"),
        ({"min": None, "max": 9}, "fail", "exceeded", "does not meet its waiver (0.8 to 9)"),
        ({"group": "male"}, "fail", "unused", "below the minimum of 0.8."),
    ],
)
def test_a_waiver_holds_only_within_its_terms(changes, verdict, status, words):
    result = waived(**changes)
    assert (result.verdict, result.waivers[0].status) == (verdict, status)
    assert result.passed == (verdict == "waived")
    assert words in finding(result, "female").reason


def test_waivers_are_judged_today_by_default(command, tmp_path):
    today = datetime.now(UTC).date()
    for days, code in ((2, 0), (-1, 1)):
        path = write_gate(tmp_path, waivers=[WAIVER | {"expires": today + timedelta(days)}])
        assert command("check", path).code == code
    assert "note: this waiver expired" in command("lint", path).err


def test_another_groups_breach_still_blocks():
    result = waived(approvals({"male": (300, 500), "female": (150, 500), "other": (150, 500)}))
    assert (result.verdict, finding(result, "female").verdict) == ("fail", "waived")


def test_a_waiver_covers_one_grouping_in_whatever_order_it_is_written():
    book = pd.concat([approvals().assign(region=name) for name in ("east", "west")])
    result = waived(
        book,
        FOUR_FIFTHS | {"pairs": True},
        sections={"protected": {"sex": {}, "region": {}}},
        by=["region", "sex"],
        group=["east", "female"],
    )
    found = [each.group for each in result.checks[0].findings if each.verdict == "waived"]
    assert (found, result.verdict) == ([["female", "east"]], "fail")


def test_a_waiver_does_not_hide_groups_too_small_to_assess():
    small = {f"small {n}": (12, 20) for n in range(10)}
    result = waived(approvals({"male": (600, 1000), "female": (300, 1000)} | small))
    assert (finding(result, "female").verdict, result.verdict) == ("waived", "inconclusive")


def test_an_undefined_value_is_never_waived():
    result = waived(approvals({"female": (250, 500)}), by=None, group=None, min=0)
    assert result.verdict == "inconclusive"


def test_a_waiver_on_a_search_must_hold_for_every_subgroup():
    book = approvals({"male": (2400, 4000), "female": (1200, 4000), "other": (1300, 4000)})
    search = {"metric": "worst_subgroup", "of": "disparate_impact_ratio", "min": 0.8}
    with pytest.raises(fairgate.PolicyError, match="would hide the next worst"):
        waived(book, search)
    wide = waived(book, search, by=None, group=None, min=0.3)
    (worst,) = wide.checks[0].findings
    narrow = waived(book, search, by=None, group=None, min=(worst.low + worst.value) / 2)
    assert (wide.verdict, narrow.verdict) == ("waived", "fail")


def test_each_part_of_a_metric_must_meet_the_waiver():
    good = approvals({"male": (500, 1000), "female": (200, 1000)}).assign(default=0)
    bad = approvals({"male": (300, 1000), "female": (500, 1000)}).assign(default=1)
    sections = {
        "outcome": {"column": "default", "favourable": 0},
        "protected": {"sex": {"reference": "male"}},
    }
    run = (pd.concat([good, bad]), {"metric": "equalized_odds_difference", "within": 0.1})
    assert waived(*run, sections=sections, min=-0.35).verdict == "fail"
    assert waived(*run, sections=sections, min=None, within=0.35).verdict == "waived"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"check": FOUR_FIFTHS | {"waivable": False}}, "has `waivable: false`"),
        ({"sections": {"waiver_rules": {"approvers": "CEO"}}}, "'CRO' may not approve"),
        ({"sections": {"waiver_rules": {"max_months": 4}}}, "may last 4 months"),
        ({"sections": {"checks": {"gates": FOUR_FIFTHS}}}, "Did you mean 'gates'?"),
        ({"expires": "2028-02-01"}, "may last 12 months"),
        ({"approved_on": "2026-06-29"}, "may last 12 months"),
        ({"approved_on": "2027-02-01"}, "after 2027-01-31"),
        ({"expires": "30/06/2027"}, "is not a date"),
        ({"expires": None}, "'expires' is missing"),
        ({"approved_by": None}, "'approved_by' is missing"),
        ({"reason": ""}, "'reason' is blank"),
        ({"min": None}, "no tolerance of its own"),
        ({"min": 70}, "equal treatment gives"),
        ({"by": "age"}, "no grouping by age"),
        ({"by": None}, "one label for each attribute"),
        ({"grup": "male"}, "Did you mean 'group'?"),
    ],
)
def test_a_mistake_in_a_waiver(changes, message):
    with pytest.raises(fairgate.PolicyError) as refusal:
        waived(**changes)
    (found,) = str(refusal.value).splitlines()
    assert message in found


def test_the_waiver_the_owner_and_the_date_are_shown():
    result = waived(sections={"owner": "Head of Cards"}, as_of=date(2026, 12, 1))
    for words in ("Head of Cards", "2027-06-30", "as of 2026-12-01"):
        assert words in " ".join(str(result).split())
        assert words in render_html(result)
    assert WAIVER["reason"] in render_html(result)


def test_a_waiver_does_not_clear_a_cut_off_that_approves_everybody():
    book = approvals({"male": (500, 500), "female": (500, 500)})
    assert waived(book).verdict == "inconclusive"
