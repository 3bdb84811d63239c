"""Parts on a Spark cluster. Only the DataFrame API is used, which Spark Connect has too."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import groupby
from math import ceil
from operator import attrgetter
from typing import Any, TypeVar

from pyspark.sql import DataFrame

from fairgate.plugin_api.data import Parts

from .records import Record, through
from .shipping import packed
from .storing import Stored, collected, store

Part = TypeVar("Part", covariant=True)
Made = TypeVar("Made")

MOST_MERGED = 16
"""The most summaries that the driver, or one task of a further stage, is sent to merge."""


class SparkParts(Parts[Part]):
    is_remote = True

    def __init__(self, stored: Stored, make: Callable[[Record], Part]) -> None:
        self._stored, self._make = stored, make
        self._through = partial(through, name=stored.origin.name)

    def map(self, change: Callable[[Part], Made]) -> "SparkParts[Made]":
        make = self._make
        return SparkParts(self._stored, lambda record: change(make(record)))

    def keep(self) -> "SparkParts[Part]":
        return self._kept(self._through(self._stored.frame, partial(_made, self._make)))

    def reduce(self, summary: Callable[[Part], Made], merge: Callable[[Made, Made], Made]) -> Made:
        frame, make = self._stored.frame, self.map(summary)._make
        groups, origin = self._stored.groups, self._stored.origin
        while groups > MOST_MERGED:
            groups = ceil(groups / MOST_MERGED)
            frame = self._through(frame, partial(_merged, make, merge), regrouped_into=groups)
            make = _unpickled
        rows = collected(self._through(frame, partial(_merged, make, merge)), origin.name)
        origin.confirm(row.mark for row in rows)
        rows.sort(key=attrgetter("turn"))
        merged: Made = reduce(merge, (pickle.loads(row[-1]) for row in rows))
        return merged

    def exchange(self, split: Callable[[Part], Sequence[Made]]) -> "SparkParts[list[Made]]":
        stored, pieces = self._stored, partial(_pieces, self.map(split)._make)
        shuffled = self._through(stored.frame, pieces, regrouped_into=stored.records)
        return self._kept(self._through(shuffled, partial(_gathered, stored.origin.mark)))

    def _kept(self, frame: DataFrame) -> "SparkParts[Any]":
        origin = self._stored.origin
        stored, _ = store(frame, origin.name)
        origin.confirm([stored.origin.mark])
        return SparkParts(stored, _unpickled)


def _unpickled(record: Record) -> Any:
    return pickle.loads(record.pickles[0])


def _made(make: Callable[[Record], object], records: Iterator[Record]) -> Iterator[Record]:
    for each in records:
        yield Record(each.group, each.turn, each.mark, [packed(make(each))])


def _merged(
    make: Callable[[Record], Made], merge: Callable[[Made, Made], Made], records: Iterator[Record]
) -> Iterator[Record]:
    """One summary of each group, placed for the next round of merging."""
    for group, own in groupby(records, attrgetter("group")):
        mark, summary = reduce(
            lambda first, second: (first[0] + second[0], merge(first[1], second[1])),
            ((each.mark, make(each)) for each in own),
        )
        yield Record(group // MOST_MERGED, group, mark, [packed(summary)])


def _pieces(
    split: Callable[[Record], Sequence[object]], records: Iterator[Record]
) -> Iterator[Record]:
    for each in records:
        for at, piece in enumerate(split(each)):
            yield Record(at, (each.group << 32) + each.turn, each.mark, [packed(piece)])


def _gathered(whole: int, records: Iterator[Record]) -> Iterator[Record]:
    """Each new part has a piece of every old one, and so the `whole` mark, which only one keeps."""
    for group, own in groupby(records, attrgetter("group")):
        pieces = list(own)
        mark = sum(each.mark for each in pieces) - (whole if group else 0)
        yield Record(group, 0, mark, [packed(list(map(_unpickled, pieces)))])
