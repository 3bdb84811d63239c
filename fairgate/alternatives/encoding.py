"""Turns inputs into numbers, so that no saved model holds a rare label or one row's value."""

import numpy as np

from fairgate.alternatives.candidate import Level
from fairgate.arrays import Floats
from fairgate.data.dataset import Dataset
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.models.inputs import Form, Input, holds_text, read_input, read_numbers


def encode(
    dataset: Dataset, column: str, *, is_category: bool
) -> tuple[Floats, list[Level] | None]:
    """A category's codes and levels, or a number's values. Blanks and rare labels are NaN."""
    if not is_category:
        return _without_extremes(read_numbers(dataset, column)), None
    labels = dataset.labels(column)
    common = labels.counts >= FEWEST_PUBLISHED_ROWS
    names = [name for name, kept in zip(labels.names, common, strict=True) if kept and name]
    # pandas matches categories by type as well, for whoever serves the model.
    is_whole = not holds_text(dataset, column) and all(n.lstrip("-").isdecimal() for n in names)
    levels: list[Level] = [int(name) if is_whole else name for name in names]
    return read_encoded(dataset, column, levels), levels


def read_encoded(dataset: Dataset, column: str, levels: list[Level] | None) -> Floats:
    """As a saved candidate reads its inputs."""
    values: Floats = read_input(dataset, column, form_of(levels))[0]
    return values


def form_of(levels: list[Level] | None) -> Input:
    return Input() if levels is None else Input(Form.CODE, levels)


def _without_extremes(values: Floats) -> Floats:
    """LightGBM writes each input's least and greatest value into the model's file."""
    finite, rank = values[np.isfinite(values)], FEWEST_PUBLISHED_ROWS
    if len(finite) < 2 * rank:
        return np.full(len(values), np.nan)
    ranked = np.partition(finite, [rank - 1, -rank])
    return np.asarray(values.clip(ranked[rank - 1], ranked[-rank]))
