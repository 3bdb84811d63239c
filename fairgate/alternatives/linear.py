"""The interpretable challenger: a logistic regression or GLM on the gated model's inputs."""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from fairgate.alternatives.candidate import Candidate, Points, Slope
from fairgate.alternatives.training import Training
from fairgate.arrays import Floats
from fairgate.labels import FEWEST_PUBLISHED_ROWS


def challenger(training: Training, _: float) -> Candidate:
    blocks = [_block(values, training.levels[name]) for name, values in training.columns.items()]
    intercept, coefficients = _solve(training, sparse.hstack(blocks, format="csr"))
    parts = np.split(coefficients, np.cumsum([block.shape[1] for block in blocks])[:-1])
    terms: list[Slope | Points] = []
    for (name, values), (*own, blank) in zip(training.columns.items(), parts, strict=True):
        if training.levels[name] is not None:
            terms.append(Points(input=name, points=own, blank=blank))
        elif not np.isnan(values).all():
            centre, spread = _standard(values)
            slope, low, high = own[0] / spread, np.nanmin(values), np.nanmax(values)
            intercept -= slope * centre
            blank += slope * centre
            terms.append(Slope(input=name, slope=slope, low=low, high=high, blank=blank))
    link = training.learner.loss.link
    return Candidate(link=link, inputs=training.levels, intercept=intercept, terms=terms)


def _standard(values: Floats) -> tuple[float, float]:
    known = values[~np.isnan(values)]
    return (float(known.mean()), float(known.std()) or 1) if len(known) else (0, 1)


def _block(values: Floats, levels: list[str | int | float] | None) -> sparse.csr_array:
    """A column for each level, or one for a number, and one that marks blanks if many are."""
    is_blank, width = np.isnan(values), 1 if levels is None else len(levels)
    centre, spread = _standard(values)
    has_blanks = is_blank.sum() >= FEWEST_PUBLISHED_ROWS
    entries = np.where(
        is_blank, float(has_blanks), (values - centre) / spread if levels is None else 1
    )
    columns = np.where(is_blank, width, 0 if levels is None else values).astype(np.intp)
    return sparse.csr_array((entries, (np.arange(len(values)), columns)), (len(values), width + 1))


def _solve(training: Training, design: sparse.csr_array) -> tuple[float, Floats]:
    """A ridge worth one row keeps the coefficients of small levels finite."""
    loss, target = training.learner.loss, training.target
    weight, start = training.weight / training.weight.mean(), loss.start(target, training.weight)
    mean = loss.predict(np.array(start))
    # In these units each coefficient has a curvature near 1, which the solver needs to be quick.
    information = float(loss.slope(mean) ** 2 / loss.variance(mean))
    scales = 1 / np.sqrt(np.append(weight.sum(), weight @ design**2 + 1))

    def objective(scaled: Floats) -> tuple[float, Floats]:
        point = scaled * scales
        prediction = loss.predict(start + point[0] + design @ point[1:])
        pull = weight * loss.derivatives(target, prediction)[0] / information
        value = weight @ loss.value(target, prediction) / information + point[1:] @ point[1:] / 2
        return float(value), scales * np.append(pull.sum(), pull @ design + point[1:])

    found = minimize(objective, np.zeros(len(scales)), jac=True, method="L-BFGS-B").x * scales
    return start + found[0], found[1:]
