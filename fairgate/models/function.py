"""A Python function from a pandas frame to one score a row, such as a scorecard or a tariff."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from fairgate.arrays import Floats
from fairgate.errors import ModelError
from fairgate.models.digests import LiveModel
from fairgate.models.inputs import Column, Form, Input
from fairgate.models.margins import declared_offsets
from fairgate.models.recognising import name_of
from fairgate.policy.model import ModelSpec
from fairgate.policy.schema import Policy


class FunctionModel(LiveModel):
    # One call, as it may rebase its prices on the whole book.
    is_row_wise, is_thread_safe = False, True

    def __init__(self, function: Callable[[pd.DataFrame], Any], spec: ModelSpec) -> None:
        super().__init__(name_of(function), spec, None)
        self.live, self.known_inputs = function, [Input(Form.STORED)] * len(self.features)
        self.is_row_wise = getattr(function, "is_row_wise", False) is True
        owner = getattr(function, "__self__", None)
        if hasattr(owner, "classes_"):
            raise ModelError(
                f"{self.name}: a classifier's method gives labels, or every class's probability. "
                "Pass the classifier itself."
            )

    def offsets(self, policy: Policy) -> list[str]:
        return declared_offsets(self.spec)

    def predict(self, columns: list[Column], offset: Floats | None) -> Any:
        frame = own_frame(self.features, columns)
        rows, scores = frame.index, self.live(frame)
        if not isinstance(scores, pd.Series | pd.DataFrame) or scores.index.equals(rows):
            return scores
        if not scores.index.sort_values().equals(rows):
            raise ModelError(
                f"{self.name}: its result has other rows than the frame that it was given. Keep "
                "the frame's index."
            )
        return scores.sort_index()


def own_frame(names: Sequence[str], columns: Sequence[Column]) -> pd.DataFrame:
    """A copy, which a model is free to change. Text is typed as such even where all is blank."""
    frame = pd.DataFrame(dict(zip(names, columns, strict=True)))
    for name, column in zip(names, columns, strict=True):
        is_untyped = frame[name].dtype == object and len(column)
        if is_untyped and isinstance(column[0], float) and frame[name].isna().all():
            frame[name] = frame[name].astype(pd.Series([""]).dtype)
    return frame
