"""Runs a bundle's policy again, as of its date, and compares the result with the record."""

import json
from collections.abc import Iterator
from contextlib import chdir
from itertools import islice
from math import isclose
from os import PathLike
from pathlib import Path
from typing import Any

from fairgate.data.digests import file_digest
from fairgate.engine import check
from fairgate.errors import FairgateError
from fairgate.evidence.bundle import POLICY, RESULT, NotIntactError
from fairgate.evidence.disk import explaining
from fairgate.evidence.stored import StoredInput
from fairgate.evidence.verifying import IntactBundle
from fairgate.models.loading import download_model
from fairgate.policy.document import read_document
from fairgate.policy.fields import is_uri
from fairgate.registry import installed
from fairgate.result import Result

_MOST_DIFFERENCES = 20
_CIRCUMSTANCES = {"created", "git_commit", "versions", "policy", "data.file", "model.file"}
# These follow from documents, and from catalogues that each release brings up to date.
_COVERAGE = {"frameworks", "attestations"}
_WORDING = {"reason", "advice", "summary"}


def replay(
    bundle: IntactBundle, data: object, model: object = None, *, trust_model: bool = False
) -> Result:
    """Recompute every finding, and return the new result if it agrees with the bundle's.

    Other files that the policy names are looked for beside `data`, whose folder is the working
    directory for the length of the run.

    Raises:
        NotIntactError: An input is not the one recorded, or the results differ.
        FairgateError: The gate could not run.
    """
    run = bundle.result()
    if run.data.file is None and isinstance(data, str | PathLike):
        raise FairgateError(
            "the bundle was made from a live table, whose digest is not that of any file. Pass "
            "the table to `fairgate.evidence.replay.replay`, in Python."
        )
    data, model = _input("data", data, run.data), _input("model", model, run.model)
    policy = read_document(bundle.files[POLICY], POLICY).content
    with chdir(data.parent if isinstance(data, Path) else Path()):
        again = check(policy, data, model, trust_model=trust_model, as_of=run.as_of)
    recorded, recomputed = json.loads(bundle.files[RESULT]), again.model_dump(mode="json")
    if found := list(islice(_differences(recorded, recomputed, ""), _MOST_DIFFERENCES)):
        releases = _differences(recorded.get("versions", {}), recomputed["versions"], "software")
        raise NotIntactError("\n".join([*found, *releases]))
    return again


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
        _require_digest(given, kind, download.sha256, recorded)
        return download
    if not isinstance(given, str | PathLike):
        return given
    path = Path(given)
    with explaining(path, f"read the {kind}", "Check the path."):
        # What is not a file, such as `module:function`, has its digest compared after the run.
        if path.is_file():
            _require_digest(str(path), kind, file_digest(path), recorded)
        return path.parent.resolve(strict=True) / path.name


def _require_digest(name: str, kind: str, digest: str, recorded: StoredInput) -> None:
    if digest != recorded.sha256:
        raise NotIntactError(
            f"{name} is not the {kind} that the bundle records: its digest begins "
            f"{digest[:16]}, not {recorded.sha256[:16]}."
        )


def _differences(recorded: Any, again: Any, place: str) -> Iterator[str]:
    """Only what was recorded is compared, since a later release may record more."""
    if isinstance(recorded, dict) and isinstance(again, dict):
        for key in recorded:
            inner = f"{place}.{key}".removeprefix(".")
            if inner not in _CIRCUMSTANCES | _COVERAGE and key not in _WORDING:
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
