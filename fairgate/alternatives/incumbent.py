"""The gated model: what it is, how it fares, and whether candidates can be compared with it."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from fairgate.alternatives.levelling import approval_rate, headcount, mean_price, rates
from fairgate.data.book import Book
from fairgate.engine import gate
from fairgate.errors import DataError, PolicyError
from fairgate.extensions import Need
from fairgate.inputs import prepare_inputs
from fairgate.models.model import Model
from fairgate.policy.loading import LoadedPolicy, PolicySource, load_policy
from fairgate.registry import installed
from fairgate.result import Result

# These read only the order of the scores, so their tolerances hold for a score in any unit.
_BY_RANK = {"auc", "gini", "js_divergence"}


@dataclass(frozen=True)
class Incumbent:
    loaded: LoadedPolicy
    result: Result
    book: Book
    data: Path

    @property
    def model(self) -> Model | None:
        scorer = self.book.dataset.scorer
        return scorer.loaded.model if scorer else None

    @property
    def is_price(self) -> bool:
        policy = self.loaded.policy
        return bool(policy.exposure) or not (policy.outcome and policy.outcome.favourable)

    @property
    def has_units(self) -> bool:
        """Whether candidates score in its units. They cannot, if it gives points."""
        score = self.book.roles["score"]
        return self.is_price or bool(score.min() >= 0 and score.max() <= 1)

    @property
    def approval_rate(self) -> float | None:
        roles = self.book.roles
        return approval_rate(self.book, roles["favoured"]) if "favoured" in roles else None

    @property
    def mean_price(self) -> float | None:
        score = self.book.roles["score"]
        return mean_price(self.loaded, self.book, score) if self.is_price else None

    def require_same_data(self, sha256: str) -> None:
        """A search reads the file many times, and its record names one digest."""
        if sha256 != self.result.data.sha256:
            raise DataError(
                f"{self.data}: the file changed during the search. Search again, on a copy that "
                "nothing writes to."
            )


def gate_incumbent(
    policy: PolicySource, data: Path | None, model: object, *, trust_model: bool
) -> Incumbent:
    registry = installed()
    loaded = load_policy(policy, registry.metrics)
    spec, place = loaded.policy, loaded.document.place
    if not (spec.score and spec.outcome):
        raise PolicyError(
            f"{place()}: a search needs an `outcome` to train on, and a `score` to compare "
            "candidates with. Add what is missing."
        )
    inputs = prepare_inputs(loaded, data, model, registry, trust_model=trust_model, is_held=True)
    result = gate(loaded, inputs, registry, is_file=isinstance(policy, str | PathLike))
    if data is None:
        assert spec.data
        assert spec.data.path
        data = loaded.folder / spec.data.path
    incumbent = Incumbent(loaded, result, inputs.portfolio.book, data)
    _refuse_incomparable(incumbent)
    return incumbent


def _refuse_incomparable(incumbent: Incumbent) -> None:
    loaded, book = incumbent.loaded, incumbent.book
    place, score = loaded.document.place, loaded.policy.score
    assert score
    prices = rates(loaded, book, book.roles["score"])[headcount(book) > 0]
    if incumbent.is_price and (score.higher_is == "better" or prices.min() <= 0):
        raise PolicyError(
            f"{place('score')}: with an amount or an exposure, a search takes the score for a "
            "price: above zero, with `higher_is: worse`. Name the price."
        )
    if incumbent.approval_rate in (0, 1):
        raise DataError(
            f"{place('decision')}: every row has the same decision, so there is no approval rate "
            "to match. Check the cut-off."
        )
    for each in () if incumbent.has_units else loaded.checks:
        is_in_units = Need.SCORE in each.metric.needs and each.metric.name not in _BY_RANK
        if is_in_units and not each.spec.report_only:
            raise PolicyError(
                f"{place('checks', each.id)}: candidates give probabilities and this score does "
                f"not, so the tolerance for {each.metric.name} would not mean the same for them. "
                "Gate the probability behind the score."
            )
