"""Averaged perceptrons with a margin, each taught its own rows.

An update made after t of T visits is in T - t of the weights that are averaged. So an average is a
sum of the rows, and training need only find each row's share in each class.
"""

import gc
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from perceptron_tui.analysis.audit.space import squared_lengths
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import Progress
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.data.sparse.features import features_from
from perceptron_tui.data.sparse.names import IndexedNames
from perceptron_tui.engine.generator import batches
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.options import Rule
from perceptron_tui.engine.order import shuffle
from perceptron_tui.engine.problem import Problem

# Up to these sizes NumPy has finished before numba would have loaded, let alone compiled.
_MOST_ROWS_IN_NUMPY = 3000
_MOST_WORK_IN_NUMPY = 1_000_000_000


def averaged_perceptrons(
    rows: Any, codes: Ints, classes: int, lessons: list[Ints], epochs: int, progress: Progress
) -> Iterator[Floats]:
    """A column of weights for each class, bias first, from each of `lessons`' row indices."""
    margin = round(float(squared_lengths(rows).mean()) + 1, 2)
    work = epochs * sum(map(len, lessons)) * rows.shape[1] * classes
    is_small = len(codes) < _MOST_ROWS_IN_NUMPY and work < _MOST_WORK_IN_NUMPY
    train = _side_by_side if is_small and isinstance(rows, np.ndarray) else _one_by_one
    for shares in train(rows, codes, classes, lessons, margin, epochs, progress):
        yield np.vstack([shares.sum(axis=0), rows.T @ shares])


def _one_by_one(
    rows: Any,
    codes: Ints,
    classes: int,
    lessons: list[Ints],
    margin: float,
    epochs: int,
    progress: Progress,
) -> Iterator[Floats]:
    features = features_from(rows, IndexedNames(rows.shape[1]), decimal=False)
    names, rule = tuple(map(str, range(classes))), Rule(margin=margin, order="shuffle")
    for number, taught in enumerate(lessons):
        part, numbers = features.take(taught), np.arange(1, len(taught) + 1)
        dataset = Dataset("fold", part, part, codes[taught].astype(np.int16), numbers, names)
        shares, visits = np.zeros((len(codes), classes)), epochs * len(taught)
        run = batches(Problem(dataset, rule), Limits(None, None, epochs))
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
        run.close()
        gc.collect(1)  # A run's parts refer to each other, and would keep every fold's rows alive.
        yield shares


def _side_by_side(
    rows: Floats,
    codes: Ints,
    classes: int,
    lessons: list[Ints],
    margin: float,
    epochs: int,
    progress: Progress,
) -> Iterator[Floats]:
    """The engine's runs, but with one NumPy step making the next visit of them all."""
    models, visits = np.arange(len(lessons)), epochs * np.array([len(each) for each in lessons])
    # A run that has ended visits a last row of zeros, which changes nothing.
    inputs = np.vstack([np.insert(rows, 0, 1, axis=1), np.zeros(rows.shape[1] + 1)])
    schedule = np.full((visits.max(), len(lessons)), len(rows))
    for model, taught in enumerate(lessons):
        schedule[: visits[model], model] = taught[_orders(len(taught), epochs)]
    # Two vectors move apart twice as far as the one that two classes need.
    step = 0.5 if classes == 2 else 1
    weights = np.zeros((len(lessons), classes, inputs.shape[1]))
    shares, owners = np.zeros((len(lessons), len(inputs), classes)), np.append(codes, 0)
    for visit, indices in enumerate(schedule):
        if visit % 100 == 0:
            progress(visit / len(schedule))
        x, own = inputs[indices], owners[indices]
        scores = (weights @ x[:, :, None])[:, :, 0]
        own_scores = scores[models, own]
        scores[models, own] = -np.inf
        rivals = scores.argmax(axis=1)
        wrong = np.flatnonzero(own_scores - scores[models, rivals] <= margin)
        gainers, losers, moves = own[wrong], rivals[wrong], step * x[wrong]
        weights[wrong, gainers] += moves
        weights[wrong, losers] -= moves
        moved, amounts = indices[wrong], step * (1 - visit / visits[wrong])
        shares[wrong, moved, gainers] += amounts
        shares[wrong, moved, losers] -= amounts
    yield from shares[:, :-1]


@lru_cache(maxsize=2)
def _orders(rows: int, epochs: int) -> Ints:
    orders = np.zeros((epochs, rows), np.uint32)
    shuffle(orders, Rule().seed, 0)
    return orders.ravel()
