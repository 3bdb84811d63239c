"""Fitted statsmodels regressions, made from a formula or from arrays."""

import re
from hashlib import sha256
from types import SimpleNamespace
from typing import Any

import numpy as np
from statsmodels.base.model import Results

from fairgate.arrays import Floats
from fairgate.errors import ModelError
from fairgate.models.contents import holds_only
from fairgate.models.inputs import Column, Input
from fairgate.models.margins import declared_offsets
from fairgate.models.recognising import name_of
from fairgate.models.statsmodels_formula import computes_terms, formula_inputs
from fairgate.models.tabular import TabularModel, as_frame, as_matrix
from fairgate.policy.model import ModelSpec
from fairgate.policy.schema import Policy

# Others, such as zero-inflated and additive models, need more than one table of inputs.
_SUPPORTED = (
    *("GLM", "GEE", "Logit", "Probit", "OLS", "WLS"),
    *("Poisson", "GeneralizedPoisson", "NegativeBinomial", "NegativeBinomialP"),
)
_REENTRANT = (
    "builtins",
    "collections",
    "copyreg",
    "numpy",
    "patsy",
    "scipy",
    "statsmodels",
    "types",
)


class StatsmodelsModel(TabularModel):
    is_thread_safe = True

    def __init__(self, results: Any, spec: ModelSpec) -> None:
        name, model = name_of(results), getattr(results, "model", None)
        kind = type(model).__name__
        if model is None or kind not in _SUPPORTED:
            raise ModelError(
                f"{name}: this is not the result of `fit` on one of {', '.join(_SUPPORTED)}. Pass "
                "that, or a function that gives the score."
            )
        self._results, self._intercept = _without_training_rows(results), None
        self._formula = formula_inputs(model) if hasattr(model, "formula") else None
        if self._formula is None:
            at, count = model.data.const_idx, len(results.params) - getattr(model, "k_extra", 0)
            # `remove_data` takes an array's generated names with it.
            generated = ["const" if each == at else f"x{each}" for each in range(count)]
            columns = list(model.exog_names or generated)[:count]
            if at is not None and str(columns[at]).casefold() in ("const", "intercept"):
                self._intercept = int(at)
                del columns[at]
            is_unnamed = all(re.fullmatch(r"x?\d+", str(column)) for column in columns)
            has_names = not is_unnamed or (not spec.features and _was_given_frame(model))
            super().__init__(name, spec, [*map(str, columns)] if has_names else None, len(columns))
        else:
            super().__init__(name, spec, list(self._formula))
        plain = [Input()] * len(self.features)
        self.known_inputs = list(self._formula.values()) if self._formula else plain
        self.may_mix_rows = self._formula is not None and computes_terms(model)
        self.is_single_threaded = holds_only(self._results, _is_reentrant)
        self.facts["estimator"] = kind
        if family := getattr(model, "family", None):
            self.facts["family"] = f"{type(family).__name__}, {type(family.link).__name__} link"
        described = (self.facts, model.exog_names, np.asarray(results.params).tolist())
        self.sha256 = sha256(ascii(described).encode()).hexdigest()
        # A model without one has no such attribute, or else a flag that says so.
        self._trained_with = [
            term
            for term in ("exposure", "offset")
            if getattr(model, f"_has_{term}", hasattr(model, term))
        ]

    @property
    def takes_offset(self) -> bool:
        return bool(self._trained_with)

    def offsets(self, policy: Policy) -> list[str]:
        """The library leaves both out of a prediction unless it is given them again."""
        if self._trained_with == ["exposure"] and policy.exposure and not self.spec.offset:
            return [f"log({policy.exposure})"]
        terms = declared_offsets(self.spec)
        if len(terms) < len(self._trained_with):
            examples = {"exposure": f"log({policy.exposure or 'COLUMN'})", "offset": "COLUMN"}
            raise ModelError(
                f"{self.name}: the model was trained with an {' and an '.join(self._trained_with)}"
                ". Say where the data hold that, as `COLUMN` or `log(COLUMN)`: `model: {offset: "
                f"[{', '.join(examples[term] for term in self._trained_with)}]}}`."
            )
        return terms

    def predict(self, columns: list[Column], offset: Floats | None) -> Any:
        if self._formula is not None:
            inputs = as_frame(list(self._formula), columns)
        else:
            if self._intercept is not None:
                columns.insert(self._intercept, np.ones(len(columns[0])))
            inputs = as_matrix(columns)
        return self._results.predict(inputs, **({} if offset is None else {"offset": offset}))


def _without_training_rows(results: Any) -> Any:
    """Pickled whole, it would carry them all, and read its formula again among other names."""
    model, bare = results.model, object.__new__(type(results.model))
    kept = {
        key: value
        for key, value in vars(model).items()
        if key in ("family", "formula", "model_spec") or np.isscalar(value)
    }
    getattr(bare, "__setstate__", vars(bare).update)(kept)
    designs = vars(model.data).keys() & {"design_info", "model_spec"}
    bare.data = SimpleNamespace(**{key: getattr(model.data, key) for key in designs})
    return Results(bare, np.asarray(results.params))


def _is_reentrant(_: object, module: str) -> bool:
    return module.partition(".")[0] in _REENTRANT


def _was_given_frame(model: Any) -> bool:
    """If so, `x1` and `x2` are real names, and not the ones that statsmodels makes up."""
    return hasattr(model.data.orig_exog, "columns")
