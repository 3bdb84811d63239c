"""Counterfactual twins: the same rows, had a protected attribute been different.

Each column downstream of the attribute is regressed on its causes. A number keeps its row's
residual. A label is kept as often as the new chances allow, and otherwise moves to one that
became likelier, which for two labels is the same as keeping a hidden residual. Whether a number
is blank is such a label too, if its causes bear on that.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from fairgate.arrays import Floats
from fairgate.data.columns import decoded
from fairgate.data.dataset import Dataset
from fairgate.errors import DataError
from fairgate.labels import label_key
from fairgate.models.features import spelling
from fairgate.models.inputs import read_numbers
from fairgate.proxies.graph import Causes, columns_of, descendants
from fairgate.proxies.regression import Regression
from fairgate.proxies.sampling import content_hashes, lowest
from fairgate.proxies.variables import in_order_of_appearance, quantity

FITTED_ROWS = 50_000
MOST_LABELS = 200
_LEAST_CHANCE = 1e-9


class CausalModel:
    """Fitted once, it makes twins of any table with the same columns.

    Example:
        causal = CausalModel(dataset, {"income": ["sex"], "debt": ["income"]}, ["sex"])
        twin = causal.twin(dataset, {"sex": dataset.arrow("sex").take(donor_rows)})

    Args:
        dataset: Holds every column of the graph. A sample of it is fitted.
        causes: Each column's direct causes. `graph.in_causal_order` validates it.
        changed: The columns that `twin` will set.
        weights: One for each row. A row of no weight is left out.
        categorical: Columns of numbers that are codes, if they have over 20.
    """

    def __init__(
        self,
        dataset: Dataset,
        causes: Causes,
        changed: Sequence[str],
        *,
        weights: Floats | None = None,
        categorical: Sequence[str] = (),
        seed: int = 0,
    ) -> None:
        self.descendants = descendants(causes, changed)
        self._seed, self._mechanisms = seed, dict[str, _Shift | _Switch]()
        if not self.descendants:
            return
        columns = columns_of(causes)
        weights = np.ones(dataset.size) if weights is None else weights
        hashes = content_hashes(dataset, columns, seed, [weights])
        rows = lowest(hashes, np.flatnonzero(weights), FITTED_ROWS)
        sample = dataset.take(rows, columns)
        for name in self.descendants:
            is_time = pa.types.is_temporal(sample.arrow(name).type)
            is_labels = is_time or name in categorical or quantity(sample, name) is None
            mechanism = _Switch if is_labels else _Shift
            self._mechanisms[name] = mechanism(
                sample, name, causes[name], categorical, weights[rows]
            )

    def twin(
        self, table: Dataset, values: Mapping[str, pa.ChunkedArray], luck: Floats | None = None
    ) -> Dataset:
        """`table` with the changed columns set to `values`, and their descendants moved to suit.

        A row whose values stay the same is unchanged, as is every column that is no descendant.
        `luck` is from `draw_luck`, for a caller that has repeated rows and wants them alike.
        """
        twin = table.with_columns(values)
        if luck is None:
            luck = self.draw_luck(table)
        for (name, mechanism), draws in zip(self._mechanisms.items(), luck.T, strict=True):
            moved = mechanism.move(table, twin, draws)
            # The model and the graph may spell one column differently.
            spellings = [each for each in table.table.columns if spelling(each) == spelling(name)]
            twin = twin.with_columns(dict.fromkeys(spellings, moved))
        return twin

    def draw_luck(self, table: Dataset) -> Floats:
        """For each row and descendant, a number from 0 to 1 that follows from the row's content."""
        luck = np.empty((table.size, len(self.descendants)))
        if self.descendants:
            order = np.argsort(content_hashes(table, list(table.table.columns), self._seed))
            luck[order] = np.random.default_rng(self._seed).random(luck.shape)
        return luck


class _Shift:
    def __init__(
        self,
        sample: Dataset,
        column: str,
        causes: Sequence[str],
        categorical: Sequence[str],
        weights: Floats,
    ) -> None:
        values = read_numbers(sample, column)
        known = np.isfinite(values)
        targets = np.where(known, values, 0)[:, None]
        self._column = column
        self._regression = Regression(sample, causes, categorical, targets, weights * known)
        self._is_whole = bool(np.all(values[known] == np.trunc(values[known])))
        # A model may take the logarithm of an amount that is never negative.
        self._least = least if (least := values[known].min()) >= 0 else -np.inf
        self._blanks: Regression | None = None
        if not known.all():
            blanks = Regression(sample, causes, categorical, 1.0 * ~known[:, None], weights)
            self._blanks = blanks if blanks.explains else None
            self._blank_share = np.average(~known, weights=weights)
            self._residuals = np.sort((values - self._regression.departure(sample)[:, 0])[known])

    def move(self, table: Dataset, twin: Dataset, luck: Floats) -> pa.ChunkedArray:
        values = read_numbers(table, self._column)
        shift = (self._regression.departure(twin) - self._regression.departure(table))[:, 0]
        if self._is_whole:
            # Rounding to the nearest would hide a shift of under a half.
            shift = np.floor(shift + luck)
        moved = np.maximum(values + shift, np.minimum(values, self._least))
        if self._blanks:
            moved = self._fill_and_blank(moved, self._blanks, table, twin, luck)
        column = pa.chunked_array([pa.array(moved, mask=np.isnan(moved))])
        is_integer = pa.types.is_integer(table.arrow(self._column).type)
        return column.cast(pa.int64()) if is_integer and self._is_whole else column

    def _fill_and_blank(
        self, values: Floats, blanks: Regression, table: Dataset, twin: Dataset, luck: Floats
    ) -> Floats:
        """A blank that is filled takes its expected value and some other row's residual."""
        is_blank = np.isnan(values)
        chances = self._blank_share + np.array([blanks.departure(t)[:, 0] for t in (table, twin)])
        before, after = np.clip(np.where(is_blank, chances, 1 - chances), _LEAST_CHANCE, 1)
        leaving = 1 - after / before
        movers = np.flatnonzero(luck < leaving)
        places = (luck[movers] / leaving[movers] * len(self._residuals)).astype(int)
        filled = self._regression.departure(twin)[movers, 0] + self._residuals[places]
        filled = np.maximum(filled.round() if self._is_whole else filled, self._least)
        values[movers] = np.where(is_blank[movers], filled, np.nan)
        return values


class _Switch:
    def __init__(
        self,
        sample: Dataset,
        column: str,
        causes: Sequence[str],
        categorical: Sequence[str],
        weights: Floats,
    ) -> None:
        labels = sample.labels(column)
        codes, firsts = in_order_of_appearance(labels.codes)
        if len(firsts) > MOST_LABELS:
            raise DataError(
                f"{sample.name}: column {column!r} has {len(firsts):,} labels, and a column with "
                f"`causes` may have {MOST_LABELS}. Measure it with proxy_strength instead."
            )
        self._column, self._values = column, decoded(sample.arrow(column)).take(firsts)
        self._codes = {label_key(labels.names[c]): at for at, c in enumerate(labels.codes[firsts])}
        marks = np.eye(len(firsts))[codes]
        self._shares = np.average(marks, axis=0, weights=weights)
        self._regression = Regression(sample, causes, categorical, marks, weights)

    def move(self, table: Dataset, twin: Dataset, luck: Floats) -> pa.ChunkedArray:
        labels, rows = table.labels(self._column), np.arange(table.size)
        own = np.array([self._codes.get(label_key(n), -1) for n in labels.names])[labels.codes]
        before, after = self._chances(table), self._chances(twin)
        leaving = np.where(own < 0, 0, 1 - after[rows, own] / before[rows, own])
        movers = np.flatnonzero(luck < leaving)
        gains = np.maximum(after[movers] - before[movers], 0).cumsum(axis=1)
        reach = luck[movers] / leaving[movers] * gains[:, -1]
        rows[movers] = table.size + (gains > reach[:, None]).argmax(axis=1)
        column = decoded(table.arrow(self._column))
        return pa.chunked_array([*column.chunks, *self._values.cast(column.type).chunks]).take(rows)

    def _chances(self, table: Dataset) -> Floats:
        chances = np.maximum(self._shares + self._regression.departure(table), _LEAST_CHANCE)
        scaled: Floats = chances / chances.sum(axis=1, keepdims=True)
        return scaled
