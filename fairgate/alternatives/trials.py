"""Puts a candidate on the gated model's terms, and runs the whole policy on it."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from fairgate.alternatives.candidate import Candidate
from fairgate.alternatives.costs import Performance, costs, performance
from fairgate.alternatives.encoding import read_encoded
from fairgate.alternatives.incumbent import Incumbent
from fairgate.alternatives.levelling import (
    approval_rate,
    cut_off,
    headcount,
    is_total,
    mean_price,
    rates,
)
from fairgate.alternatives.losses import Loss
from fairgate.alternatives.measures import Measures
from fairgate.alternatives.policies import Content, absolute, candidate_policy
from fairgate.alternatives.record import RETRAINED, Trial
from fairgate.alternatives.training import target_and_weight
from fairgate.arrays import Array, Floats
from fairgate.data.book import Book
from fairgate.engine import check
from fairgate.errors import ModelError
from fairgate.inputs import prepare_inputs
from fairgate.judge.findings import CheckResult
from fairgate.judge.verdicts import worst
from fairgate.measuring import run_check
from fairgate.policy.loading import load_policy
from fairgate.registry import installed
from fairgate.result import Result
from fairgate.summaries.summaries import Summariser

# A candidate that approved many more would show less disparity for that reason alone.
_RATE_SLACK = 0.02


@dataclass(frozen=True)
class Judged:
    trial: Trial
    performance: dict[str, Performance]
    result: Result | None
    """Only on the policy's data."""
    model: bytes = b""
    sections: Content = field(default_factory=dict)
    """Those in which its policy differs from the gated model's."""


@dataclass(frozen=True)
class Ground:
    """Rows that no candidate was trained on."""

    incumbent: Incumbent
    book: Book
    file: Path | None
    """The policy's data, or None for a part of the training data."""
    loss: Loss
    measures: Measures
    max_unseen: float
    reference: dict[str, Performance] | None = None
    """What costs are counted from. Until there is one, a model is its own reference."""

    def against(self, reference: Judged) -> "Ground":
        return replace(self, reference=reference.performance)

    def judge_incumbent(self) -> Judged:
        result = self.incumbent.result
        return replace(self._judged(result.checks, self.book.roles), result=result)

    def judge(self, name: str, candidate: Candidate) -> Judged:
        """The gate is given the very bytes that would be saved."""
        incumbent, loaded = self.incumbent, self.incumbent.loaded
        assert loaded.policy.score
        score, spec = self._scores(candidate), candidate.spec | self._model_options()
        if level := incumbent.mean_price:
            factor = level / mean_price(loaded, self.book, score)
            candidate, score = candidate.scaled(factor), score * factor
        sections: Content = {
            "name": f"{loaded.name}, {name}",
            "model": spec,
            "score": loaded.policy.score.model_dump(exclude={"column"}, exclude_none=True),
        }
        roles: dict[str, Array] = {"score": score}
        if rate := incumbent.approval_rate:
            sign = 1 if loaded.policy.score.higher_is == "worse" else -1
            threshold, roles["favoured"] = cut_off(sign * score, headcount(self.book), rate)
            if (
                name != RETRAINED
                and abs(approval_rate(self.book, roles["favoured"]) - rate) > _RATE_SLACK
            ):
                raise ModelError(f"{name}: too many scores tie for it to match the approval rate.")
            rule = f"score {'<' if sign > 0 else '>'} {sign * threshold!r}"
            sections["decision"] = {"favourable_if": rule}
        content = candidate.content()
        with TemporaryDirectory() as folder:
            (model := Path(folder, spec["path"])).write_bytes(content)
            policy = candidate_policy(incumbent, sections, absolute, self.file)
            result = check(policy, model=model, as_of=loaded.as_of) if self.file else None
            checks = result.checks if result is not None else self._checks(policy, model)
        return replace(self._judged(checks, roles), result=result, model=content, sections=sections)

    def _checks(self, policy: Content, model: Path) -> list[CheckResult]:
        """The gate without its evidence, whose drivers would take as long as training does."""
        registry, table = installed(), pa.table(self.book.dataset.table.columns)
        loaded = load_policy(policy, registry.metrics, self.incumbent.loaded.as_of)
        inputs = prepare_inputs(loaded, table, model, registry, trust_model=False)
        summariser = Summariser(loaded, inputs.portfolio)
        return [run_check(each, summariser, registry) for each in loaded.checks]

    def _scores(self, candidate: Candidate) -> Floats:
        dataset = self.book.dataset
        columns = {
            name: read_encoded(dataset, name, each) for name, each in candidate.inputs.items()
        }
        score = candidate.predict(columns, candidate.booster())
        if not (np.isfinite(score).all() and np.ptp(score)):
            raise ModelError(
                f"{self.book.dataset.name}: a model that was trained gives every row one score, or "
                "some rows none. Train on more rows, or with other inputs."
            )
        return score * self.book.roles["exposure"] if is_total(self.incumbent.loaded) else score

    def _model_options(self) -> Content:
        loaded = self.incumbent.loaded
        options: Content = {"offset": f"log({loaded.policy.exposure})"} if is_total(loaded) else {}
        return options | {"max_unseen": self.max_unseen}

    def _judged(self, checks: list[CheckResult], roles: dict[str, Array]) -> Judged:
        loaded, book, score = self.incumbent.loaded, self.book, roles["score"]
        target, weight = target_and_weight(loaded, book)
        rows, has_units = weight > 0, self.incumbent.has_units
        scored = target[rows], weight[rows], rates(loaded, book, score)[rows]
        own = performance(self.loss, *scored, is_probability=has_units)
        verdicts = {each.id: each.verdict for each in checks if not each.report_only}
        trial = Trial(
            verdict=worst(verdicts.values()),
            checks=verdicts,
            disparities=self.measures.disparities(checks, book, roles),
            performance={name: each.value for name, each in own.items()},
            costs=costs(own, self.reference or own, loaded.policy.statistics.confidence),
            approval_rate=approval_rate(book, roles["favoured"]) if "favoured" in roles else None,
            mean_price=mean_price(loaded, book, score) if self.incumbent.is_price else None,
        )
        return Judged(trial, own, None)
