"""What the built-in metrics' options have in common beyond the plugin interface."""

from collections.abc import Mapping
from typing import Any, ClassVar

from fairgate.extensions import MetricOptions


class TailoringOptions(MetricOptions):
    """Options whose `tailor` changes the facts that `fairgate explain` states."""

    tailored_facts: ClassVar[Mapping[str, str]]
    """What it should say in their place, by heading."""


def with_text_defaults(given: Mapping[str, Any], model: type[MetricOptions]) -> dict[str, Any]:
    """pydantic does not validate a default, and a `File` is known only once it is validated."""
    fields = model.model_fields.items()
    return {key: each.default for key, each in fields if type(each.default) is str} | dict(given)
