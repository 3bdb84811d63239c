"""scikit-learn estimators and pipelines, and other objects that predict as they do."""

from typing import Any

from fairgate.arrays import Floats
from fairgate.errors import ModelError
from fairgate.models.digests import LiveModel
from fairgate.models.failures import refusing_unloadable
from fairgate.models.inputs import Column, Form, Input
from fairgate.models.margins import declared_offsets
from fairgate.models.recognising import comes_from, name_of
from fairgate.models.sklearn_steps import Tracer
from fairgate.models.sklearn_threads import is_plain
from fairgate.models.tabular import as_frame
from fairgate.policy.model import ModelSpec
from fairgate.policy.schema import Policy


class SklearnModel(LiveModel):
    is_thread_safe = True

    def __init__(self, estimator: Any, spec: ModelSpec) -> None:
        name, self.live = name_of(estimator), estimator
        if comes_from(estimator, "sklearn"):
            from sklearn.utils.validation import check_is_fitted

            with refusing_unloadable(name):
                check_is_fitted(estimator)
        stored = list(getattr(estimator, "feature_names_in_", ()))
        count = len(stored) or getattr(estimator, "n_features_in_", len(spec.features or ()))
        self._tracer = Tracer()
        self._tracer.follow(estimator, list(range(count)))
        # A column that the pipeline drops unread is no input, and the data need not have it.
        self._used = [at for at in range(count) if at in self._tracer.read or not stored]
        self._names = [stored[at] for at in self._used] if stored else None
        super().__init__(name, spec, self._names, count or None)
        self._by_position = hasattr(estimator, "n_features_in_") and not stored
        for at, feature in zip(self._used, self.features, strict=True):
            if at in self._tracer.recoded:
                self.declared_categorical.append(feature)
            elif at in self._tracer.coded:
                self.require_levels(feature)
        self.known_inputs = [self._tracer.inputs.get(at, Input(Form.STORED)) for at in self._used]
        self.is_single_threaded = is_plain(estimator)
        self.may_mix_rows = not self.is_single_threaded
        self.facts["estimator"] = type(estimator).__name__
        self.classes = list(getattr(estimator, "classes_", ())) or None
        if self.classes and not hasattr(estimator, "predict_proba"):
            raise ModelError(
                f"{name}: this classifier gives labels but no probabilities. Calibrate it with "
                "CalibratedClassifierCV, or put its decisions in a `decision.column`."
            )
        if hasattr(estimator, "predict_proba") and not self.classes:
            raise ModelError(
                f"{name}: it has `predict_proba`, but no `classes_` to say whose probabilities "
                "those are. Add them, or pass a function that gives the score."
            )

    def offsets(self, policy: Policy) -> list[str]:
        """scikit-learn's own estimators have no offset, but a booster in a pipeline may."""
        return super().offsets(policy) if self._tracer.has_guest else declared_offsets(self.spec)

    def predict(self, columns: list[Column], offset: Floats | None) -> Any:
        frame = as_frame(self._names or self.features, columns)
        inputs = frame.to_numpy() if self._by_position else frame
        return self.live.predict_proba(inputs) if self.classes else self.live.predict(inputs)
