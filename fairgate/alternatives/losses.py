"""The losses that candidates are trained on, and a loss plus a penalty as a LightGBM objective."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from fairgate.alternatives.penalties import Penalty
from fairgate.arrays import Floats
from fairgate.errors import DataError
from fairgate.metrics.deviance import half_deviance
from fairgate.models.margins import apply_link
from fairgate.policy.model import Link

Objective = Callable[[Floats, Any], tuple[Floats, Floats]]


class Loss(ABC):
    """Half the deviance of a target, given a margin that `link` turns into a prediction."""

    link: ClassVar[Link]

    def predict(self, margin: Floats) -> Floats:
        return apply_link(self.link, margin, None)

    def start(self, target: ArrayLike, weight: ArrayLike | None = None) -> float:
        """The margin of the mean. LightGBM starts a custom objective at 0 unless given this."""
        mean = np.average(np.asarray(target, float), weights=weight)  # type: ignore[arg-type]
        return float(logit(mean) if self.link == "logit" else np.log(mean))

    @property
    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """LightGBM's parameters for the same loss."""

    @abstractmethod
    def variance(self, prediction: Floats) -> Floats:
        """Of the target, up to a constant factor."""

    @abstractmethod
    def slope(self, prediction: Floats) -> Floats:
        """Of the prediction, with respect to the margin."""

    @abstractmethod
    def value(self, target: Floats, prediction: Floats) -> Floats:
        """For each row."""

    @abstractmethod
    def derivatives(self, target: Floats, prediction: Floats) -> tuple[Floats, Floats]:
        """The gradient with respect to the margin, and the Hessian that LightGBM itself takes."""


@dataclass(frozen=True)
class Logistic(Loss):
    """For a target of 0 or 1."""

    link = "logit"

    @property
    def settings(self) -> dict[str, Any]:
        return {"objective": "binary"}

    def variance(self, prediction: Floats) -> Floats:
        return prediction * (1 - prediction)

    slope = variance

    def value(self, target: Floats, prediction: Floats) -> Floats:
        return -np.log(np.maximum(np.where(target > 0, prediction, 1 - prediction), 1e-15))

    def derivatives(self, target: Floats, prediction: Floats) -> tuple[Floats, Floats]:
        return prediction - target, self.variance(prediction)


@dataclass(frozen=True)
class Tweedie(Loss):
    """For an amount per unit of exposure, weighted by exposure. Power 1 is Poisson, and 2 gamma."""

    power: float = 1
    poisson_max_delta_step: float = 0.7
    link = "log"

    def __post_init__(self) -> None:
        if not 1 <= self.power <= 2:
            raise DataError(f"the Tweedie power is {self.power}. Give one from 1 to 2.")

    @property
    def settings(self) -> dict[str, Any]:
        if self.power == 1:
            return {"objective": "poisson", "poisson_max_delta_step": self.poisson_max_delta_step}
        tweedie = {"objective": "tweedie", "tweedie_variance_power": self.power}
        return {"objective": "gamma"} if self.power == 2 else tweedie

    def variance(self, prediction: Floats) -> Floats:
        return prediction**self.power

    def slope(self, prediction: Floats) -> Floats:
        return prediction

    def value(self, target: Floats, prediction: Floats) -> Floats:
        return half_deviance(target, prediction, self.power)

    def derivatives(self, target: Floats, prediction: Floats) -> tuple[Floats, Floats]:
        if self.power == 1:
            return prediction - target, prediction * np.exp(self.poisson_max_delta_step)
        scale = prediction ** (1 - self.power)
        bend = (self.power - 1) * target + (2 - self.power) * prediction
        return scale * (prediction - target), scale * bend


def lightgbm_objective(
    loss: Loss, penalty: Penalty, strength: float, *, learning_rate: float = 0.1
) -> Objective:
    """Mean loss plus `strength` times the penalty, for `lightgbm.train`'s `objective`.

    The booster then predicts margins, for `loss.predict`. `learning_rate` should be the booster's:
    it sets how much curvature keeps a strong penalty from overshooting.
    """
    if not 0 <= strength < np.inf:
        raise DataError(f"`strength` is {strength}. Give a number from 0 up.")

    def objective(margin: Floats, data: Any) -> tuple[Floats, Floats]:
        prediction, weight = loss.predict(margin), data.get_weight()
        weight = np.ones(len(margin)) if weight is None else weight
        gradient, hessian = loss.derivatives(data.get_label(), prediction)
        slope, scale = loss.slope(prediction), strength * weight.sum(dtype=np.float64)
        pull = scale * slope * penalty.gradient(prediction)
        damping = learning_rate * scale * slope**2 * penalty.curvature(prediction)
        return weight * gradient + pull, weight * hessian + damping

    return objective
