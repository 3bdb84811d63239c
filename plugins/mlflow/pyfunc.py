"""A custom pyfunc. Nothing says whether it gives scores or labels, so its output must show it."""

from typing import Any

import numpy as np
import pandas as pd

from fairgate.arrays import Floats
from fairgate.errors import ModelError, suggest
from fairgate.models.digests import LiveModel
from fairgate.models.function import own_frame
from fairgate.models.inputs import Column, Form, Input
from fairgate.models.margins import declared_offsets
from fairgate.policy.model import ModelSpec
from fairgate.policy.schema import Policy


class PyfuncModel(LiveModel):
    # One call, as its code may rebase its prices on the whole book.
    is_row_wise = False
    is_thread_safe = may_give_labels = True

    def __init__(self, model: Any, spec: ModelSpec) -> None:
        self.live, schema = model, model.metadata.get_input_schema()
        is_named = schema is not None and schema.has_input_names()
        self._names = schema.input_names() if is_named else None
        super().__init__("the pyfunc", spec, self._names)
        self._types = schema.numpy_types() if is_named else [np.dtype(object)] * len(self.features)
        forms = (Form.NUMBER if kind.kind == "f" else Form.STORED for kind in self._types)
        self.known_inputs = list(map(Input, forms))
        if spec.output:
            self.facts["output"] = spec.output

    def offsets(self, policy: Policy) -> list[str]:
        return declared_offsets(self.spec)

    def predict(self, columns: list[Column], offset: Floats | None) -> Any:
        typed = list(map(_as_signed_for, columns, self._types))
        frame = own_frame(self._names or self.features, typed)
        rows, output = frame.index, pd.DataFrame(self.live.predict(frame))
        if not output.index.equals(rows):
            raise ModelError(
                f"{self.name}: its result has other rows than the frame that it was given, or "
                "another order. Have it keep the frame's index."
            )
        scores = self._chosen(output.rename(columns=str)).infer_objects().to_numpy()
        if scores.dtype.kind not in "fiu":
            raise ModelError(
                f"{self.name}: it gives labels, not scores. Have it give a probability, or name "
                "the model by a URI if it is a classifier that was logged in its own flavour."
            )
        return scores

    def _chosen(self, output: pd.DataFrame) -> "pd.Series[Any]":
        names, wanted = list(output.columns), self.spec.output
        if wanted is None and len(names) != 1:
            # The names may be classes or values from the data, so only their number is given.
            raise ModelError(
                f"{self.name}: it gives {len(names)} values a row. Name the one that is the score, "
                "or give its position from 0 if they have no names: `model: {output: 1}`."
            )
        if wanted is not None and wanted not in names:
            raise ModelError(f"{self.name}: it has no output {wanted!r}. {suggest(wanted, names)}")
        return output[wanted or names[0]]


def _as_signed_for(column: Column, kind: "np.dtype[Any]") -> Column:
    """MLflow refuses a wider type than the signature's, even if every value fits."""
    if kind.kind not in "fi" or column.dtype.kind not in "fi":
        return column
    with np.errstate(invalid="ignore"):
        narrowed = column.astype(kind)
    return narrowed if kind.kind == "f" or np.array_equal(narrowed, column) else column
