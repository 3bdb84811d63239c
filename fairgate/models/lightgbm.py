"""LightGBM models. Inputs are matched by name, since the library goes by position."""

from hashlib import sha256
from pathlib import Path

import lightgbm
import numpy as np

from fairgate.arrays import Floats
from fairgate.data.dataset import Dataset
from fairgate.data.request import Wanted
from fairgate.errors import ModelError, suggest
from fairgate.models.categories import count_unseen, level_codes
from fairgate.models.lightgbm_text import parse_model_text
from fairgate.models.margins import apply_link, offset_columns, read_offset
from fairgate.models.model import Model, Scores
from fairgate.policy.model import Link, ModelSpec
from fairgate.policy.schema import Policy
from fairgate.progress import step

_BATCH_ROWS = 200_000
_LINKS: dict[str, Link] = {
    "binary sigmoid:1": "logit",
    "cross_entropy": "logit",
    **dict.fromkeys(("poisson", "gamma", "tweedie"), "log"),
    **dict.fromkeys(
        ("regression", "regression_l1", "huber", "fair", "quantile", "mape"), "identity"
    ),
}


def load_lightgbm(source: Path | lightgbm.Booster, spec: ModelSpec) -> Model:
    if isinstance(source, Path):
        return LightGBMModel(source.read_bytes(), str(source), spec)
    return LightGBMModel(source.model_to_string().encode(), "the Booster", spec)


class LightGBMModel(Model):
    def __init__(self, content: bytes, name: str, spec: ModelSpec) -> None:
        self._name, self._spec = name, spec
        self.sha256 = sha256(content).hexdigest()
        text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        self._text = parse_model_text(text, name)
        try:
            self.booster = lightgbm.Booster(model_str=self._text.loadable)
        except lightgbm.basic.LightGBMError as error:
            raise ModelError(f"{name}: LightGBM cannot load it: {error}. Save it again.") from error
        if (classes := self.booster.num_model_per_iteration()) > 1:
            raise ModelError(
                f"{name}: the model has {classes} classes, and a gate needs one score a row. "
                "Put the score that decisions rest on in a column, and name it as `score.column`."
            )
        self.features = self._feature_names()
        self._objective = self._text.header.get("objective", "custom")
        self._link = self._settle_link()

    def columns(self) -> list[Wanted]:
        inputs = [Wanted(name, "the model", spaces_as_underscores=True) for name in self.features]
        return inputs + offset_columns(self._spec)

    def score(self, dataset: Dataset, policy: Policy) -> Scores:
        levels = self._levels(dataset)
        coded = {name: level_codes(dataset, name, known) for name, known in levels.items()}
        unseen = {name: rows for name, (_, rows) in coded.items()}
        scoring = {
            "objective": self._objective,
            "link": self._link,
            "offset": self._spec.offset,
            "unseen_categories": count_unseen(dataset, unseen, self._spec.max_unseen),
        }
        inputs = [coded[n][0] if n in coded else dataset.numbers(n) for n in self.features]
        offset = read_offset(self._spec, dataset, policy)
        if offset is None and self._objective != "custom":
            return Scores(self._predict(inputs, raw=False), scoring)
        assert self._link
        margin = self._predict(inputs, raw=True)
        return Scores(
            apply_link(self._link, margin if offset is None else margin + offset), scoring
        )

    def _predict(self, inputs: list[Floats], *, raw: bool) -> Floats:
        scores = np.empty(len(inputs[0]))
        for start in range(0, len(scores), _BATCH_ROWS):
            step(f"scoring, {start / len(scores):.0%} done")
            rows = slice(start, start + _BATCH_ROWS)
            batch = np.array([column[rows] for column in inputs]).T
            scores[rows] = np.asarray(self.booster.predict(batch, raw_score=raw))
        return scores

    def _feature_names(self) -> list[str]:
        stored, given = self.booster.feature_name(), self._spec.features
        is_unnamed = stored == [f"Column_{position}" for position in range(len(stored))]
        if is_unnamed and not given:
            raise ModelError(
                f"{self._name}: the model was saved without the names of its {len(stored)} inputs. "
                "List their columns in training order: `model: {features: [...]}`."
            )
        if not given:
            return stored
        spelt = [name.replace(" ", "_") for name in given]
        moved = any(
            name in stored and name != own for name, own in zip(spelt, stored, strict=False)
        )
        if len(set(given)) != len(stored) or len(given) != len(stored) or moved:
            raise ModelError(
                f"{self._name}: `model.features` must name a different column for each of the "
                f"model's inputs, in this order: {', '.join(stored)}."
            )
        return given

    def _settle_link(self) -> Link | None:
        own, given = _LINKS.get(self._objective), self._spec.link
        if self._objective == "custom" and not given:
            raise ModelError(
                f"{self._name}: the model has a custom objective, so it gives raw margins. Say "
                "what makes them scores: `model: {link: logit}`, or `log`, or `identity`."
            )
        if self._objective == "custom":
            return given
        if given not in (None, own):
            raise ModelError(
                f"{self._name}: `link: {given}` contradicts the model's objective, "
                f"{self._objective}. Remove `link`."
            )
        if offset_columns(self._spec) and not own:
            raise ModelError(
                f"{self._name}: an offset is not supported with the objective {self._objective}. "
                "Put the scores in a column, and name it as `score.column`."
            )
        return own

    def _levels(self, dataset: Dataset) -> dict[str, list[object]]:
        """The file lists each pandas category's levels, but not whose they are."""
        levels, named = self._text.levels, self._spec.categorical
        if named:
            named = [name if name in self.features else name.replace(" ", "_") for name in named]
            for name in named:
                if name not in self.features:
                    raise ModelError(
                        f"{self._name}: `model.categorical` names {name!r}, which is not an input. "
                        f"{suggest(name, self.features)}"
                    )
        elif levels:
            # An ordered category is split like a number, so only its text gives it away.
            named = [
                name
                for position, name in enumerate(self.features)
                if position in self._text.categorical or not dataset.holds_numbers(name)
            ]
        owners = [name for name in self.features if name in (named or ())]
        if len(owners) != len(levels):
            raise ModelError(
                f"{self._name}: {len(levels)} of the model's inputs were pandas categories, and "
                "the file does not say which. List them: `model: {categorical: [...]}`."
            )
        return dict(zip(owners, levels, strict=True))
