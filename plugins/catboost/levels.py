"""Finds which labels a CatBoost model knows.

It keeps only their hashes, and scores any other spelling as a new category without a word. So
each label's likely spellings are hashed, and looked for in the model's JSON export.
"""

import json
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import catboost

from fairgate.plugin_api.data import Dataset, label_name
from fairgate.plugin_api.models import in_turn, require_few_values

# A table of statistics is keyed by the label's hash, multiplied by this twice over.
_MULTIPLIER = 0x4906BA494954CB65
_EMPTY_SLOT = 2**64 - 1


class Levels:
    """Remembers its last answer, since every part of a book has the same labels."""

    def __init__(self, model: Any) -> None:
        self._known = dict(_known(export := _export(model, [""])))
        # Any model hashes alike, and a single tree is quick to export. Only symmetric ones shrink.
        self._stump = model
        if len(export.get("oblivious_trees", ())) > 1:
            self._stump = model.copy()
            self._stump.shrink(1)
        self._last: tuple[dict[int, list[str]], dict[int, list[str]]] = {}, {}

    def among(self, dataset: Dataset, columns: dict[int, str]) -> dict[int, list[str]]:
        """By position, the levels that the data hold, for the inputs where that can be told."""
        labels = {at: _labels(dataset, name) for at, name in columns.items()}
        asked, levels = self._last
        if labels != asked:
            with in_turn():
                levels = self._recover(labels)
            self._last = labels, levels
        return levels

    def _recover(self, labels: dict[int, list[str]]) -> dict[int, list[str]]:
        tried = {at: set().union(*map(_spellings, texts)) for at, texts in labels.items()}
        described = _export(self._stump, sorted(set().union(*tried.values())))["features_info"]
        keys = {each["value"]: _key(each["hash"]) for each in described["cat_features_hash"]}
        levels = {}
        for at in labels.keys() & self._known.keys():
            known, are_all = self._known[at]
            found = {text for text in tried[at] if keys.get(text) in known}
            if not are_all and len(found) == len(known):
                # One-hot splits name only some levels. With those all found, the rest score alike.
                found |= {text for text in labels[at] if text and not _spellings(text) & found}
            # A model that knows none of the labels still has levels, and these are all new to it.
            levels[at] = sorted(found) or ["\0"]
        return levels


def _labels(dataset: Dataset, column: str) -> list[str]:
    require_few_values(dataset, column)
    distinct = dataset.distinct(column)
    return sorted({"", *compress(distinct.texts(), distinct.counts)})


def _known(export: dict[str, Any]) -> Iterator[tuple[int, tuple[set[int], bool]]]:
    """By position, the keys of an input's levels, and whether those are all of them."""
    for feature in export["features_info"].get("categorical_features", ()):
        counted = _counted(export, feature["feature_index"])
        if known := counted or {_key(value) for value in feature.get("values", ())}:
            yield feature["flat_feature_index"], (known, bool(counted))


def _spellings(text: str) -> set[str]:
    name = label_name(text)
    cased = {name, name.lower(), name.upper(), name.title(), name.capitalize()}
    return {text, f"{name}.0", *cased} if text else {""}


def _key(label_hash: int) -> int:
    """The export gives a 32-bit hash signed in one place and unsigned in another."""
    signed = (label_hash + 2**31) % 2**32 - 2**31
    return _MULTIPLIER * _MULTIPLIER * signed % 2**64


def _counted(export: dict[str, Any], feature: int) -> set[int]:
    """The keys of all of an input's levels, if the model has statistics on it alone."""
    alone = [{"cat_feature_index": feature, "combination_element": "cat_feature_value"}]
    keys: set[int] = set()
    for identifier, table in export.get("ctr_data", {}).items():
        if json.loads(identifier)["identifier"] == alone:
            keys.update(map(int, table["hash_map"][:: table["hash_stride"]]))
    return keys - {_EMPTY_SLOT}


def _export(model: Any, labels: list[str]) -> dict[str, Any]:
    """The export lists the hash of each label in the pool that it is given."""
    categorical, width = model.get_cat_feature_indices(), len(model.feature_names_)
    rows = [[label if at in categorical else 0 for at in range(width)] for label in labels]
    pool = catboost.Pool(rows, cat_features=categorical, feature_names=model.feature_names_)
    with TemporaryDirectory() as folder:
        model.save_model(str(file := Path(folder, "model.json")), format="json", pool=pool)
        export: dict[str, Any] = json.loads(file.read_bytes())
    return export
