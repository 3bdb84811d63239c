"""Trains the example's default model, and sets every third account aside as the holdout."""

import sys
from pathlib import Path

import lightgbm
import pandas as pd

HERE = Path(__file__).parent
NOT_INPUTS = ["id", "default", "sex", "age", "marriage"]
SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.05,
    "num_leaves": 15,
    "min_data_in_leaf": 100,
    "deterministic": True,
    "force_row_wise": True,
    "num_threads": 1,
    "seed": 0,
    "verbose": -1,
}


def main(folder: Path) -> None:
    accounts = pd.read_parquet(HERE / "taiwan_credit.parquet")
    held_out = accounts["id"] % 3 == 0
    training = accounts[~held_out]
    inputs = training.drop(columns=NOT_INPUTS).astype({"education": "category"})
    model = lightgbm.train(SETTINGS, lightgbm.Dataset(inputs, training["default"]), 100)
    model.save_model(folder / "model.txt")
    accounts[held_out].to_parquet(folder / "holdout.parquet", index=False, compression="zstd")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else HERE)
