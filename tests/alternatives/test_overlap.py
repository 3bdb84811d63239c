import numpy as np
import pytest

from fairgate import DataError
from fairgate.alternatives.overlap import refuse_overlap
from fairgate.data.reading import open_source
from fairgate.data.request import Wanted
from fairgate.policy.data import DataSpec
from fairgate.registry import installed
from tests.alternative_books import people


def coarse(rows, seed, flags=0):
    """Strangers here agree in most columns, and often in all."""
    random = np.random.default_rng(seed)
    frame = people(rows, seed)[["sex", "region", "default", "income"]].round()
    return frame.assign(**{f"flag{at}": random.random(rows) < 0.02 for at in range(flags)})


def compare(*frames):
    wanted = [Wanted(name, "the test") for name in frames[0]]
    datasets = [open_source(each, DataSpec(), wanted, installed()).dataset for each in frames]
    refuse_overlap(*datasets, ["sex", "region", "default", "income"])


@pytest.mark.parametrize("flags", [0, 20])
@pytest.mark.parametrize(
    "number",
    [
        lambda frame: frame.assign(id=range(len(frame))),
        lambda frame: frame.assign(id=range(len(frame)), row=[f"R{n}" for n in range(len(frame))]),
        lambda frame: (
            frame.sort_values(list(frame))
            .assign(id=range(len(frame)))
            .sample(frac=1, random_state=0)
        ),
    ],
)
def test_files_that_merely_both_number_their_rows_do_not_overlap(number, flags):
    compare(*(number(coarse(3000, seed, flags)) for seed in (1, 2)))


@pytest.mark.parametrize("flags", [0, 20])
@pytest.mark.parametrize("ids", [range(3000), [f"A{n}" for n in range(3000)]])
def test_changed_rows_are_known_by_their_ids_even_where_strangers_agree(ids, flags):
    held_out = coarse(3000, 1, flags).assign(id=ids)
    changed = held_out.assign(income=held_out["income"] + 0.001).sample(frac=1, random_state=0)
    with pytest.raises(DataError, match=r"shares rows .*\(3,000,"):
        compare(changed, held_out)
