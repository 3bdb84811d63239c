import re

import numpy as np
import pytest
import yaml

import fairgate
from fairgate.errors import DataError, PolicyError
from tests.books import finding, policy
from tests.estimated_books import (
    AT_MOST_5_PERCENT,
    CONFUSED,
    GUESS,
    PRICE,
    SHARES,
    area_book,
    estimated,
)

COIN = {"a": {"a": 0.52, "b": 0.48}, "b": {"a": 0.48, "b": 0.52}}


def write(path, attribute=SHARES, check=AT_MOST_5_PERCENT, **sections):
    whole = {"score": PRICE, "decision": None, "protected": {"group": attribute}} | sections
    path.write_text(yaml.safe_dump(policy(check, **whole)))
    return path


@pytest.mark.parametrize(
    ("attribute", "message"),
    [
        (SHARES | {"label_accuracy": 0.5}, "`label_accuracy` does not go with `probabilities`"),
        (SHARES | {"bands": [1]}, "`bands` does not go with"),
        (SHARES | {"reference": "c"}, "'c' has no probabilities"),
        (SHARES | {"probabilities": {"a": "p_a", "b": "p_a"}}, "two groups have one column"),
        ({"area": "area"}, "`area` is for an estimated attribute"),
        (GUESS | {"label_accuracy": [55, 75]}, "That is precision"),
        (GUESS | {"label_accuracy": [0.75, 0.55]}, "lowest and highest"),
        ({"label_accuracy": 0.6}, "`reference`. Name it"),
        (CONFUSED | {"confusion": COIN}, "to be inverted safely"),
        (CONFUSED | {"confusion": COIN | {"b": {"a": 0.3, "b": 0.9}}}, "must add up to 1"),
        (CONFUSED | {"confusion": COIN | {"b": {"c": 1}}}, "one of the true groups"),
    ],
)
def test_lint_refuses_a_mistaken_attribute(attribute, message, tmp_path, command):
    assert message in " ".join(command("lint", write(tmp_path / "p.yaml", attribute)).err.split())


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"metric": "standardized_mean_difference", "within": 0.3}, "Add `without: group`"),
        ({"metric": "ccdcov", "max": 0.1, "by": "group"}, "can give no range for 'group'"),
        (AT_MOST_5_PERCENT | {"by": [["group", "name"]]}, "both only estimated"),
        (
            {"metric": "worst_subgroup", "of": "mean_score_ratio", "max": 1.1, "by": "group"},
            "can give no range",
        ),
    ],
)
def test_lint_refuses_a_check_that_can_give_no_range(check, message, tmp_path, command):
    path = write(tmp_path / "p.yaml", check=check, protected={"group": SHARES, "name": GUESS})
    assert message in " ".join(command("lint", path).err.split())


def test_a_search_of_every_attribute_refuses_an_estimated_one():
    check = {"metric": "worst_subgroup", "of": "mean_score_ratio", "max": 1.1}
    with pytest.raises(PolicyError, match="can give no range"):
        estimated(area_book(), check=check)


@pytest.mark.parametrize(
    ("change", "attribute", "message"),
    [
        ({"p_b": lambda book: book.p_b * 100}, SHARES, "not as percentages"),
        ({"p_b": 0.5}, SHARES, "sum over 1"),
        ({"p_b": 0}, SHARES, "zero or blank in every row"),
        ({"p_b": lambda book: book.p_b.shift()}, SHARES, "all its probabilities, or none"),
        ({"area": np.nan}, SHARES, "blank in every row"),
        ({}, SHARES | {"reference": "(other)"}, "leaves nobody"),
        ({"guess": lambda book: book.guess.shift(fill_value="c")}, CONFUSED, "does not list"),
        ({"guess": lambda book: (book.index % 300).astype(str)}, GUESS | {"reference": 1}, "limit"),
    ],
)
def test_bad_data_are_refused(change, attribute, message):
    with pytest.raises(DataError, match=message):
        estimated(area_book().assign(**change), attribute)


@pytest.mark.parametrize(
    ("attribute", "change"),
    [
        (GUESS, {"label_accuracy": [0.9, 1]}),
        (CONFUSED, {"confusion": {"a": {"a": 1, "b": 0}, "b": {"a": 0, "b": 1}}}),
        (SHARES, {"probabilities": {"b": "other"}}),
        (SHARES, {"area": "row"}),
        (SHARES, {"lookup": {"path": "other.csv", "key": "area"}}),
        (SHARES, {"permitted_input": "convenient"}),
        ({"column": "truth"}, {"label_accuracy": 0.6, "reference": "a"}),
    ],
)
def test_an_inherited_attribute_is_frozen(attribute, change, tmp_path):
    write(tmp_path / "standard.yaml", attribute, score=None)
    heir = write(tmp_path / "p.yaml", attribute | change, extends="standard.yaml", checks=None)
    with pytest.raises(PolicyError, match=re.escape(f"`{next(iter(change))}` changes")):
        fairgate.check(heir, data=area_book())


def test_shares_join_by_a_postcode_that_is_itself_kept_apart(tmp_path, command):
    book = area_book(direct=0.12).reset_index(names="id")
    book["postcode"] = book.area.map("ZZ{:03}".format)
    book[["id", "price"]].to_csv(tmp_path / "book.csv", index=False)
    book[["id", "postcode"]].to_csv(tmp_path / "homes.csv", index=False)
    census = book[["postcode", "area", "p_a", "p_b"]].drop_duplicates()
    census.to_csv(tmp_path / "census.csv", index=False)
    path = write(
        tmp_path / "p.yaml",
        SHARES | {"lookup": {"path": "census.csv", "key": "postcode"}},
        data={"path": "book.csv", "protected": {"path": "homes.csv", "key": "id"}},
    )
    result = fairgate.check(path)
    assert finding(result, "b").interval == pytest.approx(finding(estimated(book), "b").interval)
    result.save(tmp_path / "bundle")
    replay = ("verify", tmp_path / "bundle", "--replay", "--data", tmp_path / "book.csv")
    assert command(*replay).code == 0
    census.iloc[1:].to_csv(tmp_path / "census.csv", index=False)
    assert command(*replay).code == 1
