"""From a model's raw margin to its score: the offset and the link."""

import re

import numpy as np

from fairgate.arrays import Floats
from fairgate.data.dataset import Dataset
from fairgate.data.request import Wanted
from fairgate.errors import ModelError
from fairgate.policy.model import Link, ModelSpec
from fairgate.policy.schema import Policy

_LOGARITHM = re.compile(r"log\((.+)\)")


def offset_columns(spec: ModelSpec) -> list[Wanted]:
    if not spec.offset or spec.offset == "none":
        return []
    logarithm = _LOGARITHM.fullmatch(spec.offset)
    return [Wanted(logarithm[1].strip() if logarithm else spec.offset, "`model.offset`", True)]


def read_offset(spec: ModelSpec, dataset: Dataset, policy: Policy) -> Floats | None:
    """A model's file does not say whether it was trained with an offset, so the policy must."""
    basis = policy.score.basis if policy.score and policy.exposure else None
    if basis == "total" and not spec.offset:
        raise ModelError(
            "the score has `basis: total`, but a model trained with an offset gives a rate "
            f"without it. Write `model: {{offset: log({policy.exposure})}}` if it had one, or "
            "`offset: none` if it did not."
        )
    if not (columns := offset_columns(spec)):
        return None
    column = columns[0].name
    values = dataset.finite_numbers(column, "Give every row its offset.")
    if column == spec.offset:
        return values
    if basis == "rate" and column == policy.exposure:
        raise ModelError(
            f"`offset: {spec.offset}` makes the score a total for the row, but the policy has "
            "`basis: rate`. Remove the offset, or write `basis: total`."
        )
    dataset.refuse_any(values < 0, column, "is negative", "It has no logarithm; correct it.")
    with np.errstate(divide="ignore"):
        logarithms: Floats = np.log(values)
    return logarithms


def apply_link(link: Link, margin: Floats) -> Floats:
    with np.errstate(over="ignore"):
        if link == "logit":
            chance: Floats = 1 / (1 + np.exp(-margin))
            return chance
        return np.exp(margin) if link == "log" else margin
