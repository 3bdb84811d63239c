"""The policy's `data` section."""

from typing import Literal

from pydantic import Field, field_validator

from fairgate.policy.fields import File, Section, Text


class TableSpec(Section):
    """How to read a file, where it does not show this by itself."""

    format: Text | None = Field(
        default=None, description="The reader, if the file's name does not say."
    )
    sheet: Text | None = Field(
        default=None, description="Of a workbook. Default: the one that holds the policy's columns."
    )
    decimal: Literal["point", "comma"] | None = Field(
        default=None, description="Whether 1.200 is 1.2 (`point`) or 1200 (`comma`)."
    )
    encoding: Text | None = Field(
        default=None, description="Of text that is not UTF-8, UTF-16 or Windows-1252."
    )

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except LookupError:
            raise ValueError(f"{encoding!r} is unknown. Name one such as cp1250.") from None
        return encoding


class FileSpec(TableSpec):
    """A file that is read beside the main data."""

    path: File = Field(description="Relative to the policy.")


class LookupSpec(FileSpec):
    """A second file, with one row for each value of a key."""

    key: Text = Field(description="The column that both files hold.")
    min_matched: float | None = Field(
        default=None,
        gt=0,
        le=1,
        description="The least share of the data's rows that the file must cover. Without it, "
        "`missing: exclude` does not leave out rows that have no match.",
    )


class DataSpec(TableSpec):
    """Where the rows are."""

    path: File | None = Field(
        default=None, description="Relative to the policy. `--data` replaces it."
    )
    protected: LookupSpec | None = Field(
        default=None, description="A separate file that holds protected attributes."
    )
    contract: File | None = Field(
        default=None, description="A pandera schema, as YAML, that the data must meet."
    )
    expectations: File | None = Field(
        default=None, description="A Great Expectations suite, as JSON, that the data must meet."
    )
