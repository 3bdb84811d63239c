"""The names of a model's inputs: its own, or the policy's where it has none."""

from collections.abc import Sequence

from fairgate.errors import ModelError, suggest
from fairgate.policy.model import ModelSpec


def name_features(
    name: str, spec: ModelSpec, stored: Sequence[str] | None, count: int | None = None
) -> list[str]:
    """`model.features` may rename a model's inputs, but never reorder them."""
    given, count = spec.features, len(stored) if stored else count
    if not given and not stored:
        raise ModelError(
            f"{name}: the model does not name its {f'{count} ' if count else ''}inputs. List "
            "their columns in training order: `model: {features: [...]}`."
        )
    if not given:
        return list(stored or ())
    own = list(map(spelling, stored or ()))
    moved = any(
        spelt in own and spelt != there
        for spelt, there in zip(map(spelling, given), own, strict=False)
    )
    if moved or len(set(given)) != len(given) or count not in (None, len(given)):
        order = f"in this order: {', '.join(stored)}" if stored else "in training order"
        raise ModelError(
            f"{name}: `model.features` must name a different column for each of the model's "
            f"{f'{count} ' if count else ''}inputs, {order}."
        )
    return given


def find_feature(name: str, key: str, wanted: str, features: Sequence[str]) -> str:
    """The input that `model.<key>` means."""
    alike = [feature for feature in features if spelling(feature) == spelling(wanted)]
    if not alike:
        raise ModelError(
            f"{name}: `model.{key}` names {wanted!r}, which is not an input. "
            f"{suggest(wanted, features)}"
        )
    return wanted if wanted in alike else alike[0]


def spelling(feature: str) -> str:
    """Equal for names that the data's reader takes for one column."""
    return feature.replace(" ", "_").casefold()
