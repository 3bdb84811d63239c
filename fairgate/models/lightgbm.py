"""LightGBM models. Inputs are matched by name, since the library goes by position."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import lightgbm

from fairgate.arrays import Floats
from fairgate.data.dataset import Dataset
from fairgate.errors import ModelError
from fairgate.models.failures import refusing_unloadable
from fairgate.models.inputs import Column, Form, Input, is_quantity
from fairgate.models.lightgbm_text import parse_model_text
from fairgate.models.margins import apply_link, settle_link
from fairgate.models.model import Model
from fairgate.models.recognising import name_of
from fairgate.models.tabular import TabularModel, as_matrix
from fairgate.policy.model import Link, ModelSpec

_LINKS: dict[str, Link] = {
    "binary sigmoid:1": "logit",
    "cross_entropy": "logit",
    **dict.fromkeys(("poisson", "gamma", "tweedie"), "log"),
    **dict.fromkeys(
        ("regression", "regression_l1", "huber", "fair", "quantile", "mape"), "identity"
    ),
}


def load_lightgbm(source: Any, spec: ModelSpec) -> Model:
    """`source` is a file, a Booster or a scikit-learn estimator."""
    name = name_of(source)
    if isinstance(source, Path):
        return LightGBMModel(source.read_bytes(), name, spec)
    with refusing_unloadable(name):
        booster = source if isinstance(source, lightgbm.Booster) else source.booster_
        classes = list(source.classes_) if isinstance(source, lightgbm.LGBMClassifier) else None
    return LightGBMModel(booster.model_to_string().encode(), name, spec, classes)


class LightGBMModel(TabularModel):
    is_thread_safe, may_mix_rows = True, False

    def __init__(
        self, content: bytes, name: str, spec: ModelSpec, classes: Sequence[object] | None = None
    ) -> None:
        self.sha256, self.classes = sha256(content).hexdigest(), classes
        text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        self._text = parse_model_text(text, name)
        with refusing_unloadable(name):
            self.booster = lightgbm.Booster(model_str=self._text.loadable)
        if (outputs := self.booster.num_model_per_iteration()) > 1 and not classes:
            raise ModelError(
                f"{name}: the model has {outputs} classes, and a gate needs one score a row. "
                "Put the score that decisions rest on in a column, and name it as `score.column`."
            )
        stored = self.booster.feature_name()
        is_unnamed = stored == [f"Column_{position}" for position in range(len(stored))]
        super().__init__(name, spec, None if is_unnamed else stored, len(stored))
        self.known_inputs = [
            Input(Form.CODE if at in self._text.categorical else Form.NUMBER)
            for at in range(len(stored))
        ]
        objective = self.facts["objective"] = self._text.header.get("objective", "custom")
        self._is_custom = objective == "custom"
        # A random forest's raw output is the sum of its trees, and its margin is their mean.
        own = None if "\naverage_output\n" in text else _LINKS.get(objective)
        self.link = settle_link(name, spec, objective, own, is_custom=self._is_custom)

    def inputs(self, dataset: Dataset) -> list[Input]:
        """The file lists each pandas category's levels, but not whose they are."""
        levels, named = self._text.levels, self.declared_categorical
        if levels and not named:
            # An ordered category is split like a number, so only its text gives it away.
            named = [
                name
                for position, name in enumerate(self.features)
                if position in self._text.categorical or not is_quantity(dataset, name)
            ]
        owners = [name for name in self.features if name in named]
        is_guess = not self.declared_categorical
        if len(owners) != len(levels) or (is_guess and self._has_rival(dataset, owners)):
            raise ModelError(
                f"{self.name}: {len(levels)} of the model's inputs were pandas categories, and "
                "the file does not say which. List them: `model: {categorical: [...]}`."
            )
        known = dict(zip(owners, levels, strict=True))
        return [Input(Form.CODE, known[n]) if n in known else Input() for n in self.features]

    def _has_rival(self, dataset: Dataset, owners: list[str]) -> bool:
        """Whether numeric levels could be an ordered category's, which looks like 0, 1, 2, ..."""
        ranges = dict(zip(self.features, self._text.header["feature_infos"].split(), strict=True))
        others = {span for name, span in ranges.items() if name not in owners}
        return any(
            f"[0:{len(levels) - 1}]" in others and levels != list(range(len(levels)))
            for name, levels in zip(owners, self._text.levels, strict=True)
            if is_quantity(dataset, name)
        )

    def predict(self, columns: list[Column], offset: Floats | None) -> Any:
        if offset is None and not self._is_custom:
            return self.booster.predict(as_matrix(columns))
        assert self.link
        margin: Any = self.booster.predict(as_matrix(columns), raw_score=True)
        return apply_link(self.link, margin, offset)
