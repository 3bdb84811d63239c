"""`vif` and `adjusted_difference` bound their tables, which changes none of their findings."""

import pytest

from fairgate.metrics import adjusted, vif, vif_design
from tests.books import finding, gate
from tests.invariance import assert_same_findings, in_parts
from tests.metrics.test_vif import book, run


def awkward():
    """Sorted, far from zero, with blanks, and constant in one group."""
    rows = book().sort_values("a", ignore_index=True)
    b = rows.b.mask(rows.index % 40 == 0).mask(rows.sex == "male", 0.1)
    return rows.assign(a=rows.a + 1e6, b=b)


def test_vif_of_a_group_at_a_time_and_a_few_rows_at_a_time(monkeypatch):
    def measured():
        return run(awkward(), ["a", "b", "c", "region"], by=["sex"], weight="weight")

    whole = measured()
    assert "b" not in finding(whole, "male").details["factors"]
    monkeypatch.setattr(vif, "TABLE_CELLS", 1)
    monkeypatch.setattr(vif_design, "CELLS_AT_ONCE", 200)
    with in_parts(130):
        assert_same_findings(whole, measured())


def test_vif_of_a_group_with_nothing_that_varies_or_nothing_complete():
    rows = book()
    for value in (1.0, None):
        rows.loc[rows.sex == "male", ["a", "b", "c"]] = value
        result = run(rows, by=["sex"])
        assert finding(result, "male").value is None
        assert finding(result, "female").value == pytest.approx(9, rel=0.3)


@pytest.mark.parametrize("segment", [{}, {"where": {"region": ["east", "n"]}}])
def test_adjusted_difference_a_few_rows_at_a_time(segment, monkeypatch):
    check = {"metric": "adjusted_difference", "controls": ["b", "region", "c"], "within": 0.2}
    whole = gate(awkward(), check | segment, weight="weight")
    monkeypatch.setattr(adjusted, "CELLS_AT_ONCE", 100)
    assert_same_findings(whole, gate(awkward(), check | segment, weight="weight"))
