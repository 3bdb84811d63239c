"""Counts the inputs that a model may not take."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fairgate.arrays import Floats
from fairgate.metrics.catalogue.proxies import ForbiddenOptions
from fairgate.metrics.estimates import Interval, Levels, Measurement
from fairgate.models.features import spelling
from fairgate.proxies.covering import covering
from fairgate.proxies.recodings import Recodings, inputs_of, too_few_rows
from fairgate.proxies.variables import as_numbers
from fairgate.summaries.summaries import Summaries

_MOST_NAMED = 5


def forbidden_inputs(summaries: Summaries, options: ForbiddenOptions) -> Measurement:
    if summaries.by:
        message = "a model has the same inputs for every group. Remove `by`."
        raise summaries.mistake(options, message)
    inputs, scorer = inputs_of(summaries, options), summaries.portfolio.outline.dataset.scorer
    if scorer:
        # An offset goes into the score as much as any input.
        inputs = list(dict.fromkeys([*inputs, *scorer.model_columns]))
    listed = set(map(spelling, options.names or ()))
    forbidden = {name: "is listed" for name in inputs if spelling(name) in listed}
    permitted: dict[str, str] = {}
    facts, is_read = dict[str, int](), np.zeros(1, bool)
    for attribute, spec in summaries.policy.protected.items():
        recodings = Recodings(summaries, attribute, inputs)
        is_read = is_read | recodings.source.marks
        facts = replace(recodings.source, marks=is_read).facts
        found = dict.fromkeys(recodings.giving_away(inputs), f"gives {attribute} away")
        for name in recodings.following():
            is_itself = spelling(name) == spelling(attribute)
            found[name] = "is protected" if is_itself else f"follows from {attribute}"
        if spec.permitted_input:
            permitted |= dict.fromkeys(found, spec.permitted_input)
        else:
            forbidden |= found
    permitted = {name: why for name, why in permitted.items() if name not in forbidden}
    rows = summaries.groups.rows.astype(np.float64)
    doubt = too_few_rows(rows[0]) or _unvaried(summaries)
    return Measurement([_Count(rows, len(inputs), forbidden, permitted, doubt, facts)])


def _unvaried(summaries: Summaries) -> str | None:
    for name, spec in summaries.policy.protected.items():
        if not (spec.permitted_input or spec.probabilities):
            book = covering(summaries.portfolio, summaries.policy, name).book
            values = as_numbers(book.dataset, summaries.policy.column_of(name))
            if not np.fmin.reduce(values) < np.fmax.reduce(values):
                return f"{name!r} never varies in these data, so no recoding of it can be told."
    return None


@dataclass
class _Count(Levels):
    rows: Floats
    inputs: int
    forbidden: dict[str, str]
    permitted: dict[str, str]
    why_unsure: str | None
    facts: dict[str, int]

    def interval(self, z: float) -> Interval:
        count = np.array([float(len(self.forbidden))])
        return Interval(count, count, count)

    def doubt(self, group: int) -> str | None:
        return self.why_unsure

    def details(self, group: int) -> dict[str, Any]:
        return {
            "inputs_examined": self.inputs,
            "forbidden": [{"input": name, "why": why} for name, why in self.forbidden.items()],
            "permitted": [{"input": name, "why": why} for name, why in self.permitted.items()],
        } | self.facts

    def describe(self, group: int) -> str:
        found = [f"{name!r} {why}" for name, why in self.forbidden.items()]
        if len(found) > _MOST_NAMED:
            found[_MOST_NAMED:] = [f"and {len(found) - _MOST_NAMED} more"]
        words = f"of {self.inputs} inputs, {', '.join(found) or 'none is forbidden'}"
        if self.permitted:
            words += f". Permitted: {', '.join(map(repr, self.permitted))}"
        return words
