"""Averaged perceptrons with a margin, each taught its own rows.

An update made after t of T visits is in T - t of the weights that are averaged. So an average is a
sum of the rows, and training need only find each row's share in each class.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from perceptron_tui.auditing.space import squared_lengths
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, IndexedNames, Ints
from perceptron_tui.engine.generator import batches
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.errors import Progress
from perceptron_tui.rules.options import Rule


def averaged_perceptrons(
    rows: Any, codes: Ints, classes: int, lessons: list[Ints], epochs: int, progress: Progress
) -> Iterator[Floats]:
    """A column of weights for each class, bias first, from each of `lessons`' row indices."""
    margin = round(float(squared_lengths(rows).mean()) + 1, 2)
    features = Features.from_values(rows, IndexedNames(rows.shape[1]), decimal=False)
    names, rule = tuple(map(str, range(classes))), Rule(margin=margin, order="shuffle")
    for number, taught in enumerate(lessons):
        dataset = Dataset.of_features("fold", features.take(taught), codes[taught], names)
        shares, visits = np.zeros((len(codes), classes)), epochs * len(taught)
        run = batches(Problem(dataset, rule), Limits(epochs=epochs))
        batch = next(run)
        while not batch.stop:
            progress((number + batch.visit / visits) / len(lessons))
            batch = run.send(visits)
            log = batch.log
            moved, amounts = taught[log.indices], log.steps * (1 - log.visits / visits)
            if dataset.many:
                np.add.at(shares, (moved, codes[moved]), amounts)
                np.subtract.at(shares, (moved, log.rivals), amounts)
            else:
                np.add.at(shares[:, 1], moved, amounts)
        yield np.vstack([shares.sum(axis=0), rows.T @ shares])
