"""Runs a policy: read and score, summarise, measure, judge, and record."""

from datetime import UTC, datetime
from hashlib import sha256
from os import PathLike
from pathlib import Path

import numpy as np

from fairgate.data.book import Book, build_book
from fairgate.data.reading import Source, read_source
from fairgate.data.wanted import policy_columns
from fairgate.errors import PolicyError
from fairgate.evidence.provenance import git_commit, resolved_policy, versions
from fairgate.evidence.record import DataRecord, ModelRecord, PolicyRecord
from fairgate.judge.checks import judge_check
from fairgate.judge.findings import CheckResult
from fairgate.judge.verdicts import worst
from fairgate.metrics.estimates import Measurement
from fairgate.models.loading import LoadedModel, load_model, score_rows
from fairgate.models.model import Scores
from fairgate.policy.binding import BoundCheck
from fairgate.policy.data import DataSpec
from fairgate.policy.loading import LoadedPolicy, PolicySource, load_policy
from fairgate.policy.model import ModelSpec
from fairgate.progress import showing_progress, step
from fairgate.registry import Registry, installed
from fairgate.result import Result
from fairgate.summaries.summaries import Summariser


def check(policy: PolicySource, data: object = None, model: object = None) -> Result:
    """Run a policy and return its result. Nothing is written until `Result.save`.

    Args:
        policy: The path of a YAML policy, or the same content as a mapping.
        data: A path or a live table, in place of the policy's `data`.
        model: A path or a live model, in place of the policy's `model`.

    Raises:
        FairgateError: The gate could not run. A gate that ran and blocks raises nothing.
    """
    registry = installed()
    loaded = load_policy(policy, registry.metrics)
    data, model = _inputs(loaded, data, model)
    declared = loaded.policy
    with showing_progress():
        step("loading the model")
        scorer = (
            None if model is None else load_model(model, declared.model or ModelSpec(), registry)
        )
        step("reading the data")
        columns = [*policy_columns(loaded), *(scorer.model.columns() if scorer else ())]
        source = read_source(data, declared.data or DataSpec(), columns, registry)
        step("scoring")
        scores = score_rows(scorer, source.dataset, declared, registry) if scorer else None
        book = build_book(loaded, source.dataset, scores.values if scores else None)
        summariser = Summariser(loaded, book)
        checks = [_run_check(each, summariser, registry) for each in loaded.checks]
    files = {"data": source.file} | ({"model": scorer.file} if scorer else {})
    resolved = resolved_policy(loaded, files)
    return Result(
        verdict=worst(each.verdict for each in checks if not each.report_only),
        name=loaded.name,
        created=datetime.now(UTC).replace(microsecond=0),
        confidence=declared.statistics.confidence,
        checks=checks,
        policy=PolicyRecord(
            file=Path(policy).name if isinstance(policy, str | PathLike) else None,
            sha256=sha256(loaded.source).hexdigest(),
            resolved_sha256=sha256(resolved.encode()).hexdigest(),
        ),
        data=_data_record(source, book),
        model=_model_record(scorer, scores) if scorer and scores else None,
        seed=declared.statistics.seed,
        git_commit=git_commit(loaded.folder),
        versions=versions(registry),
        resolved_policy=resolved,
    )


def _inputs(loaded: LoadedPolicy, data: object, model: object) -> tuple[object, object]:
    """The data and model to run on, with paths as Path. What is given replaces the policy's."""

    def chosen(given: object, spec: DataSpec | ModelSpec | None) -> object:
        if given is None:
            return loaded.folder / spec.path if spec and spec.path else None
        return Path(given) if isinstance(given, str | PathLike) else given

    policy, place = loaded.policy, loaded.document.place
    data, model = chosen(data, policy.data), chosen(model, policy.model)
    if policy.is_standard:
        raise PolicyError(
            f"{place()}: this is a standard, with checks but no `score` or `decision` to run "
            "them on. Add those."
        )
    if data is None:
        raise PolicyError(f"{place('data')}: no data are named. Add `data: FILE`, or pass --data.")
    if model is None and (policy.model or (policy.score and not policy.score.column)):
        raise PolicyError(
            f"{place('score')}: nothing gives the score. Name a `model` file, pass --model, or "
            "name the score's `column`."
        )
    if model is not None and not policy.score:
        raise PolicyError(
            f"{place()}: a model is given, but the policy would not judge its scores. Add "
            "`score: {higher_is: worse}`, or better."
        )
    return data, model


def _run_check(check: BoundCheck, summariser: Summariser, registry: Registry) -> CheckResult:
    step(f"checking {check.id!r}")
    groupings = [summariser.summaries(check, by) for by in check.groupings]
    # An empty group makes NaN, which the judge reads as undefined.
    with registry.running(check.metric), np.errstate(all="ignore"):
        measured = [
            (
                each.groups,
                check.metric.measure(each, check.options) if len(each.groups) else Measurement([]),
            )
            for each in groupings
        ]
        return judge_check(check, measured, summariser.loaded.policy.statistics)


def _data_record(source: Source, book: Book) -> DataRecord:
    rows = source.dataset.size
    return DataRecord(
        file=source.file,
        format=source.format,
        sha256=source.sha256,
        reading=source.dataset.table.reading,
        rows=rows,
        rows_used=rows if book.used is None else int(book.used.sum()),
        left_out=book.left_out,
        excluded={name: each.left_out for name, each in book.attributes.items() if each.left_out},
    )


def _model_record(loaded: LoadedModel, scores: Scores) -> ModelRecord:
    return ModelRecord(
        file=loaded.file,
        format=loaded.loader.name,
        sha256=loaded.model.sha256,
        features=list(loaded.model.features),
        scoring=scores.scoring,
    )
