"""Reads and scores the earlier data that a check compares the book with."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fairgate.assembling import assemble
from fairgate.data.reading import Source, open_source
from fairgate.data.wanted import policy_columns
from fairgate.extensions import MetricOptions, Need
from fairgate.models.loading import LoadedModel
from fairgate.policy.binding import BoundCheck
from fairgate.policy.loading import LoadedPolicy
from fairgate.progress import step
from fairgate.registry import Registry
from fairgate.summaries.summaries import Summaries, Summariser


@dataclass(frozen=True)
class Baseline:
    check: str
    options: MetricOptions
    """The very object that the check's metric is given, by which it finds its baseline."""
    groupings: dict[tuple[str, ...], Summaries]
    """Of the same segment and groupings as the check's own."""
    source: Source


def read_baselines(
    loaded: LoadedPolicy, scorer: LoadedModel | None, registry: Registry
) -> Iterator[Baseline]:
    for check in loaded.checks:
        if not (spec := check.options.baseline_file()):
            continue
        step(f"reading the baseline of {check.id!r}")
        narrowed = _narrowed(loaded, check, has_model=bool(scorer))
        model = scorer if narrowed.policy.score else None
        columns = [*policy_columns(narrowed), *(model.model.columns() if model else ())]
        source = open_source(loaded.folder / spec.path, spec, columns, registry)
        portfolio = assemble(narrowed, source, model, registry, scored_under=loaded.policy)
        summariser = Summariser(narrowed, portfolio)
        groupings = {by: summariser.summaries(check, by) for by in check.groupings}
        yield Baseline(check.id, check.options, groupings, source)


def _narrowed(loaded: LoadedPolicy, check: BoundCheck, has_model: bool) -> LoadedPolicy:
    """The policy with only what one check uses, so that a baseline needs no other column."""
    policy, attributes = loaded.policy, {name for by in check.groupings for name in by}
    score = policy.score if Need.SCORE in check.metric.needs else None
    changes = {
        "score": score.model_copy(update={"column": None}) if score and has_model else score,
        "exposure": policy.exposure if score and score.basis == "total" else None,
        "decision": None,
        "outcome": None,
        "protected": {name: each for name, each in policy.protected.items() if name in attributes},
    }
    return replace(loaded, policy=policy.model_copy(update=changes), checks=[check])
