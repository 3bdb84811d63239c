"""Which methods run, and at which strengths."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairgate.alternatives.candidate import Candidate
from fairgate.alternatives.method import Method
from fairgate.alternatives.record import RETRAINED, Attempt
from fairgate.alternatives.training import Training
from fairgate.errors import FairgateError, PluginError, suggest
from fairgate.models.features import spelling
from fairgate.registry import installed

_DIRECT = "It reads a protected attribute to decide, which is likely direct discrimination."


@dataclass(frozen=True)
class Recipe:
    """With no method, the base learner as it is."""

    method: Method | None = None
    strength: float | None = None

    @property
    def name(self) -> str:
        if not self.method:
            return RETRAINED
        return self.method.name + (f"-{self.strength:g}" if len(self.method.strengths) > 1 else "")

    def fit(self, training: Training) -> Candidate:
        if not self.method or self.strength is None:
            return training.plain
        with installed().running(self.method):
            candidate = self.method.fit(training, self.strength)
            if not isinstance(candidate, Candidate):
                raise TypeError(f"it gave a {type(candidate).__name__}, not a Candidate")
            added = set(_protected(training, candidate)) - set(training.columns)
            if added and not self.method.needs_attribute:
                raise ValueError(f"its model reads {min(added)!r}, yet `needs_attribute` is false")
        return candidate

    def attempt(self, training: Training, candidate: Candidate) -> Attempt:
        """Its record, with no findings yet."""
        return Attempt(
            name=self.name,
            method=self.method.name if self.method else RETRAINED,
            strength=self.strength,
            needs_attribute=bool(self.method and self.method.needs_attribute),
            inputs=list(candidate.inputs),
            protected_inputs=_protected(training, candidate),
        )


def methods_not_asked(names: Sequence[str] | None, *, allow_direct: bool) -> dict[str, str]:
    """Each with the reason."""
    methods, skipped = installed().methods, {}
    for name in names or ():
        if name not in methods:
            raise FairgateError(f"--methods: unknown method {name!r}. {suggest(name, methods)}")
        if methods[name].needs_attribute and not allow_direct:
            raise FairgateError(f"--methods: {name}: {_DIRECT} To run it, add --allow-direct.")
    for name, method in methods.items():
        if names and name not in names:
            skipped[name] = "It was not asked for."
        elif method.needs_attribute and not allow_direct:
            skipped[name] = f"{_DIRECT} It runs only with --allow-direct."
    return skipped


def recipes_for(training: Training, skipped: dict[str, str]) -> tuple[list[Recipe], dict[str, str]]:
    """The base learner and then each suitable method, and why each other method is skipped."""
    recipes, unsuitable = [Recipe()], {}
    for name, method in installed().methods.items():
        if name in skipped:
            continue
        with installed().running(method):
            if reason := method.unsuitable(training):
                unsuitable[name] = reason
            else:
                recipes += [Recipe(method, strength) for strength in method.strengths]
    if len(recipes) == 1:
        reasons = " ".join(f"{name}: {reason}" for name, reason in unsuitable.items())
        raise FairgateError(f"--methods: none suits this policy. {reasons} Name others.")
    if len({each.name for each in recipes}) < len(recipes):
        raise PluginError("two methods' candidates have one name. Rename or uninstall one method.")
    return recipes, unsuitable | skipped


def _protected(training: Training, candidate: Candidate) -> list[str]:
    policy = training.loaded.policy
    columns = {spelling(policy.column_of(name)) for name in policy.protected}
    return [name for name in candidate.inputs if spelling(name) in columns]
