"""A whole policy."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, field_validator

from fairgate.policy.attributes import Attribute
from fairgate.policy.catalogues import Catalogue
from fairgate.policy.checks import Check, Statistics
from fairgate.policy.data import DataSpec
from fairgate.policy.fields import OneOrMore, Section, Shorthand, Text
from fairgate.policy.governance import Attestation, Waiver, WaiverRules
from fairgate.policy.model import ModelSpec
from fairgate.policy.roles import Decision, Outcome, Score

LANGUAGE_VERSION = 1

CONTRACTS = ("contract", "expectations")
_INPUTS = ("data", "model", "score", "decision", "outcome")


def declares_inputs(content: Mapping[str, Any]) -> bool:
    """Contracts alone are demands on data, and declare none."""
    sections = (content[key] for key in _INPUTS if key in content)
    return not all(
        isinstance(each, dict) and each and set(each) <= {*CONTRACTS} for each in sections
    )


class Policy(Section):
    """A fairgate policy: the checks that a model must clear, and the inputs to run them on."""

    fairgate: int = Field(description="The version of the policy language: 1.")
    name: Text | None = Field(default=None, description="Defaults to the file's name.")
    extends: OneOrMore[Text] | None = Field(
        default=None, description="Baselines, such as fairgate:credit, and paths of standards."
    )
    frameworks: OneOrMore[Text] | None = Field(
        default=None, description="Whose clauses to report on: built-in names, or YAML files."
    )
    owner: Text | None = Field(default=None, description="Of each check that names none.")
    data: Annotated[DataSpec, Shorthand("path")] | None = None
    model: Annotated[ModelSpec, Shorthand("path")] | None = None
    score: Score | None = None
    decision: Decision | None = None
    outcome: Outcome | None = None
    exposure: Text | None = Field(default=None, description="The column of time on risk.")
    weight: Text | None = Field(default=None, description="The column of sampling weights.")
    protected: dict[Text, Attribute] = Field(default={})
    checks: dict[Text, Check]
    statistics: Statistics = Field(default_factory=Statistics)
    declined: dict[Text, Text] = Field(
        default={}, description="Checks of a baseline that do not run, each with the reason."
    )
    waiver_rules: WaiverRules = Field(default_factory=WaiverRules)
    waivers: list[Waiver] = Field(default=[])
    attestations: list[Attestation] = Field(default=[])
    catalogues: dict[Text, Catalogue] = Field(
        default={}, description="A firm's own catalogues, written in place of a file."
    )

    @field_validator("fairgate")
    @classmethod
    def _is_known_version(cls, version: int) -> int:
        if version != LANGUAGE_VERSION:
            raise ValueError(
                f"this release reads version {LANGUAGE_VERSION} of the language, not {version}. "
                f"Write `fairgate: {LANGUAGE_VERSION}`, or upgrade fairgate."
            )
        return version

    @property
    def is_standard(self) -> bool:
        """A standard declares checks for others to run, and no inputs of its own."""
        sections = {key: section for key in _INPUTS if (section := getattr(self, key))}
        return not declares_inputs(
            {key: dict.fromkeys(section.model_fields_set) for key, section in sections.items()}
        )

    def column_of(self, attribute: str) -> str:
        return self.protected[attribute].column or attribute
