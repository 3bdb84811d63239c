"""A join gives the same in parts as in one piece, and what pandas gives."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fairgate
from fairgate import DataError
from fairgate.data import joining, keys
from fairgate.data.key_index import index_of
from fairgate.data.lookups import Finder
from fairgate.parts.local import LocalParts
from tests.books import approvals, gate, policy
from tests.invariance import assert_same_evidence, in_parts

BOOK = approvals().assign(id=lambda b: b.index, age=lambda b: 20.0 + b.index % 50)
DECISIONS, PEOPLE = BOOK[["id", "approved"]], BOOK[["id", "sex", "age"]]
PROTECTED = {"sex": {}, "age": {"bands": [40]}}
SPELLINGS = {
    "a run": lambda ids: ids - 500,
    "far apart": lambda ids: (ids - 500) * 10**15,
    "unsigned": lambda ids: ids.astype("uint64") + np.uint64(2**63 - 500),
    "fractions": lambda ids: ids * 3.0,
    "text": lambda ids: ids.map(lambda id: "é" * (id % 11) + str(id)),
    "categories": lambda ids: ids.map("customer {}".format).astype("category"),
}


@pytest.fixture(scope="module")
def joined(tmp_path_factory):
    def joined(decisions=DECISIONS, people=PEOPLE):
        people.to_parquet(path := tmp_path_factory.mktemp("joined") / "people.parquet", index=False)
        data = {"protected": {"path": path, "key": "id"}}
        return fairgate.check(policy(data=data, protected=PROTECTED), decisions)

    return joined


@pytest.mark.parametrize("spelling", SPELLINGS)
@settings(max_examples=3)
@given(rows=st.integers(120, 1100), order=st.sampled_from(["id", "sex", "age"]))
def test_parts_of_either_file_change_nothing(joined, spelling, rows, order):
    book = BOOK.assign(id=SPELLINGS[spelling](BOOK.id))
    decisions, people = book[DECISIONS.columns], book[PEOPLE.columns][100:950].sort_values(order)
    decisions = pd.concat([decisions, decisions[:300]])
    with in_parts(rows):
        parted = joined(decisions, people)
    assert_same_evidence(joined(decisions, people), parted)
    assert parted.data.reading["protected"]["unmatched"] == 250
    assert parted.checks == gate(decisions.merge(people, how="left"), protected=PROTECTED).checks


@pytest.mark.parametrize(("ours", "theirs"), [(str, int), (int, str), ("int16", float)])
def test_keys_of_different_types_match_in_parts(joined, ours, theirs):
    with in_parts(300):
        parted = joined(DECISIONS.astype({"id": ours}), PEOPLE.astype({"id": theirs}))
    assert parted.checks == gate(BOOK, protected=PROTECTED).checks


def test_a_negative_key_is_not_the_unsigned_one_with_its_bits(joined):
    negative = -1 - BOOK.id
    with pytest.raises(DataError, match="no value in column 'id'"):
        joined(DECISIONS.assign(id=negative), PEOPLE.assign(id=negative.to_numpy().view("uint64")))


@pytest.mark.parametrize("blank", [None, " "])
def test_a_blank_key_matches_no_key_not_even_zero(joined, blank):
    ids = BOOK.id.astype(str if blank else "Int64").where(BOOK.id < 900, blank)
    assert joined(DECISIONS.assign(id=ids)).data.reading["protected"]["unmatched"] == 100


@pytest.mark.parametrize(
    ("decisions", "people", "message"),
    [
        (
            DECISIONS,
            PEOPLE.assign(id=PEOPLE.id % 650),
            "repeats a key in 350 rows, first at row 651",
        ),
        (DECISIONS, PEOPLE.assign(id="one"), "repeats a key in 999 rows, first at row 2"),
        (DECISIONS, PEOPLE.where(PEOPLE.id % 400 < 399), "blank in 2 rows, first at row 400"),
        (DECISIONS, PEOPLE.assign(id=PEOPLE.id + 1000), "no value in column 'id'"),
        (BOOK.assign(age=BOOK.age.where(BOOK.id < 250)), PEOPLE, "750 rows, first at row 251"),
    ],
)
def test_refusals_are_of_the_whole(joined, decisions, people, message):
    with in_parts(100), pytest.raises(DataError, match=message):
        joined(decisions, people)


def test_keys_that_share_a_hash_are_neither_confused_nor_refused(joined):
    hashed, book = keys._hashed, BOOK.astype({"id": str})

    def poorly(text, seed):
        return hashed(text, seed) % np.uint64(7) if seed == 0 else hashed(text, seed)

    decisions = book[DECISIONS.columns]
    with patch.object(keys, "_hashed", poorly):
        assert joined(decisions, book[PEOPLE.columns]).checks == joined().checks
        alone = joined(decisions, book[PEOPLE.columns][:1])
    assert alone.data.reading["protected"]["unmatched"] == 999


def test_keys_that_are_slow_to_find_are_found_once(joined):
    book, slots = BOOK.assign(id=BOOK.id * 1000), Finder.slots
    with in_parts(250), patch.object(Finder, "slots", autospec=True, side_effect=slots) as spy:
        joined(book[DECISIONS.columns], book[PEOPLE.columns])
    assert spy.call_count == 4


def test_a_lookup_too_large_to_send_to_a_cluster_is_refused(joined):
    with patch.object(LocalParts, "is_remote", True):
        assert joined().checks == gate(BOOK, protected=PROTECTED).checks
        with (
            patch.object(joining, "MOST_BYTES_SENT", 1000),
            pytest.raises(DataError, match="Join it to the data in Spark first"),
        ):
            joined()


WORDS = st.integers(0, 2**64 - 1)
# These fall side by side in the index, which is its worst case.
CROWDED = st.integers(0, 99).map(lambda at: at * pow(0x9E3779B97F4A7C15, -1, 2**64) % 2**64)


@given(st.sets(WORDS | CROWDED, min_size=1) | st.sets(st.integers(0, 9)), st.sets(WORDS | CROWDED))
def test_the_index_gives_each_word_a_slot_of_its_own(known, others):
    index = index_of(np.array(list(known), np.uint64))
    own, strange = (set(index.slots(np.array(list(w), np.uint64))) for w in (known, others - known))
    assert len(own - {index.size} - strange) == len(known)


@given(st.lists(st.text("a\0é", max_size=20), min_size=2))
def test_texts_have_one_hash_only_if_they_are_the_same(texts):
    hashes = keys._hashed(pa.array(texts, pa.large_string())[1:], 0)
    assert len(set(hashes)) == len(set(zip(texts[1:], hashes, strict=True))) == len(set(texts[1:]))
