"""Loads the model, reads the data and scores it."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from fairgate.baselines import read_baselines
from fairgate.data.book import Book, build_book
from fairgate.data.contracts.checks import LoadedContract, check_contract, load_contracts
from fairgate.data.gathering import read_data, read_whole
from fairgate.data.reading import Source
from fairgate.errors import PolicyError
from fairgate.evidence.files import digest_on_disk
from fairgate.evidence.record import DataRecord, ModelRecord
from fairgate.judge.findings import CheckResult
from fairgate.models.loading import LoadedModel, load_model, score_rows
from fairgate.models.model import Scores
from fairgate.models.scorer import Scorer
from fairgate.policy.data import DataSpec
from fairgate.policy.fields import is_uri
from fairgate.policy.loading import LoadedPolicy
from fairgate.policy.model import ModelSpec
from fairgate.progress import step
from fairgate.registry import Registry


@dataclass(frozen=True)
class Inputs:
    book: Book
    data: DataRecord
    model: ModelRecord | None
    checks: list[CheckResult]
    """Checks of the data themselves, which gate beside the policy's."""


def prepare_inputs(
    loaded: LoadedPolicy, data: object, model: object, registry: Registry, *, trust_model: bool
) -> Inputs:
    policy, (data, model) = loaded.policy, _sources(loaded, data, model)
    contracts = list(load_contracts(loaded, registry))
    metric_files = _metric_files(loaded)
    scorer, scores = None, None
    if model is not None:
        step("loading the model")
        scorer = load_model(model, policy.model or ModelSpec(), registry, trusted=trust_model)
    step("reading the data")
    source = read_data(loaded, data, scorer.model.columns() if scorer else (), registry)
    dataset = replace(source.dataset, baselines=tuple(read_baselines(loaded, scorer, registry)))
    if scorer:
        step("scoring")
        dataset = replace(dataset, features=tuple(scorer.model.features))
        scores = score_rows(scorer, dataset, policy, registry)
        dataset = replace(dataset, scorer=Scorer(scorer, policy, registry, scores.scoring))
    book = build_book(loaded, dataset, scores.values if scores else None)
    checks = []
    if contracts:
        step("testing the data's contracts")
        codes = [name for each in contracts for name in each.contract.text_columns]
        whole = read_whole(loaded, data, source, codes, registry)
        checks = [check_contract(each, whole, dataset, registry) for each in contracts]
    model_record = _model_record(scorer, scores) if scorer and scores else None
    return Inputs(book, _data_record(source, book, contracts, metric_files), model_record, checks)


def _sources(loaded: LoadedPolicy, data: object, model: object) -> tuple[object, object]:
    """The data and model to run on, with paths as Path. What is given replaces the policy's."""

    def chosen(given: object, spec: DataSpec | ModelSpec | None) -> object:
        if given is None:
            return loaded.folder / spec.path if spec and spec.path else None
        return Path(given) if isinstance(given, str | PathLike) else given

    policy, place = loaded.policy, loaded.document.place
    named = policy.model.path if model is None and policy.model else model
    data, model = chosen(data, policy.data), named if is_uri(named) else chosen(model, policy.model)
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


def _metric_files(loaded: LoadedPolicy) -> dict[str, object]:
    """Records of the files that metrics open for themselves."""
    return {
        each.role: {
            "file": Path(each.path).name,
            "sha256": digest_on_disk(loaded.folder / each.path, each.title),
        }
        for each in loaded.inputs
        if each.is_read_by_metric
    }


def _data_record(
    source: Source, book: Book, contracts: list[LoadedContract], metric_files: dict[str, object]
) -> DataRecord:
    rows = source.dataset.size
    further: dict[str, object] = {each.format.key: each.record for each in contracts}
    if baselines := book.dataset.baselines:
        further["baselines"] = {each.check: each.record for each in baselines}
    return DataRecord(
        file=source.file,
        format=source.format,
        sha256=source.sha256,
        reading=source.dataset.table.reading | further | metric_files,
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
