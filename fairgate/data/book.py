"""A book: some rows' score, decision, outcome, weight and groups, checked and compact."""

import operator
import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from fairgate.arrays import Array, Bools, Floats
from fairgate.data.attributes import Protected, read_attribute
from fairgate.data.columns import NO_VALUE
from fairgate.data.dataset import Dataset
from fairgate.data.request import Table
from fairgate.data.surveys import Estimation
from fairgate.errors import DataError
from fairgate.extensions import Need
from fairgate.policy.loading import LoadedPolicy
from fairgate.policy.roles import CutOff

Read = TypeVar("Read")

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Book:
    dataset: Dataset
    roles: dict[str, Array]
    """Those of score, favoured, outcome, weight and exposure that the policy declares."""
    attributes: dict[str, Protected]
    used: Bools | None
    """The rows that count, unless all do."""
    left_out: dict[str, int]
    shared: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def read(self, reader: Callable[[Dataset, str], Read], column: str) -> Read:
        """A column of the dataset, which is converted once however many batches ask."""
        if (reader, column) not in self.shared:
            self.shared[reader, column] = reader(self.dataset, column)
        converted: Read = self.shared[reader, column]
        return converted

    def without_rows(self) -> "Book":
        dataset = Dataset(self.dataset.name, Table({}, untyped=self.dataset.table.untyped))
        roles = {role: values[:0].copy() for role, values in self.roles.items()}
        attributes = {name: each.without_rows() for name, each in self.attributes.items()}
        return Book(dataset, roles, attributes, None, {})


def build_book(
    loaded: LoadedPolicy,
    dataset: Dataset,
    model_scores: Floats | None,
    estimations: Mapping[str, Estimation] | None = None,
) -> Book:
    """`estimations` are the whole's, for rows that are only a part of it."""
    policy, known = loaded.policy, estimations or {}
    roles: dict[str, Array] = {}
    if (score := _score(loaded, dataset, model_scores)) is not None:
        roles["score"] = score
    if policy.decision:
        roles["favoured"] = _favoured(loaded, dataset, roles)
    if policy.outcome:
        roles["outcome"] = _outcome(loaded, dataset)
    attributes = {
        name: read_attribute(name, loaded, dataset, known.get(name)) for name in policy.protected
    }
    used, left_out = None, {}
    for role, column in (("weight", policy.weight), ("exposure", policy.exposure)):
        if not column:
            continue
        roles[role] = values = dataset.finite_numbers(column, f"Give every row its {role}.")
        dataset.refuse_any(values < 0, column, "is negative", f"Correct those rows' {role}.")
        if not (counted := values > 0).all():
            left_out[f"zero {role}"] = int(np.count_nonzero(~counted))
            used = counted if used is None else used & counted
    if policy.exposure and policy.outcome:
        dataset.refuse_any(
            (roles["exposure"] == 0) & (roles["outcome"] > 0),
            policy.exposure,
            "is zero although there are claims",
            "Correct the exposure, or remove those rows.",
        )
    return Book(dataset, roles, attributes, used, left_out)


def _score(loaded: LoadedPolicy, dataset: Dataset, model_scores: Floats | None) -> Floats | None:
    column = loaded.policy.score and loaded.policy.score.column
    if not column:
        return model_scores
    stored = dataset.finite_numbers(column, "Score every row, or remove those with no score.")
    if model_scores is None:
        return stored
    dataset.refuse_any(
        ~np.isclose(stored, model_scores, rtol=1e-5, atol=1e-6),
        column,
        "differs from the model's own score",
        "Check that it came from this model, or remove `score.column`.",
    )
    return model_scores


def _favoured(loaded: LoadedPolicy, dataset: Dataset, roles: dict[str, Array]) -> Bools:
    decision, score = loaded.policy.decision, loaded.policy.score
    assert decision
    if decision.cut_off:
        column = score.column if score and not loaded.policy.model else None
        is_single = bool(column and dataset.arrow(column).type == pa.float32())
        return meets(roles["score"], decision.cut_off, is_single_precision=is_single)
    assert decision.column
    assert decision.favourable
    favoured, blank = _binary(loaded, dataset, "decision", decision.column, decision.favourable)
    dataset.refuse_any(blank, decision.column, "is blank", "Give every row its decision.")
    return favoured


def meets(score: Array, cut_off: CutOff, *, is_single_precision: bool = False) -> Bools:
    # Stored in single precision, 0.2 is 0.200000003, and should still meet `score <= 0.2`.
    threshold = float(np.float32(cut_off.threshold)) if is_single_precision else cut_off.threshold
    return np.asarray(_COMPARISONS[cut_off.comparison](score, threshold))


def _outcome(loaded: LoadedPolicy, dataset: Dataset) -> Floats:
    """The amount, or 1 for the adverse event and 0 for none. NaN where not observed."""
    outcome = loaded.policy.outcome
    assert outcome
    if outcome.favourable:
        good, blank = _binary(loaded, dataset, "outcome", outcome.column, outcome.favourable)
        values = (~good).astype(np.float64)
        np.copyto(values, np.nan, where=blank)
    else:
        values = dataset.numbers(outcome.column)
        dataset.refuse_any(np.isinf(values), outcome.column, "is infinite", "Correct those rows.")
        blank = np.isnan(values)
    needs = {need for check in loaded.checks for need in check.metric.needs}
    if needs & {Need.OUTCOME, Need.BINARY_OUTCOME}:
        remedy = "Net each recovery against its own claim, and write 0 where nothing is left."
        dataset.refuse_any(values < 0, outcome.column, "is negative", remedy)
        if outcome.missing == "refuse":
            remedy = "If those outcomes are unknown, say so: `outcome: {missing: unobserved}`."
            dataset.refuse_any(blank, outcome.column, "is blank", remedy)
    return np.minimum(values, outcome.cap) if outcome.cap else values


def _binary(
    loaded: LoadedPolicy, dataset: Dataset, role: str, column: str, favourable: list[str]
) -> tuple[Bools, Bools]:
    """The rows with a favourable label, and the blank ones."""
    place = loaded.document.place(role, "favourable")
    if not dataset.has_few_values(column) or len(dataset.distinct(column).present) > 1000:
        raise DataError(
            f"{dataset.name}: column {column!r} holds over 1,000 different values, but {place} "
            f"reads it as a yes-or-no {role}. Name a column of labels."
        )
    labels = dataset.labels(column)
    chosen = dataset.find_labels(column, labels, favourable, place)
    unlisted = [code for code in range(len(labels.names)) if code not in chosen]
    blanks = [code for code in unlisted if re.match(NO_VALUE, labels.names[code].lower())]
    others = [code for code in unlisted if code not in blanks]
    if len(others) > 1 and not loaded.is_list(role, "favourable"):
        dataset.refuse_any(
            labels.rows_with([min(others, key=lambda code: labels.counts[code])]),
            column,
            "has a third label",
            f"Correct them, or list every favourable label at {place}, as in "
            f"`favourable: [{favourable[0]}]`: all others then count as unfavourable.",
        )
    return labels.rows_with(chosen), labels.rows_with(blanks)
