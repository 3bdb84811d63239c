"""The policy's `score`, `decision` and `outcome` sections."""

import re
from math import isfinite
from typing import Literal, NamedTuple

from pydantic import Field, field_validator

from fairgate.policy.fields import OneOrMore, Section, Text

_CUT_OFF = re.compile(r"score\s*(<=|>=|<|>)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")


class CutOff(NamedTuple):
    comparison: str
    threshold: float

    @property
    def favours_low_scores(self) -> bool:
        return self.comparison.startswith("<")


def parse_cut_off(text: str) -> CutOff:
    match = _CUT_OFF.fullmatch(text)
    if not match or not isfinite(float(match[2])):
        raise ValueError(
            f"{text!r} is not a cut-off. Write the word score, one of < <= > >=, and a number: "
            "`score < 0.2`."
        )
    return CutOff(match[1], float(match[2]))


class Score(Section):
    """The number that the model gives each row: a probability, points or a price."""

    column: Text | None = Field(default=None, description="Needed when there is no model.")
    higher_is: Literal["worse", "better"] = Field(description="For the customer. No default.")
    basis: Literal["rate", "total"] | None = Field(
        default=None,
        description="Per unit of exposure, or for the whole row. Required with `exposure`.",
    )


class Decision(Section):
    """Who is approved: a cut-off on the score, or a column of decisions."""

    favourable_if: Text | None = Field(
        default=None, description="A cut-off, such as `score < 0.2`."
    )
    column: Text | None = None
    favourable: OneOrMore[Text] | None = Field(
        default=None, description="The label that means approval."
    )

    @field_validator("favourable_if")
    @classmethod
    def _is_cut_off(cls, text: str) -> str:
        parse_cut_off(text)
        return text

    @property
    def cut_off(self) -> CutOff | None:
        return parse_cut_off(self.favourable_if) if self.favourable_if else None


class Outcome(Section):
    """What happened later. Without `favourable` it is an amount, as a total for the row."""

    column: Text
    favourable: OneOrMore[Text] | None = Field(
        default=None, description="The label of the good outcome."
    )
    missing: Literal["refuse", "unobserved"] = Field(
        default="refuse", description="`unobserved` allows blanks, as for declined applicants."
    )
    cap: float | None = Field(
        default=None, gt=0, description="Amounts above this count as this, to tame large losses."
    )
