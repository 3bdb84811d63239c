import pytest

from tests.books import FOUR_FIFTHS, SCORED, approvals, finding, gate, scored_book

EQUAL = {"male": (300, 500), "female": (300, 500)}


def against(reference):
    return {"protected": {"sex": {"reference": reference}}}


def test_naming_the_harmed_group_as_reference_does_not_hide_the_harm():
    result = gate(approvals(), **against("female"))
    assert (result.verdict, finding(result, "female").reference) == ("fail", ["male"])
    assert finding(result, "male").value == pytest.approx(2)


def test_one_way_gives_up_the_references_own_finding_on_the_record():
    result = gate(approvals(), FOUR_FIFTHS | {"one_way": "an access scheme"}, **against("female"))
    assert (result.verdict, result.checks[0].one_way) == ("pass", "an access scheme")


def test_a_pass_must_hold_against_every_group_that_may_be_the_best():
    groups = {"best": (6010, 10000), "noisy": (180, 300), "lower": (5100, 10000)}
    found = finding(gate(approvals(groups)), "lower")
    assert (found.reference, found.verdict) == (["best"], "inconclusive")
    assert finding(gate(approvals(groups), **against("best")), "lower").verdict == "pass"


def test_a_lucky_small_group_is_not_the_reference():
    assert gate(approvals(EQUAL | {"other": (35, 35)})).verdict == "pass"


def test_the_only_large_group_is_still_compared_with_a_small_favoured_one():
    assert gate(approvals({"female": (600, 2000), "male": (38, 40)})).verdict == "fail"


def test_many_small_favoured_groups_count_as_references():
    favoured = {f"club {number}": (57, 60) for number in range(10)}
    assert gate(approvals({"a": (600, 1000), "b": (600, 1000)} | favoured)).verdict == "fail"


def test_small_groups_can_fail_each_other():
    assert gate(approvals({"female": (5, 60), "male": (35, 40)})).verdict == "fail"


def test_a_group_of_12_with_none_approved_fails():
    assert finding(gate(approvals(EQUAL | {"other": (0, 12)})), "other").verdict == "fail"


def test_a_group_of_3_is_unnamed_with_no_figures_and_warns():
    result = gate(approvals(EQUAL | {"marker": (0, 3)}))
    rare = finding(result, "(rare)")
    assert (result.verdict, rare.verdict) == ("warn", "unassessed")
    assert (rare.rows, rare.value, rare.low, rare.high, rare.details) == (
        None,
        None,
        None,
        None,
        {},
    )
    assert "marker" not in result.model_dump_json()


def test_fifty_groups_of_4_are_pooled_and_fail():
    result = gate(approvals(EQUAL | {f"tiny {number}": (0, 4) for number in range(50)}))
    assert (result.verdict, finding(result, "(rare)").rows) == ("fail", 200)


def test_unassessed_groups_block_once_they_hold_too_much():
    book = approvals(EQUAL | {"other": (36, 60)})
    assert gate(book).verdict == "inconclusive"
    assert gate(book, statistics={"max_unassessed": 0.1}).verdict == "warn"
    assert gate(book, statistics={"when_uncertain": "use_estimate"}).verdict == "pass"


def test_a_few_rows_that_carry_much_weight_cannot_stay_unassessed():
    book = approvals({"a": (600, 1000), "b": (600, 1000), "c": (10, 20)})
    weighted = book.assign(weight=1 + 99 * (book.sex == "c"))
    assert (gate(book).verdict, gate(weighted, weight="weight").verdict) == ("warn", "inconclusive")


@pytest.mark.parametrize("rule", ["block", "use_estimate", "warn"])
@pytest.mark.parametrize("reference", [None, "male", "female"])
def test_a_lone_large_group_leaves_nothing_to_compare(rule, reference):
    book = approvals({"male": (300, 500), "female": (2, 3)})
    sections = against(reference) if reference else {}
    assert gate(book, FOUR_FIFTHS | {"when_uncertain": rule}, **sections).verdict == "inconclusive"


def test_a_reference_too_rare_to_name_is_inconclusive():
    assert gate(approvals(EQUAL | {"other": (2, 3)}), **against("other")).verdict == "inconclusive"


def test_blanks_are_a_group_and_never_the_reference():
    harmed = gate(approvals({"male": (300, 500), "female": (150, 250), None: (0, 250)}))
    assert (harmed.verdict, finding(harmed, "(not stated)").value) == ("fail", 0)
    assert gate(approvals(EQUAL | {None: (500, 500)})).verdict == "pass"


def test_excluded_blanks_are_on_the_record():
    result = gate(approvals(EQUAL | {None: (0, 250)}), protected={"sex": {"missing": "exclude"}})
    assert (result.verdict, result.data.excluded) == ("pass", {"sex": 250})
    assert "250 with no sex" in str(result)


def test_excluding_every_row_is_inconclusive():
    result = gate(approvals({None: (300, 500)}), protected={"sex": {"missing": "exclude"}})
    assert result.verdict == "inconclusive"


def test_an_intersections_reference_combines_its_attributes():
    protected = {"sex": {"reference": "male"}, "age": {"bands": [40], "reference": "40+"}}
    check = {"metric": "disparate_impact_ratio", "within": 0.5, "by": [["sex", "age"]]}
    findings = gate(scored_book(), check, protected=protected, **SCORED).checks[0].findings
    assert [each.group for each in findings] == [
        ["female", "<40"],
        ["female", "40+"],
        ["male", "<40"],
    ]
    assert {tuple(each.reference) for each in findings} == {("male", "40+")}


def test_a_small_group_does_not_block_a_performance_check():
    book = scored_book(rows=8000)
    book.loc[:149, "sex"] = "other"
    result = gate(book, {"metric": "auc", "min": 0.7, "by": "sex"}, **SCORED)
    assert (result.verdict, finding(result, "other").verdict) == ("warn", "unassessed")


def test_more_confidence_does_not_excuse_a_group_as_too_small():
    book = approvals({"a": (7000, 10000), "b": (7000, 10000), "c": (96, 160)})
    verdicts = [gate(book, statistics={"confidence": level}).verdict for level in (0.95, 0.9999)]
    assert verdicts == ["inconclusive", "inconclusive"]
