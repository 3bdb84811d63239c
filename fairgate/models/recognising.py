"""Helps a loader to know its own models without importing their library."""

from pathlib import Path

_HEAD_BYTES = 64


def head(source: object) -> bytes:
    """A file's first bytes. Anything else has none."""
    if not (isinstance(source, Path) and source.is_file()):
        return b""
    with source.open("rb") as file:
        return file.read(_HEAD_BYTES)


def has_suffix(source: object, *suffixes: str) -> bool:
    """Also true of a compressed file, such as `model.joblib.gz`."""
    return isinstance(source, Path) and any(each.lower() in suffixes for each in source.suffixes)


def comes_from(source: object, library: str) -> bool:
    """False for a user's own subclass, which may predict in its own way."""
    return type(source).__module__.partition(".")[0] == library


def names_function(source: object) -> bool:
    """Whether a path is really `module:function`."""
    return isinstance(source, Path) and ":" in source.name and not source.is_file()


def name_of(source: object) -> str:
    """What messages call a model."""
    if isinstance(source, Path):
        return str(source)
    return getattr(source, "__qualname__", None) or f"the {type(source).__name__}"
