"""CatBoost's files and live models."""

import json
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import catboost
import numpy as np
import pyarrow as pa

from fairgate.plugin_api import Link, ModelError, ModelSpec, name_of
from fairgate.plugin_api.data import Dataset, Floats
from fairgate.plugin_api.models import (
    Column,
    Form,
    Input,
    TabularModel,
    apply_link,
    as_frame,
    refusing_unloadable,
    settle_link,
)

from .levels import Levels

_LINKS: dict[str, Link] = {
    **dict.fromkeys(("Logloss", "CrossEntropy"), "logit"),
    **dict.fromkeys(("Poisson", "Tweedie"), "log"),
    **dict.fromkeys(("RMSE", "MAE", "MAPE", "Quantile", "Huber", "Expectile"), "identity"),
}


class CatBoostModel(TabularModel):
    # Each call has a fixed cost, and its predict is quick enough for that to show.
    batch_rows = 500_000
    is_thread_safe, may_mix_rows = True, False

    def __init__(self, source: Any, spec: ModelSpec) -> None:
        name = name_of(source)
        with refusing_unloadable(name):
            content = source.read_bytes() if isinstance(source, Path) else _saved(source)
            self.booster = _loaded(content)
        self.sha256 = sha256(content).hexdigest()
        if self.booster.get_text_feature_indices() or self.booster.get_embedding_feature_indices():
            raise ModelError(
                f"{name}: text and embedding inputs are not supported. Pass a function that "
                "gives the score."
            )
        stored = self.booster.feature_names_
        is_unnamed = stored == [str(position) for position in range(len(stored))]
        super().__init__(name, spec, None if is_unnamed else stored, len(stored))
        settings = json.loads(dict(self.booster.get_metadata()).get("params", "{}"))
        objective = self.facts["objective"] = settings.get("loss_function", {}).get("type", "")
        is_custom = not objective or "UserDefined" in objective
        self.link = settle_link(name, spec, objective, _LINKS.get(objective), is_custom=is_custom)
        self.classes = np.asarray(self.booster.classes_).tolist() or None
        if objective == "CrossEntropy":
            self.classes = self.classes or [0, 1]
        self._categorical = self.booster.get_cat_feature_indices()
        undeclared = {self.features[at] for at in self._categorical} - self.declared_levels.keys()
        with refusing_unloadable(name):
            self._levels = Levels(self.booster) if undeclared else None
        self.known_inputs = [
            Input(Form.CATEGORY if at in self._categorical else Form.NUMBER)
            for at in range(len(stored))
        ]

    def inputs(self, dataset: Dataset) -> list[Input]:
        categorical = {at: self.features[at] for at in self._categorical}
        undeclared = {at: n for at, n in categorical.items() if n not in self.declared_levels}
        levels = self._levels.among(dataset, undeclared) if self._levels else {}
        return [
            Input(Form.CATEGORY, levels.get(at)) if at in categorical else self._number(dataset, n)
            for at, n in enumerate(self.features)
        ]

    def _number(self, dataset: Dataset, name: str) -> Input:
        """CatBoost converts integers as it predicts, for less than a copy of them would cost."""
        is_declared = name in self.declared_levels or name in self.declared_categorical
        is_plain = pa.types.is_integer(dataset.arrow(name).type) and not is_declared
        return Input(Form.STORED if is_plain else Form.NUMBER)

    def predict(self, columns: list[Column], offset: Floats | None) -> Any:
        for at in self._categorical:
            if columns[at].isna().any():
                raise ModelError(
                    f"{self.name}: column {self.features[at]!r} has blanks, and CatBoost takes no "
                    "blank category. Fill them as they were filled in training."
                )
        pool = catboost.Pool(
            as_frame(self.booster.feature_names_, columns), cat_features=self._categorical
        )
        if self.link:
            return apply_link(self.link, self.booster.predict(pool, "RawFormulaVal"), offset)
        return self.booster.predict(pool, "Probability" if self.classes else "RawFormulaVal")


def _loaded(content: bytes) -> Any:
    """CatBoost checks a file's length, but reads past the end of bytes that were cut short."""
    with TemporaryDirectory() as folder:
        (file := Path(folder, "model.cbm")).write_bytes(content)
        return catboost.CatBoost().load_model(str(file))


def _saved(model: Any) -> bytes:
    with TemporaryDirectory() as folder:
        model.save_model(str(file := Path(folder, "model.cbm")))
        return file.read_bytes()
