"""Checks a LightGBM model's text before the library sees it, as damage aborts the process."""

import json
import re
from dataclasses import dataclass

from fairgate.errors import ModelError

_CATEGORY_MAP = "pandas_categorical:"


@dataclass(frozen=True)
class ModelText:
    loadable: str
    header: dict[str, str]
    categorical: list[int]
    """The positions of the features that it splits as categories."""
    levels: list[list[object]]
    """The labels of each column that was a pandas category, in column order."""


def parse_model_text(text: str, name: str) -> ModelText:
    def damaged(what: str) -> ModelError:
        return ModelError(
            f"{name}: the LightGBM model is cut short or damaged: {what}. Copy it again, or save "
            "it again from Python with `Booster.save_model`."
        )

    trees_start, trees_end = text.find("\nTree=") + 1, text.find("\nend of trees") + 1
    if not trees_start or not trees_end or "\nend of parameters" not in text:
        raise damaged("its end is missing")
    header = dict(re.findall(r"^(\w+)=(.*)$", text[:trees_start], re.MULTILINE))
    if not {"feature_names", "feature_infos"} <= header.keys():
        raise damaged("its header is incomplete")
    sizes = [int(size) for size in re.findall(r"\d+", header.get("tree_sizes", ""))]
    if sizes and sum(sizes) != trees_end - trees_start:
        raise damaged("its trees are not the size that its header says")
    categorical = _categorical_features(text, header)
    ending = text.rpartition("\nend of parameters")[2].strip()
    try:
        levels = json.loads(ending.removeprefix(_CATEGORY_MAP)) if ending or categorical else None
    except ValueError:
        raise damaged("its map of categories is missing") from None
    # Without the sizes the trees are parsed in one thread, where an error can be caught.
    loadable = re.sub(r"^tree_sizes=.*\n", "", text, count=1, flags=re.MULTILINE)
    return ModelText(loadable, header, categorical, levels or [])


def _categorical_features(text: str, header: dict[str, str]) -> list[int]:
    ranges = header["feature_infos"].split(" ")
    listed = {at for at, known in enumerate(ranges) if known != "none" and known[:1] != "["}
    # A category with a single level has no range, and shows only among the parameters.
    declared = re.search(r"^\[categorical_feature: ([\d,]+)\]$", text, re.MULTILINE)
    return sorted(listed | {int(at) for at in declared[1].split(",")} if declared else listed)
