"""The policy's `protected` section."""

from itertools import pairwise
from typing import Literal

from pydantic import Field, field_validator

from fairgate.labels import NOT_STATED, RARE, label_key
from fairgate.policy.fields import OneOrMore, Section, Text


class Attribute(Section):
    """A protected attribute, and how its values form groups."""

    column: Text | None = Field(default=None, description="Defaults to the attribute's name.")
    reference: Text | None = Field(
        default=None,
        description="The group that others are compared with. Default: the best treated.",
    )
    bands: OneOrMore[float] | None = Field(
        default=None, description="Edges: [25, 60] gives the groups <25, 25-<60 and 60+."
    )
    groups: dict[Text, OneOrMore[Text]] | None = Field(
        default=None, description="Merges or renames labels: {partnered: [married, civil]}."
    )
    kind: Literal["label", "quantity"] | None = Field(
        default=None, description="Default: a quantity if it has bands or over 20 distinct numbers."
    )
    missing: Literal["group", "exclude"] = Field(
        default="group",
        description="Blanks form the group (not stated), or are left out on the record.",
    )

    @field_validator("reference")
    @classmethod
    def _is_a_real_group(cls, reference: str) -> str:
        if label_key(reference) in (NOT_STATED, RARE):
            raise ValueError(f"{reference} cannot be the reference. Name another group.")
        return reference

    @field_validator("bands")
    @classmethod
    def _edges_rise(cls, edges: list[float]) -> list[float]:
        if any(low >= high for low, high in pairwise(edges)):
            raise ValueError("the edges must rise, each listed once, as in [25, 60].")
        return edges

    @field_validator("groups")
    @classmethod
    def _labels_have_one_group(cls, groups: dict[str, list[str]]) -> dict[str, list[str]]:
        homes: dict[str, str] = {}
        for group, labels in groups.items():
            for label in labels:
                if (home := homes.setdefault(label_key(label), group)) != group:
                    raise ValueError(f"{label!r} is in both {home!r} and {group!r}. Keep one.")
        return groups

    @property
    def band_names(self) -> list[str]:
        edges = [f"{edge:.15g}" for edge in self.bands or ()]
        if not edges:
            return []
        inner = [f"{low}-<{high}" for low, high in pairwise(edges)]
        return [f"<{edges[0]}", *inner, f"{edges[-1]}+"]
