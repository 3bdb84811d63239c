"""An estimated attribute gives the same in parts as in one piece."""

from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairgate import DataError
from fairgate.data import areas
from fairgate.data.dataset import Dataset
from fairgate.data.request import Table
from fairgate.data.surveys import Survey
from fairgate.policy.attributes import Attribute
from tests.books import finding
from tests.estimated_books import CONFUSED, GUESS, PRICE, SHARES, area_book, estimated
from tests.invariance import assert_same_evidence, in_parts

UNPLACED = {key: value for key, value in SHARES.items() if key != "area"}
ATTRIBUTES = {
    "shares": SHARES,
    "shares by name": SHARES | {"area": "postcode", "missing": "exclude"},
    "shares alone": UNPLACED,
    "with a remainder": SHARES | {"probabilities": {"a": "short", "b": "p_b"}},
    "guess": GUESS | {"area": "postcode"},
    "confusion": CONFUSED,
}
BY = {"by": ["group", ["sex", "group"]]}
CHECKS = {
    "price": {"metric": "mean_score_ratio", "within": 0.1} | BY,
    "claims": {"metric": "calibration_ratio", "within": 0.1, "where": {"sex": ["male"]}},
}


def untidy_book():
    """It has more areas than clusters. Few rows are blank, certain, or leave a remainder."""
    book = area_book(rows=2000, areas=700)
    book.loc[:39, ["p_a", "p_b"]] = np.nan
    book.loc[40:99, ["p_a", "p_b"]] = [1.0, 0.0]
    book.loc[20:199, "area"] = np.nan
    book["short"] = book.p_a * np.where(book.p_a.rank() < 30, 0.5, 1)
    return book.assign(postcode=book.area.map("N{:.0f} 1AA".format, na_action="ignore"))


BOOK = untidy_book()


def run(book, attribute, checks=CHECKS):
    roles = {"outcome": {"column": "claims"}, "weight": "weight", "exposure": "years"}
    roles["score"] = PRICE | {"basis": "rate"}
    return estimated(book, checks=checks, protected={"group": attribute, "sex": {}}, **roles)


@pytest.mark.parametrize("attribute", ATTRIBUTES)
@settings(max_examples=3)
@given(rows=st.integers(250, 1999), order=st.sampled_from(["p_a", "area", "sex", "guess", "price"]))
def test_neither_the_size_of_parts_nor_the_order_of_rows_matters(attribute, rows, order):
    whole = run(BOOK, ATTRIBUTES[attribute])
    with in_parts(rows):
        parted = run(BOOK.sort_values(order), ATTRIBUTES[attribute])
    # A live table's digest follows its rows' order.
    data = parted.data.model_copy(update={"sha256": whole.data.sha256})
    assert_same_evidence(whole, parted.model_copy(update={"data": data}))


@pytest.mark.parametrize("attribute", ["shares", "confusion"])
def test_sufficiency_is_the_same_in_parts(attribute):
    book, checks = (
        BOOK.sort_values("price"),
        {"gate": {"metric": "sufficiency_ratio", "min": 0.9} | BY},
    )
    with in_parts(300):
        parted = run(book, ATTRIBUTES[attribute], checks)
    assert_same_evidence(run(book, ATTRIBUTES[attribute], checks), parted)


@pytest.mark.parametrize("attribute", ["shares by name", "shares alone", "guess"])
@pytest.mark.parametrize("most", [100, 680])
def test_areas_too_many_to_rank_are_dealt_alike_in_parts(attribute, most):
    book, attribute = BOOK.sort_values("area"), ATTRIBUTES[attribute]
    with patch.object(areas, "MOST_RANKED", most):
        whole = run(book, attribute)
        with in_parts(300):
            assert_same_evidence(whole, run(book, attribute))


def test_a_hash_gives_much_the_same_interval_as_ranks():
    book = area_book(rows=20_000, areas=4000)
    ranked = finding(estimated(book), "b")
    with patch.object(areas, "MOST_RANKED", 100):
        hashed = finding(estimated(book), "b")
    assert hashed.value == pytest.approx(ranked.value)
    assert hashed.high != ranked.high
    assert hashed.high - hashed.low == pytest.approx(ranked.high - ranked.low, rel=0.15)


def test_areas_are_dealt_by_content_then_rows_then_name():
    book, spec = area_book(rows=3000, areas=900), Attribute(**SHARES)
    book["p_b"] = book.p_b.round(1)
    book["p_a"] = 1 - book.p_b
    table = pa.table(book)
    dataset = Dataset("book", Table(dict(zip(table.column_names, table.columns, strict=True))))
    clusters = Survey.of(spec, dataset).settled("book", spec).read(spec, dataset)[1]
    listed = book.groupby("area").p_b.agg(["max", "size"]).sort_values(["max", "size", "area"])
    assert clusters.tolist() == (listed.index.get_indexer(book.area) % 512).tolist()


def test_a_lookup_by_area_is_the_same_in_parts(tmp_path):
    book = area_book(rows=2000).sort_values("area")
    census = book[["area", "p_a", "p_b"]].drop_duplicates()[10:]
    census.to_csv(path := tmp_path / "census.csv", index=False)
    book, attribute = (
        book.drop(columns=["p_a", "p_b"]),
        SHARES | {"lookup": {"path": path, "key": "area"}},
    )
    with in_parts(100):
        parted = estimated(book, attribute)
    assert_same_evidence(estimated(book, attribute), parted)
    with pytest.raises(DataError, match="would hide the rest from checks by group"):
        estimated(book, attribute | {"missing": "exclude"})


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"p_b": 0.0}, "'p_b' is zero or blank in every row"), ({"area": None}, "blank in every row")],
)
def test_a_column_is_refused_only_if_no_part_fills_it(changes, message):
    book = area_book(rows=1000).astype({"area": float})
    with in_parts(100):
        with pytest.raises(DataError, match=message):
            estimated(book.assign(**changes))
        book.loc[:499, list(changes)] = list(changes.values())
        assert finding(estimated(book), "b").rows > 0
