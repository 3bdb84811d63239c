"""The local engine's parts, and the shelf that stores them."""

import errno
import threading
import tracemalloc
import weakref
from operator import add
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pytest

from fairgate import DataError
from fairgate.parts import shelf, sizes
from fairgate.parts.local import LocalParts
from fairgate.parts.releasing import releasing
from fairgate.parts.shelf import Shelf


@pytest.fixture
def four_threads():
    before = pa.cpu_count()
    pa.set_cpu_count(4)
    yield
    pa.set_cpu_count(before)


def is_on_disk(array):
    """What comes back from the file is read-only."""
    return not array.flags.writeable


def test_parts_are_worked_on_at_once_and_merged_in_order(four_threads):
    together = threading.Barrier(4, timeout=30)

    def summary(part):
        together.wait()
        return [part]

    assert LocalParts.of(lambda: range(12)).reduce(summary, add) == list(range(12))


def test_only_a_few_parts_are_read_ahead(four_threads):
    read = []
    parts = LocalParts.of(lambda: (read.append(at) or at for at in range(100)))
    assert max(len(read) - at for at in parts) == 5


def test_the_first_fault_in_order_ends_the_pass(four_threads):
    seen = []

    def summary(part):
        seen.append(part)
        if part in (3, 4):
            raise DataError(f"part {part}")
        return part

    with pytest.raises(DataError, match="part 3"):
        LocalParts.of(lambda: range(1000)).reduce(summary, add)
    assert len(seen) < 10


def test_kept_parts_are_made_once():
    made = []
    kept = LocalParts.of(lambda: range(5)).map(lambda at: made.append(at) or np.full(3, at)).keep()
    assert [kept.total(lambda part: [part])[0].tolist() for _ in range(2)] == [[10, 10, 10]] * 2
    assert sorted(made) == list(range(5))


def test_an_exchange_brings_like_pieces_together():
    parts = LocalParts.of(lambda: np.arange(12).reshape(2, 6))
    with patch.object(sizes, "SHELVED_BYTES", 0):
        exchanged = parts.exchange(lambda part: [part[part % 3 == at] for at in range(3)])
    found = [np.concatenate(pieces).tolist() for pieces in exchanged]
    assert found == [[0, 3, 6, 9], [1, 4, 7, 10], [2, 5, 8, 11]]


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="counts open files")
def test_an_exchange_holds_no_open_file_for_each_part():
    def open_files(_=None):
        return len(list(Path("/dev/fd").iterdir()))

    before, parts = open_files(), LocalParts.of(lambda: np.ones((300, 4)))
    with patch.object(sizes, "SHELVED_BYTES", 0):
        assert parts.exchange(lambda part: [part]).reduce(open_files, max) < before + 10


def test_a_long_array_is_mapped_from_disk_and_not_copied():
    with patch.object(sizes, "SHELVED_BYTES", 0):
        fetch = Shelf().put(np.arange(1e6))
    tracemalloc.start()
    total = fetch().sum()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == 499_999_500_000
    assert peak < 1e6


def test_only_what_is_beyond_the_budget_goes_to_disk():
    with patch.object(sizes, "SHELVED_BYTES", 2000):
        put = Shelf().put
    fetchers = [put(np.full(100, float(at))) for at in range(4)]
    assert [is_on_disk(fetch()) for fetch in fetchers] == [False, False, True, True]
    assert [fetch().sum() for fetch in fetchers] == [0, 100, 200, 300]


def test_a_part_comes_back_from_disk_whole_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    text = pa.chunked_array([["a", None], [], ["ccc"]], pa.string())
    part = [np.arange(3, dtype=np.int8), text, np.eye(3)[:, :2], lambda: 7, np.zeros(0)]
    with patch.object(sizes, "SHELVED_BYTES", 0):
        codes, labels, matrix, function, empty = Shelf().put(part)()
    assert (codes.tolist(), labels, function(), len(empty)) == ([0, 1, 2], text, 7, 0)
    assert np.array_equal(matrix, part[2])
    assert is_on_disk(codes)
    assert list(tmp_path.iterdir()) == []


def test_the_end_of_a_run_empties_a_shelf_that_is_still_referred_to():
    with releasing(), patch.object(sizes, "SHELVED_BYTES", 1000):
        put = Shelf().put
        in_memory, on_disk = put(np.ones(100)), put(np.ones(100))
        held = weakref.ref(in_memory())
        assert held() is not None
    assert held() is None
    with pytest.raises(ValueError, match="closed file"):
        on_disk()


def test_a_run_does_not_hold_on_to_parts_that_it_has_done_with():
    with releasing():
        held = weakref.ref(Shelf().put(np.ones(100))())
        assert held() is None


def test_a_full_disk_is_named_with_a_remedy():
    full = OSError(errno.ENOSPC, "No space left on device")
    with (
        patch.object(sizes, "SHELVED_BYTES", 0),
        patch.object(shelf, "TemporaryFile", side_effect=full),
        pytest.raises(DataError, match=r"No space left on device.*TMPDIR"),
    ):
        Shelf().put(np.ones(10))
