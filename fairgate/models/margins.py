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


def read_offset(terms: Sequence[str], dataset: Dataset) -> Floats:
    """Their sum."""
    return sum((_read_term(term, dataset) for term in terms), np.zeros(dataset.size))


def exposure_terms(terms: Sequence[str], policy: Policy, dataset: Dataset) -> frozenset[str]:
    """Those that a rate leaves out, as they are zero at an exposure of 1.

    They are judged by value, since the exposure's logarithm often has a column of its own.
    """
    if not (terms and policy.exposure and policy.score and policy.score.basis == "rate"):
        return frozenset()
    with np.errstate(divide="ignore", invalid="ignore"):
        values = {term: _read_term(term, dataset) for term in terms}
        exposure = dataset.numbers(policy.exposure)
        gaps = {term: np.abs(values[term] - np.log(exposure)) for term in terms}
    return frozenset(term for term in terms if np.all((gaps[term] < 1e-3) | ~(exposure > 0)))


def _read_term(term: str, dataset: Dataset) -> Floats:
    column = offset_column(term)
    values = dataset.finite_numbers(column, "Give every row its offset.")
    if column == term:
        return values
    dataset.refuse_any(values < 0, column, "is negative", "It has no logarithm; correct it.")
    with np.errstate(divide="ignore"):
        return np.log(values)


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
