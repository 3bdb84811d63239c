"""Each way of getting from sums by label to sums by true group, with what it takes for granted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from fairgate.arrays import Floats
from fairgate.data.attributes import Protected
from fairgate.labels import NOT_STATED, label_key
from fairgate.metrics.estimated.unmixed import Unmixed, solve
from fairgate.policy.attributes import Attribute
from fairgate.summaries.memberships import Mixed


@dataclass(frozen=True)
class Assumption:
    words: str
    unmix: Callable[[Mixed], Unmixed]


@dataclass(frozen=True)
class Assumptions:
    cases: list[Assumption]
    """The range spans them all."""
    condition: str
    """When the truth lies in that range. It completes "within tolerance if ..."."""
    when_undefined: str


def assumptions_of(spec: Attribute, attribute: Protected, whole: Mixed) -> Assumptions:
    if spec.label_accuracy:
        return _of_accuracy(spec.label_accuracy, attribute)
    if spec.confusion:
        return _of_confusion(spec.confusion, attribute)
    return _of_probabilities(whole)


def as_given(mixed: Mixed) -> Unmixed:
    """The usual arithmetic, which takes each label or probability at its word."""
    return Unmixed(mixed.numerator, mixed.crossed_denominator.sum(axis=-1))


def _of_probabilities(whole: Mixed) -> Assumptions:
    cases = [
        Assumption("Only the area matters (probability-weighted mean)", as_given),
        Assumption("Only the group matters (regression)", _regressed),
    ]
    if not np.allclose(whole.crossed_denominator.sum(-2), whole.crossed_weight):
        words = "The area sets the base, and the group the rate on it (weighted regression)"
        cases.append(Assumption(words, _regressed_on_base))
    return Assumptions(
        cases,
        "the probabilities are right for this book, and no effect of the area itself opposes the "
        "group's",
        "The probabilities may vary too little between areas to tell this group from the others. "
        "Use a finer proxy, or fewer groups.",
    )


def _regressed(mixed: Mixed) -> Unmixed:
    given, weight = as_given(mixed), mixed.crossed_weight
    size = weight.sum(axis=-1, keepdims=True)
    return Unmixed(*(size * solve(weight, each) for each in (given.numerator, given.denominator)))


def _regressed_on_base(mixed: Mixed) -> Unmixed:
    return Unmixed(mixed.numerator, as_given(mixed).denominator, mixed.crossed_denominator)


def _of_accuracy(accuracy: list[float], attribute: Protected) -> Assumptions:
    low, high = accuracy[0], accuracy[-1]
    cases = [
        Assumption(
            f"{share * 100:.4g}% of each label is right, and {words}",
            partial(_undiluted, attribute=attribute, accuracy=share, missed=missed),
        )
        for missed, words in (
            (0, "the reference's is pure"),
            (1, "as many members are missed as are wrongly included"),
        )
        for share in dict.fromkeys((high, (low + high) / 2, low))
    ]
    span = " to ".join(f"{share * 100:g}%" for share in dict.fromkeys((low, high)))
    return Assumptions(
        cases,
        f"{span} of those given a group's label belong to it and the rest to the reference, no "
        "more members are missed than that, and the mislabelled are typical of their true group",
        "The reference may be too small to hold the members that `label_accuracy` implies are "
        "missed. Give `confusion` in its place.",
    )


def _undiluted(mixed: Mixed, attribute: Protected, accuracy: float, missed: float) -> Unmixed:
    given, weight = as_given(mixed), mixed.crossed_weight
    assert attribute.reference is not None
    reference = [attribute.reference]
    is_diluted = np.array([name != NOT_STATED for name in attribute.groups])[:, None]
    is_diluted[reference] = False
    wrong = (1 - accuracy) * weight * is_diluted
    # The weight of the reference's label, less what is known only through the other labels.
    left = weight[:, :, reference] - missed * wrong.sum(axis=2, keepdims=True) / accuracy

    def undiluted(sums: Floats) -> Floats:
        hidden = missed * (1 - accuracy) / accuracy * (sums * is_diluted).sum(2, keepdims=True)
        mean = (sums[:, :, reference] - hidden) / np.where(left > 0, left, np.nan)
        true = np.where(is_diluted, sums - wrong * mean, sums)
        true = true * (1 + missed * (1 - accuracy) / accuracy * is_diluted)
        gained = (1 - missed) * wrong.sum(axis=2, keepdims=True)
        true[:, :, reference] = mean * (weight[:, :, reference] + gained)
        return np.asarray(true)

    return Unmixed(undiluted(given.numerator), undiluted(given.denominator))


def _of_confusion(confusion: dict[str, dict[str, float]], attribute: Protected) -> Assumptions:
    position = {label_key(name): at for at, name in enumerate(attribute.groups)}
    matrix = np.eye(len(position))
    for true, guesses in confusion.items():
        column = matrix[:, position[label_key(true)]]
        column[:] = 0
        column[[position[label_key(guess)] for guess in guesses]] = list(guesses.values())
    inverse = np.linalg.inv(matrix / matrix.sum(axis=0))

    def unmix(mixed: Mixed) -> Unmixed:
        given = as_given(mixed)
        return Unmixed(inverse @ given.numerator, inverse @ given.denominator)

    return Assumptions(
        [Assumption("The labels err as `confusion` says", unmix)],
        "`confusion` is exact for this book, and the mislabelled are typical of their true group",
        "Mistakes alone may account for more of this label than the book has. Check that "
        "`confusion` was measured on people like these.",
    )
