"""From a file with categories to test accuracy, beside the script that people would write."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import best_of, ms, points, times
from tests.terminal.harness import APP

EPOCHS = 5
TEST_ROWS = 200_000
USUAL_SCRIPT = f"""
import sys, pandas
from sklearn.linear_model import Perceptron
train, test = pandas.read_csv(sys.argv[1]), pandas.read_csv(sys.argv[2])
y, test_y = train.pop("label"), test.pop("label")
X = pandas.get_dummies(train)
test_X = pandas.get_dummies(test).reindex(columns=X.columns, fill_value=False)
print(Perceptron(shuffle=False, tol=None, max_iter={EPOCHS}).fit(X, y).score(test_X, test_y))
"""


def census_files(rows, sizes):
    """Six numbers and a category of each size, labelled by a noisy plane through all of them."""
    random, total = np.random.default_rng(0), rows + TEST_ROWS
    X, _ = points(total, 6, places=2)
    frame, score = pd.DataFrame(X).add_prefix("f"), X @ random.normal(size=6)
    for column, size in enumerate(sizes):
        codes = random.integers(size, size=total)
        frame[f"c{column}"] = pd.Categorical.from_codes(codes, [f"kind{n}" for n in range(size)])
        score += random.normal(size=size)[codes]
    frame["label"] = np.where(score + random.normal(size=total) > np.median(score), "yes", "no")
    paths = [Path(os.environ["BENCHMARK_FOLDER"]) / name for name in ("train.csv", "test.csv")]
    frame[:rows].to_csv(paths[0], index=False)
    frame[rows:].to_csv(paths[1], index=False)
    return paths


def held_out():
    yield "Table", "Ours", "The script", "Ratio (2× at least)", "Test accuracies"
    sizes = (9, 16, 7, 15, 6, 5, 2, 42)  # As in the Adult census table.
    train, test = census_files(1_000_000, sizes)
    printed = {}

    def run(name, *command):
        printed[name] = subprocess.run(command, capture_output=True, check=True).stdout

    ours, theirs = best_of(
        3,
        partial(run, "ours", *APP, "train", train, "--test", test, "--json", f"--epochs={EPOCHS}"),
        partial(run, "theirs", sys.executable, "-c", USUAL_SCRIPT, train, test),
    )
    accuracy = 1 - json.loads(printed["ours"])["test_wrong"] / TEST_ROWS
    yield (
        f"1,000,000 rows, 6 numbers, {len(sizes)} categories, {EPOCHS} epochs",
        ms(ours),
        ms(theirs),
        times(theirs / ours, 2),
        f"{accuracy:.1%} and {float(printed['theirs']):.1%}",
    )
