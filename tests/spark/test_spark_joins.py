"""Lookups and estimated attributes give on Spark what they give locally."""

import fairgate
from tests.books import policy
from tests.estimated_books import GUESS, PRICE, SHARES, area_book
from tests.spark.frames import ON_SPARK, assert_same_but_for_source, partitioned

pytestmark = ON_SPARK


def test_a_lookup_whose_key_comes_from_another_gives_the_local_evidence(spark, tmp_path):
    book = area_book(rows=2000, areas=700).reset_index(names="id").sort_values("p_a")
    book["area"] = book.area.map("N{} 1AA".format)
    book[["id", "sex", "area"]][40:].to_parquet(tmp_path / "people.parquet", index=False)
    book[["area", "p_a", "p_b"]].drop_duplicates().to_csv(tmp_path / "census.csv", index=False)
    whole = policy(
        {"metric": "mean_score_ratio", "within": 0.1, "by": [["group", "sex"], "name"]},
        data={"protected": {"path": tmp_path / "people.parquet", "key": "id"}},
        score=PRICE,
        decision=None,
        protected={
            "sex": {},
            "group": SHARES | {"lookup": {"path": tmp_path / "census.csv", "key": "area"}},
            "name": GUESS,
        },
    )
    rows = book[["id", "guess", "price"]]
    on_spark = fairgate.check(whole, partitioned(spark, rows, [30, 30, 1200]))
    assert_same_but_for_source(fairgate.check(whole, rows), on_spark)
    assert on_spark.data.reading["lookup of group"]["unmatched"] == 40
