"""A trained candidate, and the file that it is saved as."""

import json
import re
from math import log
from typing import Any, Literal, Self

import lightgbm
import numpy as np
from pydantic import BaseModel, ConfigDict, model_validator

from fairgate.alternatives.adjustments import lindholm_price
from fairgate.arrays import Floats
from fairgate.models.lightgbm_text import parse_model_text
from fairgate.models.margins import apply_link
from fairgate.models.tabular import as_matrix
from fairgate.policy.model import Link

Level = str | int | float


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Slope(_Part):
    """So much for each unit of a number, held within the range that training saw."""

    input: str
    slope: float
    low: float
    high: float
    blank: float

    def margin(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), self.blank, self.slope * values.clip(self.low, self.high))


class Points(_Part):
    """So much for each band of a number or, with no `edges`, for each level of a category."""

    input: str
    edges: list[float] | None = None
    points: list[float]
    blank: float

    def margin(self, values: Floats) -> Floats:
        slots = values if self.edges is None else np.searchsorted(self.edges, values, "right")
        slots = np.where(np.isnan(values), len(self.points), slots).astype(np.intp)
        return np.array([*self.points, self.blank])[slots]


class Candidate(_Part):
    """A margin that is the sum of an intercept, terms and trees, and a link to the score."""

    fairgate_candidate: Literal[1] = 1
    link: Link
    inputs: dict[str, list[Level] | None]
    """Each with its levels, if it is a category. Those of the trees come first."""
    intercept: float = 0
    terms: list[Slope | Points] = []
    shares: list[float] | None = None
    """If given, the trees' last input is a group, and the score is averaged over the groups."""
    trees: str | None = None
    """A LightGBM model, as text."""

    @model_validator(mode="after")
    def _terms_fit_inputs(self) -> Self:
        for term in self.terms:
            if term.input not in self.inputs:
                raise ValueError("a term names no input")
            if isinstance(term, Points):
                levels = self.inputs[term.input] or ()
                if len(term.points) != (len(levels) if term.edges is None else len(term.edges) + 1):
                    raise ValueError("a term has the wrong number of points")
        return self

    def booster(self, name: str = "the candidate") -> lightgbm.Booster | None:
        if self.trees is None:
            return None
        return lightgbm.Booster(model_str=parse_model_text(self.trees, name).loadable)

    def predict(
        self,
        columns: dict[str, Floats],
        booster: lightgbm.Booster | None,
        offset: Floats | None = None,
    ) -> Floats:
        """`booster` is this candidate's own, which a caller loads once for many batches."""
        fixed = self.intercept + sum(term.margin(columns[term.input]) for term in self.terms)
        ordered = [columns[name] for name in self.inputs]
        if booster is None:
            return apply_link(self.link, np.zeros(len(ordered[0])) + fixed, offset)

        def score(*group: int) -> Floats:
            given = [*ordered, *(np.full(len(ordered[0]), code) for code in group)]
            margin = booster.predict(as_matrix(given[: booster.num_feature()]), raw_score=True)
            return apply_link(self.link, np.asarray(margin) + fixed, offset)

        return lindholm_price(score, dict(enumerate(self.shares))) if self.shares else score()

    def scaled(self, factor: float) -> Self:
        """For a price."""
        return self.model_copy(update={"intercept": self.intercept + log(factor)})

    @property
    def is_plain_lightgbm(self) -> bool:
        return not (self.terms or self.shares) and self.trees is not None

    @property
    def spec(self) -> dict[str, Any]:
        """What the policy's `model` section must say of the file."""
        if not self.is_plain_lightgbm:
            return {"path": "model.json"}
        categories = [name for name, levels in self.inputs.items() if levels is not None]
        spec = {"path": "model.txt", "features": list(self.inputs), "categorical": categories}
        return {key: value for key, value in spec.items() if value}

    def content(self) -> bytes:
        """Trees alone become an ordinary LightGBM file, which needs no fairgate to serve."""
        booster = self.booster() if self.is_plain_lightgbm else None
        if booster is None:
            return (json.dumps(self.model_dump(exclude_none=True), indent=1) + "\n").encode()
        assert self.trees
        (leaves, *_) = re.findall(r"^num_leaves=(\d+)$", self.trees, re.MULTILINE)
        for leaf in range(int(leaves)):
            booster.set_leaf_output(0, leaf, booster.get_leaf_output(0, leaf) + self.intercept)
        booster.pandas_categorical = [each for each in self.inputs.values() if each is not None]
        return booster.model_to_string().encode()
