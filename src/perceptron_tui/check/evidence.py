"""What the data says of printed columns: that they repeat it, or that its rows move them."""

import numpy as np

from perceptron_tui.check.statements import Table
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask

_MOST_ROWS = 10_000
_MOST_CELLS = 2_000_000
_STEPS_TRIED = 30
_RATES_TRIED = 6
_SHORTEST_ECHO = 5
_MOST_ECHO_OFFSETS = 30


class Evidence:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        part = slice(min(_MOST_ROWS, max(_SHORTEST_ECHO, _MOST_CELLS // dataset.features.count)))
        self._rows = dataset.features.rows(part)
        self._codes = dataset.codes[part]
        self._signs = np.ones(len(self._rows)) if dataset.is_multiclass else dataset.labels[part]

    def echoes(self, table: Table) -> list[tuple[range, Mask]]:
        """Columns that list the data's rows in order, each with the statements where they do."""
        found, dataset = [], self._dataset
        close = 0.5001 * 10.0 ** -max(int(table.spellings.most().places.max()), 2)
        for features in dict.fromkeys([dataset.columns, dataset.features]):
            count, most = features.count, min(len(dataset), len(table.lines))
            shortest = min(len(dataset), _SHORTEST_ECHO)
            # Fewer numbers than this could be the data's by chance.
            if most < shortest or len(dataset) * count < 6:
                continue
            rows = features.rows(slice(most))
            for offset in range(min(table.values.shape[1] - count + 1, _MOST_ECHO_OFFSETS)):
                listed = _listings(table.values[:, offset : offset + count], rows, shortest, close)
                if listed.any():
                    found.append((range(offset, offset + count), listed))
        return found

    def support(self, weights: Floats, tolerance: Floats, has_bias: bool) -> float:
        """From 0 to 1: how far the changes are multiples of rows, and at one rate."""
        weights = weights[: _STEPS_TRIED + 1]
        noise = 2 * tolerance[: _STEPS_TRIED + 1].max(axis=0)
        steps = np.diff(weights, axis=0, prepend=0)
        if self._dataset.is_multiclass:  # The vector that gains the most stands for all.
            vectors = steps.reshape(len(steps), len(self._dataset.classes), -1)
            gaining = (np.abs(vectors).sum(axis=2) + vectors[:, :, 0]).argmax(axis=1)
            steps = vectors[np.arange(len(steps)), gaining]
            noise = noise.reshape(vectors.shape[1:]).max(axis=0)
        steps = np.where(np.abs(steps) < 1e100, steps, 0)
        # With one feature, any change of its weight is a multiple of any row.
        worth = 0.7 if self._rows.shape[1] > 1 else 0.3
        without_bias = worth * self._explained(steps[:, 1:], noise[1:], self._rows)
        if not has_bias:
            return without_bias
        ones = np.ones((len(self._rows), 1))
        return max(
            self._explained(steps, noise, np.hstack([ones, self._rows])),
            0.9 * self._explained(steps, noise, np.hstack([-ones, self._rows])),
            0.9 * without_bias,
        )

    def accuracy(self, weights: Floats) -> float:
        vectors = np.nan_to_num(weights, posinf=0, neginf=0).reshape(-1, self._rows.shape[1] + 1)
        with np.errstate(all="ignore"):
            scores = self._rows @ vectors[:, 1:].T + vectors[:, 0]
        if self._dataset.is_multiclass:
            return float(np.mean(scores.argmax(axis=1) == self._codes))
        return float(np.mean(np.sign(scores[:, 0]) * self._signs + 1) / 2)

    def _explained(self, steps: Floats, noise: Floats, rows: Floats) -> float:
        """The first step is from zero, which may not be the start: it counts only if it fits."""
        moved = np.asarray(steps.any(axis=1))
        lengths = np.maximum(np.einsum("ij,ij->i", rows, rows), 1e-200)
        sizes = np.einsum("ij,ij->i", steps, steps)[:, None]
        along = steps @ rows.T * self._signs / np.sqrt(lengths)
        slack = np.minimum(noise, 1e100) @ np.minimum(noise, 1e100) + 1e-12 * sizes
        fits = (sizes - along**2 <= slack) & moved[:, None] & (along != 0)
        multiples = np.asarray(fits.any(axis=1))
        rates, at_one_rate = along / np.sqrt(lengths), 0.0
        for step in np.flatnonzero(multiples)[:_RATES_TRIED]:
            rate = rates[step, fits[step].argmax()]
            same = (fits & ((rates - rate) ** 2 * lengths <= 4 * slack)).any(axis=1)
            at_one_rate = max(at_one_rate, same.sum() * (1 if rate > 0 else 0.9))
        # A few changes prove little, so one more is counted as if it did not fit.
        tried = moved[1:].sum() + multiples[0] + 1
        return float((multiples.sum() + 2 * at_one_rate) / (3 * tried))


def _listings(values: Floats, rows: Floats, shortest: int, close: float) -> Mask:
    listed, end = np.zeros(len(values), bool), -1
    starts: Ints = np.flatnonzero((np.abs(values - rows[0]) <= close).all(axis=1))
    for start in starts.tolist():
        if start < end:
            continue
        length = 0
        for most in (shortest, len(rows)):  # Most starts fail at once.
            part = values[start : start + most]
            same = np.asarray((np.abs(part - rows[: len(part)]) <= close).all(axis=1))
            length = len(same) if same.all() else int(same.argmin())
            if length < shortest:
                break
        if length >= shortest or (start == end and start + length == len(values)):
            end = start + length
            listed[start:end] = True
    return listed
