"""The policy's `protected` section."""

from itertools import pairwise
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from fairgate.labels import NOT_STATED, RARE, label_key
from fairgate.policy.data import LookupSpec
from fairgate.policy.fields import OneOrMore, Section, Text

ESTIMATION_KEYS = ("probabilities", "label_accuracy", "confusion")
REMAINDER = "(other)"
"""The group that is left when probabilities add up to less than 1."""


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
    ordered: list[Text] | None = Field(
        default=None, min_length=2, description="Every label, in order: [low, middle, high]."
    )
    kind: Literal["label", "quantity"] | None = Field(
        default=None, description="Default: a quantity if it has bands or over 20 distinct numbers."
    )
    missing: Literal["group", "exclude"] = Field(
        default="group",
        description="Blanks form the group (not stated), or are left out on the record.",
    )
    permitted_input: Text | None = Field(
        default=None, description="Why the model may take it as an input: actuarial factor."
    )
    probabilities: dict[Text, Text] | None = Field(
        default=None,
        min_length=1,
        description="If it is only estimated, each group's column of probabilities or area shares.",
    )
    label_accuracy: OneOrMore[float] | None = Field(
        default=None,
        description="If the label is a guess, the lowest and highest share of those given a "
        "group's label who truly belong to it. That is precision, and not overall accuracy.",
    )
    confusion: dict[Text, dict[Text, float]] | None = Field(
        default=None,
        min_length=1,
        description="If the label is a guess, the share of each true group given each label.",
    )
    area: Text | None = Field(
        default=None,
        description="The column by which an estimate's errors are clustered. Default: rows with "
        "the same probabilities are one area.",
    )
    lookup: LookupSpec | None = Field(
        default=None, description="A file that gives the estimate for each postcode or other key."
    )
    characteristic: Text | None = Field(
        default=None, description="What it stands for. Proxies of one are shown side by side."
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

    @field_validator("ordered")
    @classmethod
    def _labels_have_one_place(cls, labels: list[str]) -> list[str]:
        keys = set(map(label_key, labels))
        if len(keys) < len(labels) or keys & {NOT_STATED, RARE}:
            raise ValueError(f"list each label once, and neither {NOT_STATED} nor {RARE}.")
        return labels

    @model_validator(mode="after")
    def _orders_only_labels(self) -> Self:
        if self.ordered and (self.bands or self.kind == "quantity"):
            raise ValueError("`ordered` is for labels, and a quantity has its order. Remove it.")
        return self

    @property
    def is_estimated(self) -> bool:
        return any(getattr(self, key) for key in ESTIMATION_KEYS)

    @property
    def band_names(self) -> list[str]:
        return band_names(self.bands) if self.bands else []


def band_names(edges: list[float]) -> list[str]:
    written = [f"{edge:.15g}" for edge in edges]
    inner = [f"{low}-<{high}" for low, high in pairwise(written)]
    return [f"<{written[0]}", *inner, f"{written[-1]}+"]
