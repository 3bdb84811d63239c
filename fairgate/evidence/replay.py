"""Runs a bundle's policy again, as of its date, and compares the result with the record."""

import json
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import islice
from math import isclose
from operator import getitem
from os import PathLike
from pathlib import Path
from typing import Any

from fairgate.data.digests import file_digest
from fairgate.engine import check
from fairgate.errors import FairgateError
from fairgate.evidence.bundle import POLICY, RESULT, NotIntactError
from fairgate.evidence.disk import explaining
from fairgate.evidence.files import digest_on_disk, recorded_digests
from fairgate.evidence.stored import StoredInput
from fairgate.evidence.verifying import IntactBundle
from fairgate.models.loading import download_model
from fairgate.policy.document import read_document
from fairgate.policy.fields import is_uri
from fairgate.policy.files import InputFile
from fairgate.policy.loading import load_policy
from fairgate.registry import installed
from fairgate.result import Result

_MOST_DIFFERENCES = 20
_CIRCUMSTANCES = {"created", "git_commit", "versions", "policy"}
# These follow from documents, and from catalogues that each release brings up to date.
_COVERAGE = {"frameworks", "attestations"}
_WORDING = {"reason", "advice", "summary"}


def replay(
    bundle: IntactBundle,
    data: object,
    model: object = None,
    *,
    inputs: Iterable[str | PathLike[str]] = (),
    trust_model: bool = False,
) -> Result:
    """Recompute every finding, and return the new result if it agrees with the bundle's.

    Other files that the policy names are matched by digest among `inputs`, and failing that, are
    looked for beside `data` under their recorded names. A run on an engine is replayed on it.

    Raises:
        NotIntactError: An input is not the one recorded, or the results differ.
        FairgateError: The gate could not run.
    """
    run, recorded = bundle.result(), json.loads(bundle.files[RESULT])
    engine = recorded["data"].get("reading", {}).get("engine")
    if run.data.file is None and isinstance(data, str | PathLike) and not engine:
        raise FairgateError(
            "the bundle was made from a live table, whose digest is not that of any file. Pass "
            "the table to `fairgate.evidence.replay.replay`, in Python."
        )
    # An engine's digest is of the rows, so it is known only after the run.
    data = data if engine and data is not None else _input("data", data, run.data)
    model = _input("model", model, run.model)
    policy: Any = read_document(bundle.files[POLICY], POLICY).content
    # Without a path, a policy with no score or decision would be taken for a standard.
    policy.setdefault("data", {}).setdefault("path", "live")
    files = load_policy(policy, installed().metrics, run.as_of).inputs
    beside = Path(data).parent if isinstance(data, str | PathLike) and not is_uri(data) else Path()
    digests = recorded_digests(bundle.files) | {"data": run.data.sha256}
    for file, path in _side_files(files, digests, inputs, beside):
        *section, key = file.key
        reduce(getitem, section, policy)[key] = str(path)
    again = check(policy, data, model, trust_model=trust_model, as_of=run.as_of, engine=engine)
    if engine:
        name = again.data.file or "the table"
        _require_digest(name, "the data", again.data.sha256, run.data.sha256)
    recomputed = again.model_dump(mode="json")
    if found := list(islice(_differences(recorded, recomputed, ""), _MOST_DIFFERENCES)):
        releases = _differences(recorded.get("versions", {}), recomputed["versions"], "software")
        raise NotIntactError("\n".join([*found, *releases]))
    return again


def _side_files(
    files: list[InputFile],
    recorded: dict[str, str],
    inputs: Iterable[str | PathLike[str]],
    beside: Path,
) -> Iterator[tuple[InputFile, Path]]:
    given = {digest_on_disk(path, "the input"): path for path in map(Path, inputs)}
    if strangers := [path for digest, path in given.items() if digest not in recorded.values()]:
        raise NotIntactError(
            "\n".join(f"{path} has the digest of no input that is recorded." for path in strangers)
        )
    for file in (each for each in files if each.is_side_file):
        digest, namesake = recorded.get(file.role, ""), beside / file.path
        found = digest_on_disk(namesake, file.title) if namesake.exists() else None
        if digest in given or digest == found:
            yield file, given.get(digest, namesake)
            continue
        # Two inputs may share a name, and then the one beside the data is not the other, changed.
        if digest and found and found not in recorded.values():
            _require_digest(str(namesake), file.title, found, digest)
        raise FairgateError(
            f"a replay needs {file.title}, {file.path} ({digest[:16] or 'no digest'}), which is "
            "not beside the data. Pass it as --input."
        )


def _input(kind: str, given: object, recorded: StoredInput | None) -> object:
    """A file is checked before it is opened, since loading the wrong model might run its code."""
    if recorded is None:
        if given is not None:
            raise FairgateError(f"the bundle was made without a {kind}. Leave out --{kind}.")
        return None
    if given is None:
        raise FairgateError(f"a replay needs the {kind}, {recorded.file or 'live'}. Pass --{kind}.")
    if kind == "model" and is_uri(given):
        download = download_model(given, installed())
        _require_digest(given, f"the {kind}", download.sha256, recorded.sha256)
        return download
    if not isinstance(given, str | PathLike):
        return given
    path = Path(given)
    with explaining(path, f"read the {kind}", "Check the path."):
        # What is not a file, such as `module:function`, has its digest compared after the run.
        if path.is_file():
            _require_digest(str(path), f"the {kind}", file_digest(path), recorded.sha256)
        return path.parent.resolve(strict=True) / path.name


def _require_digest(name: str, title: str, digest: str, recorded: str) -> None:
    if digest != recorded:
        raise NotIntactError(
            f"{name} is not {title} that the bundle records: its digest begins "
            f"{digest[:16]}, not {recorded[:16]}."
        )


def _differences(recorded: Any, again: Any, place: str) -> Iterator[str]:
    """Only what was recorded is compared, since a later release may record more."""
    if isinstance(recorded, dict) and isinstance(again, dict):
        for key in recorded:
            inner = f"{place}.{key}".removeprefix(".")
            is_file_name = key == "file" and "sha256" in recorded
            if not (inner in _CIRCUMSTANCES | _COVERAGE or key in _WORDING or is_file_name):
                yield from _differences(recorded[key], again.get(key), inner)
    elif isinstance(recorded, list) and isinstance(again, list):
        if len(recorded) != len(again):
            yield f"{place}: {len(recorded)} recorded, but {len(again)} in the replay."
        else:
            for index, pair in enumerate(zip(recorded, again, strict=True)):
                yield from _differences(pair[0], pair[1], f"{place}[{index}]")
    elif not _agree(recorded, again):
        yield f"{place}: recorded as {json.dumps(recorded)}, but replays as {json.dumps(again)}."


def _agree(recorded: Any, again: Any) -> bool:
    """Processors and library builds differ in the last digits of a sum."""
    if isinstance(recorded, float) and isinstance(again, float):
        return isclose(recorded, again, rel_tol=1e-9, abs_tol=1e-12)
    return bool(recorded == again)
