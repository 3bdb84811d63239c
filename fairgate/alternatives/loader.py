"""Scores a candidate that was saved as `model.json`, which runs no code."""

from hashlib import sha256
from pathlib import Path

from pydantic import ValidationError

from fairgate.alternatives.candidate import Candidate
from fairgate.alternatives.encoding import form_of
from fairgate.arrays import Floats
from fairgate.errors import ModelError
from fairgate.models.failures import refusing_unloadable
from fairgate.models.inputs import Column
from fairgate.models.margins import settle_link
from fairgate.models.recognising import name_of
from fairgate.models.tabular import TabularModel
from fairgate.policy.model import ModelSpec


def load_candidate(path: Path, spec: ModelSpec) -> "CandidateModel":
    return CandidateModel(path.read_bytes(), name_of(path), spec)


class CandidateModel(TabularModel):
    is_thread_safe, may_mix_rows = True, False

    def __init__(self, content: bytes, name: str, spec: ModelSpec) -> None:
        try:
            self._candidate = Candidate.model_validate_json(content)
        except ValidationError as error:
            raise ModelError(
                f"{name}: this is not as `fairgate alternatives` writes it. Copy it again."
            ) from error
        with refusing_unloadable(name):
            self._booster = self._candidate.booster(name)
        self.sha256 = sha256(content).hexdigest()
        super().__init__(name, spec, list(self._candidate.inputs))
        self.known_inputs = list(map(form_of, self._candidate.inputs.values()))
        self.is_single_threaded = self._booster is None
        link = self._candidate.link
        self.link = settle_link(name, spec, link, link, is_custom=False)

    def predict(self, columns: list[Column], offset: Floats | None) -> Floats:
        named = dict(zip(self._candidate.inputs, columns, strict=True))
        return self._candidate.predict(named, self._booster, offset)
