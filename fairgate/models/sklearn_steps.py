"""Follows each input through a pipeline, to find who reads it and what categories they know."""

from typing import Any

import pandas as pd

from fairgate.models.categories import level_text
from fairgate.models.inputs import Form, Input
from fairgate.models.lightgbm_text import parse_model_text
from fairgate.models.recognising import comes_from

Origins = list[int | None]
"""For each column that a step is given, the input that it still is, unchanged, if any."""

_ENCODERS = ("OneHotEncoder", "OrdinalEncoder", "TargetEncoder")
# Wrappers that hand their input on as it is, and where each keeps what it wraps.
_WRAPPERS = {
    "FixedThresholdClassifier": "estimator_",
    "FrozenEstimator": "estimator",
    "GridSearchCV": "best_estimator_",
    "HalvingGridSearchCV": "best_estimator_",
    "HalvingRandomSearchCV": "best_estimator_",
    "RandomizedSearchCV": "best_estimator_",
    "TransformedTargetRegressor": "regressor_",
    "TunedThresholdClassifierCV": "estimator_",
}
_ENSEMBLES = ("StackingClassifier", "StackingRegressor", "VotingClassifier", "VotingRegressor")


class Tracer:
    def __init__(self) -> None:
        self.inputs: dict[int, Input] = {}
        """The inputs whose categories were found."""
        self.read: set[int | None] = set()
        self.recoded: set[int | None] = set()
        """Those that XGBoost takes as categories, and matches with its own by value."""
        self.coded: set[int | None] = set()
        """Those that it takes as categories by position, having kept none of its own."""
        self.has_guest = False
        """Whether any step is from another library."""

    def follow(self, step: Any, origins: Origins) -> Origins:
        """The origins of the step's output. Empty once all have been changed."""
        if step in (None, "passthrough"):
            return origins
        if hasattr(step, "named_steps"):
            for _, each in step.steps:
                origins = self.follow(each, origins)
            return origins
        kind = type(step).__name__ if comes_from(step, "sklearn") else None
        self.has_guest |= kind is None
        if not origins:
            return []
        if kind == "ColumnTransformer":
            return self._follow_columns(step, origins)
        if kind in _WRAPPERS:
            return self.follow(getattr(step, _WRAPPERS[kind]), origins)
        self.read.update(origins)
        if kind == "FunctionTransformer" and step.func is None:
            return origins
        if kind == "SimpleImputer":
            kept = ~pd.isna(step.statistics_) | step.keep_empty_features
            flags = len(step.indicator_.features_) if step.add_indicator else 0
            return [at for at, keep in zip(origins, kept, strict=True) if keep] + [None] * flags
        if kind in _ENCODERS:
            for origin, levels in zip(origins, step.categories_, strict=True):
                self._note(origin, Form.LABEL, levels.tolist())
        elif comes_from(step, "lightgbm"):
            text = parse_model_text(step.booster_.model_to_string(), "the pipeline's booster")
            if len(text.categorical) == len(text.levels):
                for position, levels in zip(text.categorical, text.levels, strict=True):
                    self._note(origins[position], Form.CATEGORY, levels)
        elif comes_from(step, "xgboost"):
            booster = step.get_booster()
            keeps_own = hasattr(booster, "get_categories") and not booster.get_categories().empty()
            forms = zip(origins, booster.feature_types or (), strict=False)
            (self.recoded if keeps_own else self.coded).update(o for o, f in forms if f == "c")
        for member in _members(step, kind):
            self.follow(member, origins)
        return []

    def _follow_columns(self, transformer: Any, origins: Origins) -> Origins:
        from sklearn.utils import _safe_indexing

        names = getattr(transformer, "feature_names_in_", None)
        given = pd.DataFrame([origins], columns=names, dtype=object)
        output: Origins = []
        for name, step, columns in transformer.transformers_:
            span = transformer.output_indices_[name]
            if step != "drop" and (width := span.stop - span.start):
                chosen = _safe_indexing(given, columns, axis=1).to_numpy().ravel().tolist()
                output += self.follow(step, chosen) or [None] * width
        self.read.update(output)
        return output

    def _note(self, origin: int | None, form: Form, levels: list[object]) -> None:
        """Several encoders may read one input, as in the folds of a calibrated model."""
        if origin is None:
            return
        earlier = self.inputs.get(origin, Input(form))
        both = [*(earlier.levels or ()), *levels]
        merged = {(level_text(level), level == ""): level for level in both}
        self.inputs[origin] = Input(earlier.form, list(merged.values()))


def _members(step: Any, kind: str | None) -> list[Any]:
    """The estimators inside a step that are each given all of its input."""
    if kind in _ENSEMBLES:
        return list(step.estimators_)
    if kind == "CalibratedClassifierCV":
        return [fold.estimator for fold in step.calibrated_classifiers_]
    if kind == "FeatureUnion":
        return [each for _, each in step.transformer_list if each != "drop"]
    if kind in ("HistGradientBoostingClassifier", "HistGradientBoostingRegressor"):
        # It has no public record of its categories.
        return [step._preprocessor]
    return []
