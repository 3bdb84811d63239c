import numpy as np

from tests.books import approvals, gate
from tests.policy.test_baselines import PRICING, unisex_book

PRICED = {key: PRICING[key] for key in ("score", "outcome", "exposure")} | {"decision": None}


def search(book, metric, **sections):
    check = {"metric": "worst_subgroup", "of": metric, "depth": 1, "within": 0.15}
    return gate(book, check, **sections)


def test_a_breach_in_a_subgroup_too_small_to_search_blocks():
    def verdict(approved):
        book = approvals({"a": (6000, 10000), "b": (6000, 10000), "c": (approved, 190)})
        return search(book, "disparate_impact_ratio").verdict

    assert (verdict(114), verdict(0)) == ("warn", "inconclusive")


def test_a_level_is_searched_on_both_sides_of_a_two_sided_tolerance():
    book, protected = unisex_book(0), {"origin": {}}
    assert search(book, "calibration_ratio", protected=protected, **PRICED).passed
    book.loc[book.origin == "b", "premium"] /= 1.4
    assert not search(book, "calibration_ratio", protected=protected, **PRICED).passed


def test_a_breach_in_a_band_of_any_subgroup_blocks():
    book = unisex_book(0).assign(half=lambda b: b.index % 2)
    tilt = np.where(book.premium < book.premium.median(), 0.6, 1.25)
    risk = book.premium * np.where(book.origin == "b", tilt, 1) * (1 - 0.06 * book.half)
    book["claims"] = np.random.default_rng(0).poisson(risk * book.years)
    result = search(book, "sufficiency_ratio", protected={"origin": {}, "half": {}}, **PRICED)
    assert (result.verdict, "of the score" in result.checks[0].reason) == ("inconclusive", True)
