"""Which of a classifier's probabilities is the score."""

from collections.abc import Sequence

import numpy as np

from fairgate.arrays import Array
from fairgate.errors import ModelError, suggest
from fairgate.models.categories import level_key
from fairgate.policy.model import ModelSpec
from fairgate.policy.schema import Policy

_SINGLE_PRECISION_SLACK = 1e-4


def choose_classes(
    name: str, classes: Sequence[object], spec: ModelSpec, policy: Policy
) -> list[int]:
    """The unfavourable classes if higher is worse, and otherwise the favourable ones."""
    positions = {level_key(label): at for at, label in enumerate(classes)}
    labels = [str(label) for label in classes]
    if spec.probability_of:
        for label in spec.probability_of:
            if level_key(label) not in positions:
                raise ModelError(
                    f"{name}: `model.probability_of` names {label!r}, which is not one of the "
                    f"model's classes. {suggest(label, labels)}"
                )
        chosen = {positions[level_key(label)] for label in spec.probability_of}
    else:
        favourable = (policy.outcome and policy.outcome.favourable) or []
        chosen = {positions[key] for key in map(level_key, favourable) if key in positions}
        if chosen and policy.score and policy.score.higher_is == "worse":
            chosen = set(range(len(classes))) - chosen
    if len(chosen) in (0, len(classes)):
        raise ModelError(
            f"{name}: the model gives a probability for each of the classes {', '.join(labels)}, "
            "and `outcome.favourable` does not tell them apart. Name the one whose probability "
            f"is the score, as in `model: {{probability_of: {labels[-1]}}}`."
        )
    return sorted(chosen)


def probability(name: str, output: Array, chosen: list[int], classes: int) -> Array:
    """`output` has a column for each class, or for two classes, may have only the second's."""
    columns = output.reshape(len(output), -1)
    if classes == 2 and columns.shape[1] == 1:
        chance: Array = columns[:, 0] if chosen == [1] else 1 - columns[:, 0]
    elif classes == columns.shape[1]:
        chance = columns[:, chosen[0]] if len(chosen) == 1 else columns[:, chosen].sum(axis=1)
    else:
        raise ModelError(
            f"{name}: the model has {classes} classes but gives {columns.shape[1]} values a row. "
            "Save it so that it gives their probabilities."
        )
    if np.any(np.abs(chance - 0.5) > 0.5 + _SINGLE_PRECISION_SLACK):
        raise ModelError(
            f"{name}: the classifier's output is not between 0 and 1, so it is no probability. "
            "Calibrate it, or put its scores in a column and name that as `score.column`."
        )
    return chance
