"""From a model's raw margin to its score: the offset and the link."""

import re
from collections.abc import Sequence

import numpy as np

from fairgate.arrays import Array, Floats
from fairgate.data.dataset import Dataset
from fairgate.errors import ModelError
from fairgate.policy.model import Link, ModelSpec
from fairgate.policy.schema import Policy

_LOGARITHM = re.compile(r"log\((.+)\)")


def declared_offsets(spec: ModelSpec) -> list[str]:
    return [term for term in spec.offset or () if term.casefold() != "none"]


def offset_column(term: str) -> str:
    logarithm = _LOGARITHM.fullmatch(term)
    return logarithm[1].strip() if logarithm else term


def read_offset(terms: Sequence[str], dataset: Dataset, policy: Policy) -> Floats:
    """Their sum. A rate is the score at an exposure of 1, where the exposure's term is zero."""
    offset = np.zeros(dataset.size)
    is_rate = bool(policy.score and policy.score.basis == "rate")
    with np.errstate(divide="ignore", invalid="ignore"):
        for term in terms:
            column = offset_column(term)
            values = dataset.finite_numbers(column, "Give every row its offset.")
            if column != term:
                remedy = "It has no logarithm; correct it."
                dataset.refuse_any(values < 0, column, "is negative", remedy)
                values = np.log(values)
            if not (is_rate and _is_log_exposure(values, dataset, policy)):
                offset += values
    return offset


def _is_log_exposure(values: Floats, dataset: Dataset, policy: Policy) -> bool:
    """Judged by value, since the logarithm often has a column of its own."""
    if not policy.exposure:
        return False
    exposure = dataset.numbers(policy.exposure)
    return bool(np.all((np.abs(values - np.log(exposure)) < 1e-3) | ~(exposure > 0)))


def settle_link(
    name: str, spec: ModelSpec, objective: str, own: Link | None, *, is_custom: bool
) -> Link | None:
    """`own` is the objective's link, if it has a simple one."""
    if is_custom and not spec.link:
        raise ModelError(
            f"{name}: the model may have a custom objective, and so give raw margins. Say what "
            "makes them scores: `model: {link: logit}`, or `log`, or `identity`."
        )
    if is_custom:
        return spec.link
    if spec.link not in (None, own):
        raise ModelError(
            f"{name}: `link: {spec.link}` contradicts the model's objective, {objective}. "
            "Remove `link`."
        )
    return own


def apply_link(link: Link, margin: Array, offset: Floats | None) -> Floats:
    total: Floats = np.asarray(margin, np.float64) + (0 if offset is None else offset)
    with np.errstate(over="ignore"):
        if link == "logit":
            chance: Floats = 1 / (1 + np.exp(-total))
            return chance
        return np.exp(total) if link == "log" else total
