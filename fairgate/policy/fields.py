"""The building blocks of the policy's schema.

YAML scalars arrive as the text that was typed, and these types convert them. That is why the
label `no` stays a label, and `1e-3` is a number.
"""

import re
from datetime import date
from pathlib import PurePath
from typing import Annotated, Any, Self, TypeGuard, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    PlainSerializer,
    StringConstraints,
    WithJsonSchema,
)

Item = TypeVar("Item")


class Section(BaseModel):
    """A mapping in a policy. Unknown keys are errors, and docstrings become editors' help."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Shorthand(BeforeValidator):
    """Lets one scalar stand for a list of one, or for a mapping with only `key`."""

    def __init__(self, key: str | None = None) -> None:
        def expand(value: object) -> object:
            if not isinstance(value, str):
                return value
            return [value] if key is None else {key: value}

        super().__init__(expand)

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> Any:
        return {"anyOf": [_ANY_SCALAR, handler(schema)]}


class Inherited(str):
    """A scalar from a file in another folder, which matters only if it is a path."""

    folder: PurePath

    @classmethod
    def of(cls, text: str, folder: PurePath) -> Self:
        inherited = cls(text)
        inherited.folder = folder
        return inherited


class FilePath(str):
    """The value of a `File`, which can be found by its type wherever it is."""


def is_uri(source: object) -> TypeGuard[str]:
    """Such as `models:/card/3`. A scheme has two letters or more, unlike a Windows drive."""
    return isinstance(source, str) and bool(re.match(r"[a-z][a-z0-9+.-]+:/", source))


def _from_own_folder(path: object) -> object:
    return str(path.folder / path) if isinstance(path, Inherited) and not is_uri(path) else path


def parse_day(text: object) -> date:
    """pydantic would take a number for a Unix time."""
    try:
        return date.fromisoformat(str(text))
    except ValueError:
        raise ValueError(f"{text!r} is not a date. Write year-month-day: 2027-06-30.") from None


_ANY_SCALAR = {"type": ["string", "number", "boolean"]}

Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1), WithJsonSchema(_ANY_SCALAR)
]
File = Annotated[
    Text,
    BeforeValidator(_from_own_folder),
    AfterValidator(lambda path: FilePath(path)),
    PlainSerializer(lambda path: PurePath(path).name),
]
"""A path relative to the file that holds it. The evidence keeps only its last part."""
Day = Annotated[date, BeforeValidator(parse_day)]
OneOrMore = Annotated[list[Item], Field(min_length=1), Shorthand()]
