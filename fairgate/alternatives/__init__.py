"""The search for a less discriminatory model, and its pieces for your own training code."""

from importlib import import_module
from typing import TYPE_CHECKING

from fairgate.alternatives.method import Method

if TYPE_CHECKING:
    from fairgate.alternatives.adjustments import lindholm_price, reject_option, reweighing_weights
    from fairgate.alternatives.candidate import Candidate
    from fairgate.alternatives.dependence import DependencePenalty
    from fairgate.alternatives.losses import Logistic, Tweedie, lightgbm_objective
    from fairgate.alternatives.penalties import Adversary, ApprovalPenalty, GroupPenalty, Penalty
    from fairgate.alternatives.searching import search
    from fairgate.alternatives.training import Training

__all__ = [
    "Adversary",
    "ApprovalPenalty",
    "Candidate",
    "DependencePenalty",
    "GroupPenalty",
    "Logistic",
    "Method",
    "Penalty",
    "Training",
    "Tweedie",
    "lightgbm_objective",
    "lindholm_price",
    "reject_option",
    "reweighing_weights",
    "search",
]

# Every command imports this package for `Method`, and must not wait for NumPy or LightGBM.
_IMPORTED_LATE = {
    "adjustments": ("lindholm_price", "reject_option", "reweighing_weights"),
    "candidate": ("Candidate",),
    "dependence": ("DependencePenalty",),
    "losses": ("Logistic", "Tweedie", "lightgbm_objective"),
    "penalties": ("Adversary", "ApprovalPenalty", "GroupPenalty", "Penalty"),
    "searching": ("search",),
    "training": ("Training",),
}


def __getattr__(name: str) -> object:
    for module, names in _IMPORTED_LATE.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
