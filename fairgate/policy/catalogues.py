"""Catalogues of clauses: what a law or a firm's own standard asks, and what can answer it."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from fairgate.errors import suggest
from fairgate.policy.document import read_document
from fairgate.policy.fields import Day, Section, Text

SHIPPED = Path(import_module("fairgate.policies").__path__[0])


class Clause(Section):
    """One requirement. A measurement answers it, or a document, or the two together."""

    citation: Text
    asks: Text = Field(description="A paraphrase, never a quotation.")
    scope: Text | None = Field(default=None, description="Default: the catalogue's.")
    link: Text | None = Field(default=None, pattern=r"^https?://\S+$")
    measurement: Text | None = Field(default=None, description="What a check can show of it.")
    document: Text | None = Field(default=None, description="What only a document can show.")
    caution: Text | None = Field(default=None, description="Why to check the citation.")

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        if not (self.measurement or self.document):
            raise ValueError("nothing can answer it. Add `measurement` or `document`.")
        return self


class Catalogue(Section):
    """The clauses of one framework."""

    title: Text
    version: Text
    date: Day = Field(description="The day up to which it reflects its sources.")
    scope: Text = Field(description="Whom and what it applies to.")
    clauses: dict[Text, Clause] = Field(min_length=1)


@cache
def built_in_frameworks() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in SHIPPED.glob("frameworks/*.yaml")))


@cache
def _built_in(name: str) -> Catalogue:
    source = (SHIPPED / "frameworks" / f"{name}.yaml").read_bytes()
    return Catalogue.model_validate(read_document(source, name).content)


class Catalogues:
    """The built-in catalogues, each read when first wanted, and a firm's own."""

    def __init__(self, own: Mapping[str, Catalogue]) -> None:
        self._own = own
        self.names = [*built_in_frameworks(), *own]

    def __getitem__(self, framework: str) -> Catalogue:
        return self._own.get(framework) or _built_in(framework)

    def mistake_in_framework(self, framework: str) -> str | None:
        if framework in self.names:
            return None
        return f"unknown framework {framework!r}. {suggest(framework, self.names)}"

    def mistake_in_clause(self, name: str) -> str | None:
        framework, clause = split_clause(name)
        if not clause:
            return f"{name!r} is not a clause. Write framework/clause: `eu-ai-act/art-9-8`."
        if framework in self.names and clause not in (known := self[framework].clauses):
            return f"{framework} has no clause {clause!r}. {suggest(clause, known)}"
        return self.mistake_in_framework(framework)

    def clause(self, name: str) -> Clause:
        framework, clause = split_clause(name)
        return self[framework].clauses[clause]


def split_clause(name: str) -> tuple[str, str]:
    framework, _, clause = name.partition("/")
    return framework, clause
