"""Registered models' versions and aliases."""

import re
from dataclasses import dataclass

from fairgate.errors import ModelError

from .connection import connected

# MLflow reads these characters as a URI's punctuation, so such a name could fetch another model.
_REGISTERED = re.compile(
    r"models:/(?P<name>[^/@?#]+)(/(?P<number>[0-9]+)|/latest|@(?P<alias>[\w-]+))"
)


@dataclass(frozen=True)
class Version:
    name: str
    number: int

    @property
    def uri(self) -> str:
        return f"models:/{self.name}/{self.number}"


def resolve(uri: str) -> Version:
    """The version that a URI means now. An alias may mean another a moment later."""
    if not (parts := _REGISTERED.fullmatch(uri)):
        raise ModelError(
            "the URI does not name a registered version. Write models:/NAME/VERSION, "
            "models:/NAME@ALIAS or models:/NAME/latest, with no `@`, `?` or `#` in NAME."
        )
    name = parts["name"]
    with connected(uri, "find the version") as client:
        if parts["number"]:
            found = [client.get_model_version(name, parts["number"])]
        elif parts["alias"]:
            found = [client.get_model_version_by_alias(name, parts["alias"])]
        else:
            found = client.get_registered_model(name).latest_versions
    if not found:
        raise ModelError(f"{uri}: the model has no version. Register one.")
    return Version(name, max(int(each.version) for each in found))


def aliases_of(name: str) -> dict[str, Version]:
    with connected(f"models:/{name}", "read the aliases") as client:
        aliases = client.get_registered_model(name).aliases
    return {alias: Version(name, int(aliases[alias])) for alias in sorted(aliases)}


def registered_names() -> list[str]:
    with connected("the registry", "list the models") as client:
        pages = [client.search_registered_models()]
        while pages[-1].token:
            pages.append(client.search_registered_models(page_token=pages[-1].token))
    return sorted(model.name for page in pages for model in page)
