"""ONNX files, graphs and sessions, scored by ONNX Runtime in the precision that they declare."""

import os
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from fairgate.plugin_api import ModelError, ModelSpec, name_of, suggest
from fairgate.plugin_api.data import Array, Floats
from fairgate.plugin_api.models import (
    Column,
    Form,
    Input,
    TabularModel,
    apply_link,
    as_matrix,
    refusing_unloadable,
)

from .graph import class_labels, coded_features, encoded_levels, expose_probabilities

_ERRORS_ONLY_WHEN_FATAL = 4


class ONNXModel(TabularModel):
    is_thread_safe = True

    def __init__(self, source: Any, spec: ModelSpec) -> None:
        name = name_of(source)
        with refusing_unloadable(name):
            content = _content(source)
            model = onnx.load_model_from_string(content)
            if any(map(onnx.external_data_helper.uses_external_data, model.graph.initializer)):
                raise ModelError(
                    f"{name}: its weights are in other files, which the evidence would not cover. "
                    "Save it as one file."
                )
            self.classes = class_labels(model.graph)
            expose_probabilities(model.graph)
            self._graph = model.SerializeToString()
            self._shapes = {feed.name: feed.shape for feed in self._session.get_inputs()}
        self.sha256 = sha256(content).hexdigest()
        self._positions, count = {}, 0
        for feed, shape in self._shapes.items():
            width = shape[1] if len(shape) > 1 else 1
            width = width if isinstance(width, int) else len(spec.features or ())
            self._positions[feed], count = list(range(count, count + width)), count + width
        is_named = all(len(positions) == 1 for positions in self._positions.values())
        super().__init__(name, spec, list(self._positions) if is_named else None, count)
        kinds = {each.name: each.type.tensor_type.elem_type for each in model.graph.input}
        self._types = {n: onnx.helper.tensor_dtype_to_np_dtype(kinds[n]) for n in self._positions}
        self._levels = encoded_levels(model.graph, self._positions)
        for position in sorted(coded_features(model.graph, self._positions)):
            self.require_levels(self.features[position])
        self.facts["output"] = self._choose_output()
        self.link = None if self.classes else spec.link
        self.known_inputs = [
            Input(Form.LABEL, self._levels.get(at))
            if at in self._levels or self._types[name].kind == "O"
            else Input()
            for name, positions in self._positions.items()
            for at in positions
        ]
        if any(shape[:1] == [1] for shape in self._shapes.values()):
            self.batch_rows = 1

    @cached_property
    def _session(self) -> Any:
        return _start(self._graph)

    def __getstate__(self) -> dict[str, Any]:
        """A session cannot be pickled, so each process starts its own."""
        return {key: value for key, value in vars(self).items() if key != "_session"}

    def predict(self, columns: list[Column], offset: Floats | None) -> Any:
        feeds = {}
        for feed, shape in self._shapes.items():
            kind = self._types[feed]
            fitted = [self._fit(columns[at], at, kind) for at in self._positions[feed]]
            feeds[feed] = as_matrix(fitted, kind) if len(shape) > 1 else fitted[0]
        (output,) = self._session.run([self.facts["output"]], feeds)
        return apply_link(self.link, output.squeeze(), offset).reshape(-1) if self.link else output

    def _fit(self, column: Array, position: int, kind: np.dtype[Any]) -> Array:
        if kind.kind == "O":
            # A blank is NaN, and a graph knows it as the empty string.
            return np.where(column != column, "", column)
        if kind.kind != "f" and np.any(column != np.trunc(column)):
            raise ModelError(
                f"{self.name}: the model takes whole numbers for {self.features[position]!r}, "
                "and the column has blanks or fractions. Prepare it as for the deployed model."
            )
        return column.astype(kind, copy=False)

    def _choose_output(self) -> str:
        """Labels are whole numbers or text, so only the other outputs can be the score."""
        names: list[str] = [
            output.name
            for output in self._session.get_outputs()
            if output.type in ("tensor(float)", "tensor(double)")
        ]
        if not names:
            raise ModelError(f"{self.name}: it gives only labels. Export its probabilities too.")
        if not self.spec.output and len(names) > 1:
            raise ModelError(
                f"{self.name}: its outputs are {', '.join(names)}. Name the one that holds the "
                f"score, as in `model: {{output: {names[0]}}}`."
            )
        if (chosen := self.spec.output or names[0]) not in names:
            raise ModelError(
                f"{self.name}: it has no output of scores named {chosen!r}. "
                f"{suggest(chosen, names)}"
            )
        return chosen


def _content(source: Any) -> bytes:
    if isinstance(source, Path):
        return source.read_bytes()
    if isinstance(source, onnx.ModelProto):
        return bytes(source.SerializeToString())
    # A session has no public way to give its graph back.
    return bytes(source._model_bytes or Path(source._model_path).read_bytes())


def _start(content: bytes) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Its log would repeat each error, with the values of the row that caused it.
    options.log_severity_level = _ERRORS_ONLY_WHEN_FATAL
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
