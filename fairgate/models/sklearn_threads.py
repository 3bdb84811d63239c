"""Which of scikit-learn's models may be called from several threads at once."""

from fairgate.models.contents import holds_only

_PLUMBING = ("builtins", "collections", "copyreg", "numpy", "pandas")
# These predict each row by itself, on one core, and change nothing in the fitted model.
_PLAIN = tuple(
    f"sklearn.{package}"
    for package in (
        *("_loss", "calibration", "compose", "dummy", "ensemble", "feature_selection", "frozen"),
        *("impute._base", "isotonic", "linear_model", "pipeline", "preprocessing", "tree", "utils"),
    )
)


def is_plain(estimator: object) -> bool:
    """False if any step has threads of its own, or runs code from elsewhere."""
    return holds_only(estimator, _is_plain)


def _is_plain(part: object, module: str) -> bool:
    if not module.startswith(_PLAIN):
        return module.partition(".")[0] in _PLUMBING or module.startswith("scipy.sparse")
    has_threads = "hist_gradient" in module or getattr(part, "n_jobs", None) not in (None, 1)
    return not (has_threads or getattr(part, "func", None))
