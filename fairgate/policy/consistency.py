"""Mistakes in how a policy's roles and attributes fit together."""

from collections.abc import Iterator

from fairgate.errors import suggest
from fairgate.labels import label_key
from fairgate.policy.attributes import Attribute
from fairgate.policy.document import Problem
from fairgate.policy.estimation import estimation_problems
from fairgate.policy.schema import Policy


def inconsistencies(policy: Policy) -> Iterator[Problem]:
    yield from _score_problems(policy)
    yield from _decision_problems(policy)
    if policy.outcome and policy.outcome.cap and policy.outcome.favourable:
        message = "`cap` is for amounts, and `favourable` makes the outcome yes or no. Remove one."
        yield Problem(("outcome", "cap"), message)
    for name, attribute in policy.protected.items():
        yield from _attribute_problems(name, attribute)
        yield from estimation_problems(name, attribute)


def _score_problems(policy: Policy) -> Iterator[Problem]:
    score = policy.score
    if policy.model and not score:
        message = "a model's score needs a direction. Add `score: {higher_is: worse}`, or better."
        yield Problem(("model",), message, (("score",),))
    if score and policy.exposure and not score.basis:
        message = (
            "with `exposure`, the score needs a `basis`: `rate` if it is per unit of exposure, "
            "`total` if it is for the whole row."
        )
        yield Problem(("score",), message, (("score", "basis"),))


def _decision_problems(policy: Policy) -> Iterator[Problem]:
    decision, score = policy.decision, policy.score
    if not decision:
        return
    cut_off = decision.cut_off
    if (
        (decision.column or decision.favourable)
        if cut_off
        else not (decision.column and decision.favourable)
    ):
        message = "a decision is either `favourable_if`, or `column` with `favourable`. Give one."
        yield Problem(("decision",), message, (("decision",),))
    elif cut_off and not score:
        message = "a cut-off needs a score. Add `score: {column: ..., higher_is: ...}`."
        yield Problem(("decision", "favourable_if"), message, (("score",),))
    elif cut_off and score and cut_off.favours_low_scores != (score.higher_is == "worse"):
        message = (
            f"`{decision.favourable_if}` approves the worst scores, since the score has "
            f"`higher_is: {score.higher_is}`. Turn one of the two round."
        )
        yield Problem(("decision", "favourable_if"), message)


def _attribute_problems(name: str, attribute: Attribute) -> Iterator[Problem]:
    here = ("protected", name)
    is_quantity = attribute.bands or attribute.kind == "quantity"
    if is_quantity and (attribute.groups or attribute.kind == "label"):
        message = f"{name!r} is declared both a quantity and a label. Keep `bands` or `groups`."
        yield Problem(here, message)
    bands, reference = attribute.band_names, attribute.reference
    if bands and reference and label_key(reference) not in bands:
        message = f"{reference!r} is not a band of {name!r}. {suggest(reference, bands)}"
        yield Problem((*here, "reference"), message)
