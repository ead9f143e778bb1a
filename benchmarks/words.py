"""From a file of messages to a model, beside the script that people would write."""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import best_of, ms, quietly, times
from tests.terminal.harness import APP

USUAL_SCRIPT = """
import sys, pandas
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Perceptron
frame = pandas.read_csv(sys.argv[1])
X = CountVectorizer(binary=True).fit_transform(frame.text)
print(Perceptron(shuffle=False, tol=None, max_iter=20).fit(X, frame.label).score(X, frame.label))
"""


def message_file(rows):
    """Eighteen words each, as unevenly common as real ones."""
    random = np.random.default_rng(rows)
    vocabulary = np.array([f"w{number:x}z" for number in range(60_000)])
    words = random.zipf(1.25, (rows, 18)) % len(vocabulary)
    scores = random.normal(size=len(vocabulary))[words].sum(axis=1) + random.normal(size=rows)
    labels = np.where(scores > np.median(scores), "spam", "ham")
    path = Path(os.environ["BENCHMARK_FOLDER"]) / f"messages-{rows}.csv"
    texts = [" ".join(row) for row in vocabulary[words]]
    pd.DataFrame({"label": labels, "text": texts}).to_csv(path, index=False)
    return path


def messages():
    yield "Whole process", "Ours", "The script", "Ratio (2× at least)"
    for rows in (5000, 200_000):
        path = message_file(rows)
        ours, theirs = best_of(
            3,
            quietly(*APP, "train", path, "--json", "--epochs", "20"),
            quietly(sys.executable, "-c", USUAL_SCRIPT, path),
        )
        name = f"`train --json --epochs 20`, {rows:,} messages"
        yield name, ms(ours), ms(theirs), times(theirs / ours, 2)
