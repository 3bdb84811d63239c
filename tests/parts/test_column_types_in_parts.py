"""A column of any type is read alike in one piece and in parts."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fairgate import DataError, registry
from fairgate.data.reading import open_source
from fairgate.data.request import Wanted
from fairgate.extensions import MetricOptions
from fairgate.policy.data import DataSpec
from tests.books import FOUR_FIFTHS, approvals, gate
from tests.invariance import assert_same_evidence, in_parts

ROWS = np.arange(1000)
TYPED = {
    "2024-01-01": pa.array([date(2024, 1, 1), date(2024, 2, 1), None]),
    "2024-01-01 09:00:00": pa.array([datetime(2024, 1, 1, 9), None, None], "timestamp[s]"),
    "60": pa.array([timedelta(minutes=1), timedelta(minutes=2), None], "duration[s]"),
    "1.5": pa.array([Decimal("1.50"), Decimal(2), None]),
    "2.5": pa.array([Decimal("2.50"), Decimal(2), None], pa.decimal32(3, 2)),
    "0.1": pa.array(np.array([0.1, 2, np.nan], np.float16)),
    "web": pa.array([b"web", b"branch", None], pa.binary_view()),
}


def book_with(column):
    return pa.table(approvals()).append_column("x", column)


def levels(names, positions):
    return pa.DictionaryArray.from_arrays(positions, names)


@pytest.mark.parametrize(("label", "values"), TYPED.items(), ids=TYPED)
def test_labels_of_any_type_choose_rows_and_make_groups(label, values):
    book = book_with(pa.chunked_array([values] * 333 + [values[:1]]))
    checks = {
        "some": FOUR_FIFTHS | {"by": ["sex"], "where": {"x": [label]}},
        "groups": FOUR_FIFTHS | {"by": ["x"]},
    }
    sections = {"checks": checks, "protected": {"sex": {}, "x": {"reference": label}}}
    with in_parts(300):
        parted = gate(book, **sections)
    assert_same_evidence(gate(book, **sections), parted)
    assert parted.checks[0].findings[0].rows == 167


@pytest.mark.parametrize("whole_rows", [0, 1000])
def test_levels_that_no_row_has_change_nothing(whole_rows):
    ages = levels([*map(str, range(25)), "007"], ROWS // 40)
    decisions = levels(list(map(str, range(2000))), approvals()["approved"])
    with in_parts(300, WHOLE_ROWS=whole_rows):
        with pytest.raises(DataError, match="'x' is a quantity"):
            gate(book_with(ages), protected={"x": {}})
        result = gate(book_with(decisions), decision={"column": "x", "favourable": 1})
    assert result.checks == gate(approvals()).checks


def test_a_plugins_metric_finds_fractions_numbered_alike_in_every_part():
    class Options(MetricOptions):
        def columns(self):
            return ["x"]

    metrics, counts = registry.installed().metrics, []
    built_in = metrics["disparate_impact_ratio"]

    def measure(summaries, _):
        counts.extend(summaries.total(lambda b: [np.bincount(b.labels("x").codes, minlength=2)]))
        return built_in.measure(summaries, built_in.options())

    mine = replace(built_in, options=Options, measure=measure)
    with patch.dict(metrics, {mine.name: mine}), in_parts(100):
        gate(book_with(pa.array(np.where(ROWS < 300, 0.5, 1.5))))
    assert counts[0].tolist() == [300, 700]


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view()])
def test_a_part_of_one_long_row_group_holds_only_its_own_text(tmp_path, kind):
    ids = pa.array([f"customer {row}" for row in ROWS], kind)
    pq.write_table(pa.table({"id": ids}), path := tmp_path / "book.parquet")
    with in_parts(100):
        source = open_source(path, DataSpec(), [Wanted("id", "a test")], registry.installed())
        chunks = [c for part in source.stream.parts(["id"]) for c in part.columns["id"].chunks]
    assert [len(chunk.dictionary) for chunk in chunks] == [100] * 10
    assert pa.chunked_array(chunks).to_pylist() == ids.to_pylist()


def test_files_whose_numbers_fit_no_one_type_are_refused_without_a_value(tmp_path):
    pq.write_table(book_with(pa.array(np.full(1000, -1))), tmp_path / "a.parquet")
    pq.write_table(book_with(pa.array(np.full(1000, 2**63, np.uint64))), tmp_path / "b.parquet")
    with pytest.raises(DataError, match=r"b\.parquet: .* 'x' holds uint64 here") as refusal:
        gate(tmp_path, protected={"x": {}})
    assert str(2**63) not in str(refusal.value)
