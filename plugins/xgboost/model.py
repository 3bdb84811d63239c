"""XGBoost's files, Boosters and scikit-learn estimators."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import xgboost

from fairgate.plugin_api import Link, ModelSpec, Policy, name_of
from fairgate.plugin_api.data import Floats
from fairgate.plugin_api.models import (
    Column,
    Form,
    Input,
    TabularModel,
    apply_link,
    as_matrix,
    refusing_unloadable,
    settle_link,
)

_LINKS: dict[str, Link] = {
    **dict.fromkeys(("binary:logistic", "reg:logistic"), "logit"),
    **dict.fromkeys(("count:poisson", "reg:gamma", "reg:tweedie"), "log"),
    **dict.fromkeys(("reg:squarederror", "reg:absoluteerror", "reg:pseudohubererror"), "identity"),
}


class XGBoostModel(TabularModel):
    is_thread_safe, may_mix_rows = True, False

    def __init__(self, source: Any, spec: ModelSpec) -> None:
        name = name_of(source)
        with refusing_unloadable(name):
            content, kind = _content_and_kind(source)
            self.booster = xgboost.Booster(model_file=bytearray(content))
        self.sha256 = sha256(content).hexdigest()
        super().__init__(name, spec, self.booster.feature_names, self.booster.num_features())
        if isinstance(source, Path):
            kind = json.loads(self.booster.attr("scikit_learn") or "{}").get("_estimator_type")
        # An estimator stops at its best round, and a Booster uses every tree.
        best = self.booster.attr("best_iteration") if kind else None
        self._rounds = int(best) + 1 if best else self.booster.num_boosted_rounds()
        self._missing = getattr(source, "missing", np.nan)
        learner = json.loads(self.booster.save_config())["learner"]
        self._is_linear = learner["gradient_booster"]["name"] == "gblinear"
        objective, settings = learner["objective"]["name"], learner["learner_model_param"]
        self.facts |= {"objective": objective, "rounds": self._rounds}
        if kind == "classifier":
            self.classes = list(range(max(int(settings["num_class"]), 2)))
        # A custom objective is saved as the default one, but leaves the intercept unfitted.
        is_default = objective == "reg:squarederror"
        is_unfitted = np.all(np.equal(json.loads(settings["base_score"]), 0.5))
        self._is_raw = objective == "binary:logitraw" or bool(
            is_default and (is_unfitted or spec.link)
        )
        self.link = settle_link(
            name, spec, objective, _LINKS.get(objective), is_custom=self._is_raw
        )
        self.known_inputs = self._stored_inputs()

    def _stored_inputs(self) -> list[Input]:
        kinds = self.booster.feature_types or ["float"] * len(self.features)
        stored = _stored_levels(self.booster) if "c" in kinds else {}
        inputs = []
        for position, (feature, kind) in enumerate(zip(self.features, kinds, strict=True)):
            if kind == "c" and position not in stored:
                self.require_levels(feature)
            inputs.append(Input(Form.CODE, stored[position]) if position in stored else Input())
        return inputs

    def offsets(self, policy: Policy) -> list[str]:
        if policy.exposure:
            reason = "an offset replaces XGBoost's intercept, so even a rate depends on it"
            self.require_offset(policy, reason)
        return super().offsets(policy)

    def predict(self, columns: list[Column], offset: Floats | None) -> Any:
        inputs = as_matrix(columns, np.float32)
        wants_margin = offset is not None or self._is_raw
        no_intercept = None if offset is None else np.zeros(len(inputs), np.float32)
        if self._is_linear:
            matrix = xgboost.DMatrix(inputs, missing=self._missing, base_margin=no_intercept)
            output = self.booster.predict(
                matrix, output_margin=wants_margin, validate_features=False
            )
        else:
            output = self.booster.inplace_predict(
                inputs,
                iteration_range=(0, self._rounds),
                predict_type="margin" if wants_margin else "value",
                missing=self._missing,
                validate_features=False,
                base_margin=no_intercept,
            )
        return apply_link(self.link, output, offset) if wants_margin and self.link else output


def _content_and_kind(source: Any) -> tuple[bytes, str | None]:
    if isinstance(source, Path):
        return source.read_bytes(), None
    if isinstance(source, xgboost.Booster):
        return bytes(source.save_raw()), None
    kind = "classifier" if isinstance(source, xgboost.XGBClassifier) else "regressor"
    return bytes(source.get_booster().save_raw()), kind


def _stored_levels(booster: Any) -> dict[int, list[object]]:
    """By position. XGBoost keeps them from 3.1 on, for a model trained on a frame."""
    if not hasattr(booster, "get_categories"):
        return {}
    categories = booster.get_categories(export_to_arrow=True)
    if categories.empty():
        return {}
    listed = enumerate(levels for _, levels in categories.to_arrow())
    return {at: levels.to_pylist() for at, levels in listed if levels and _is_intact(levels)}


def _is_intact(levels: pa.Array) -> bool:
    """XGBoost measures labels in characters but cuts them in bytes, garbling all but ASCII."""
    if not pa.types.is_string(levels.type):
        return True
    return all(label.isascii() for label in levels.view(pa.binary()).to_pylist())
