"""The policy's `data` section."""

from pydantic import Field

from fairgate.policy.fields import File, Section, Text


class DataSpec(Section):
    """Where the rows are."""

    path: File | None = Field(
        default=None, description="Relative to the policy. `--data` replaces it."
    )
    format: Text | None = Field(
        default=None, description="The reader, if the file's name does not say."
    )
