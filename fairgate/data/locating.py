"""Data that an engine works through where they lie."""

import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from fairgate.errors import DataError, suggest
from fairgate.extensions import Engine
from fairgate.policy.fields import is_uri
from fairgate.policy.loading import LoadedPolicy
from fairgate.registry import Registry


@dataclass(frozen=True)
class Located:
    engine: Engine
    place: Path | str

    @property
    def file(self) -> str:
        """For the evidence and for messages: no folder, host, password or token."""
        if isinstance(self.place, Path):
            return self.place.absolute().name
        if ":/" not in self.place:
            return PurePosixPath(self.place).name
        # A password may itself hold a slash.
        path = re.sub(r"^.*?:(//(.*@)?[^/]*|/)", "", self.place.partition("?")[0])
        return PurePosixPath(path).name.partition(";")[0] or self.place.partition(":")[0]


def locate(
    loaded: LoadedPolicy, data: object, engine: str | None, registry: Registry
) -> Located | None:
    """What `data`, or else the policy, names for the engine. None if it is a reader's to read."""
    folder, spec = Path(), loaded.policy.data
    if data is None and spec:
        folder, data = loaded.folder, spec.path
    if engine is None:
        if is_uri(data):
            raise DataError(
                f"only an engine reads data at a URI, such as {data.partition(':')[0]}://... "
                "Pass --engine (in Python, `engine=`), or name a file."
            )
        return None
    if engine not in registry.engines:
        raise DataError(f"unknown engine {engine!r}. {suggest(engine, registry.engines)}")
    if isinstance(data, str | os.PathLike):
        is_here = not is_uri(data) and os.path.exists(folder / data)  # noqa: PTH110
        return Located(registry.engines[engine], folder / data if is_here else str(data))
    if data is not None and not is_remote(data, registry):
        raise DataError(
            f"the engine {engine!r} cannot read a {type(data).__name__} that is held on this "
            "machine. Leave out `engine`."
        )
    return None


def is_remote(data: object, registry: Registry) -> bool:
    readers = [each for each in registry.readers.values() if each.is_remote]
    return isinstance(data, Located) or any(each.accepts(data) for each in readers)
