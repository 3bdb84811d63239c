"""Gives a model its converted inputs, a batch at a time."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fairgate.arrays import Array, Floats, Ints
from fairgate.data.dataset import Dataset
from fairgate.errors import ModelError
from fairgate.models.classes import probability
from fairgate.models.failures import refusing_unscorable
from fairgate.models.inputs import Column
from fairgate.models.probing import probe
from fairgate.models.turns import Meter, in_turn
from fairgate.parts.local import LocalParts

if TYPE_CHECKING:
    from fairgate.models.tabular import TabularModel


@dataclass(frozen=True)
class Prediction:
    model: "TabularModel"
    dataset: Dataset
    columns: list[Column]
    offset: Floats | None
    chosen: list[int]
    """The classes whose probability is the score."""
    remedy: str
    """For an error in the model's own code."""

    def scores(self) -> Floats:
        model, dataset = self.model, self.dataset
        size = model.batch_rows if model.is_row_wise else max(dataset.size, 1)
        starts, is_part = range(0, dataset.size, size), dataset.census is not None
        meter = Meter(dataset.size) if not (is_part or dataset.is_derived) else None

        def batch(start: int) -> Array:
            scores = self._located(start, min(start + size, dataset.size))
            if meter:
                meter.add(len(scores))
            return scores

        # Parts have a thread each already.
        is_spread = model.is_single_threaded and not is_part
        batches = LocalParts.of(lambda: starts).map(batch) if is_spread else map(batch, starts)
        scores = np.concatenate([np.empty(0), *batches])
        is_at_stake = is_part or len(starts) > 1 or model.is_declared_row_wise
        is_in_doubt = model.is_row_wise and model.may_mix_rows and size > 1
        if is_at_stake and is_in_doubt and not dataset.is_derived:
            probe(model.name, dataset, scores, self._again, self._blank_rows())
        return scores

    def _located(self, start: int, stop: int) -> Array:
        try:
            output = self._output(slice(start, stop))
        except ModelError as error:
            if not self.model.is_row_wise or (row := self._first_failure(start, stop)) is None:
                raise
            place = self.dataset.table.locate(row)
            raise ModelError(f"{error} It first fails at {place}.") from error.__cause__
        return self._one_a_row(output, stop - start)

    def _again(self, rows: Ints) -> Floats:
        return self._one_a_row(self._output(rows), len(rows))

    def _output(self, rows: slice | Ints) -> Array:
        model, batch = self.model, [column[rows] for column in self.columns]
        offset = None if self.offset is None else self.offset[rows]
        with in_turn(not model.is_single_threaded), refusing_unscorable(model.name, self.remedy):
            return np.array(model.predict(batch, offset), np.float64)

    def _first_failure(self, start: int, stop: int) -> int | None:
        while stop - start > 1:
            middle = (start + stop) // 2
            start, stop = (start, middle) if self._fails(start, middle) else (middle, stop)
        return start if self._fails(start, stop) else None

    def _fails(self, start: int, stop: int) -> bool:
        try:
            self._output(slice(start, stop))
        except ModelError:
            return True
        return False

    def _blank_rows(self) -> list[int]:
        """The first of each input."""
        blanks = (np.asarray(each != each) for each in self.columns if each.dtype.kind not in "biu")
        return [int(each.argmax()) for each in blanks if each.any()]

    def _one_a_row(self, output: Array, rows: int) -> Array:
        name, classes = self.model.name, self.model.classes
        if classes and output.shape[:1] == (rows,):
            return probability(name, output, self.chosen, len(classes))
        if output.shape not in ((rows,), (rows, 1)):
            raise ModelError(
                f"{name}: the model gave an array of shape {output.shape} for {rows:,} rows, "
                "and a gate needs one score a row. Give the score that decisions rest on."
            )
        return output.reshape(rows)
