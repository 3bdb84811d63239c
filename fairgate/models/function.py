"""A Python function from a pandas frame to one score a row, such as a scorecard or a tariff."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from fairgate.arrays import Floats
from fairgate.data.dataset import Dataset
from fairgate.errors import ModelError
from fairgate.models.digests import LiveModel
from fairgate.models.inputs import Column, Form, Input
from fairgate.models.margins import declared_offsets
from fairgate.models.recognising import name_of
from fairgate.policy.model import ModelSpec
from fairgate.policy.schema import Policy


class FunctionModel(LiveModel):
    # One call, as it may rebase its prices on the whole book.
    is_row_wise = False

    def __init__(self, function: Callable[[pd.DataFrame], Any], spec: ModelSpec) -> None:
        super().__init__(name_of(function), spec, None)
        self.live = function
        owner = getattr(function, "__self__", None)
        if hasattr(owner, "classes_"):
            raise ModelError(
                f"{self.name}: a classifier's method gives labels, or every class's probability. "
                "Pass the classifier itself."
            )

    def inputs(self, dataset: Dataset) -> list[Input]:
        return [Input(Form.STORED)] * len(self.features)

    def offsets(self, policy: Policy) -> list[str]:
        return declared_offsets(self.spec)

    def predict(self, columns: list[Column], offset: Floats | None) -> Any:
        # The frame is a copy, which the function is free to change.
        frame = pd.DataFrame(dict(zip(self.features, columns, strict=True)))
        rows, scores = frame.index, self.live(frame)
        if not isinstance(scores, pd.Series | pd.DataFrame) or scores.index.equals(rows):
            return scores
        if not scores.index.sort_values().equals(rows):
            raise ModelError(
                f"{self.name}: its result has other rows than the frame that it was given. Keep "
                "the frame's index."
            )
        return scores.sort_index()
