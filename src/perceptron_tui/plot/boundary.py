"""A model's boundary and regions over the plane of two columns.

A straight line is worked out from the weights. Any other boundary is traced from the model's
scores at the corners of the cells.
"""

from functools import cached_property
from math import comb

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, Ints
from perceptron_tui.data.polynomial import monomials
from perceptron_tui.model.base import Classifier
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.model.voted import Voted
from perceptron_tui.plot.geometry import Axis, Path, Plane, Stroke

Pair = tuple[int, int | None]

# A braille cell has this many dots across and up.
_DOTS = 2, 4
# These limits on a vote keep a frame quick.
_MOST_VECTORS = 600
_MOST_SUPPORT = 30_000
_FEWEST_VOTERS = 9
_POINTERS = {"above": "↑", "below": "↓", "left of": "←", "right of": "→"}


class Surface:
    """A model's scores in a view of two columns. The other columns are held at `through`."""

    def __init__(
        self, dataset: Dataset, model: Classifier, pair: Pair, through: Floats, x: Axis, y: Axis
    ) -> None:
        self._dataset, self._model, self._pair, self._through = dataset, model, pair, through
        self._x, self._y = x, y
        self.plane: Plane | None = None
        """The score, if the boundary is one straight line."""
        if line := straight_line(dataset, model, pair, through):
            constant, across, up = line
            corner = constant + across * x.edges()[0] + up * y.edges()[0]
            self.plane = Plane(float(corner), across * x.step, up * y.step)
        self._voters, self.rough = (
            _sample_voters(model, dataset) if isinstance(model, Voted) else ([], False)
        )

    def regions(self) -> Ints:
        """Return each cell's class, or -1 if all classes tie everywhere."""
        if (self.scores == self.scores[0]).all():
            return np.full((self._y.cells, self._x.cells), -1)
        return _winners(self.scores, self._model.criterion.tie)

    def boundary(self) -> Stroke:
        if self.plane:
            return self.plane.line(self._x.cells, self._y.cells)
        return _borders(self.scores, self._model.criterion.tie)

    def band(self, margin: float) -> Stroke:
        """Return the places where a class beats all the others by the margin."""
        if self.plane:
            size = self._x.cells, self._y.cells
            return self.plane.line(*size, margin) + self.plane.line(*size, -margin)
        second, best = np.sort(self.scores, axis=0)[-2:]
        margins = self.scores - np.where(self.scores == best, second, best)
        return _borders(np.concatenate([np.full_like(margins[:1], margin), margins]), "mistake")

    @cached_property
    def scores(self) -> Floats:
        """Each class's score, or its votes, at every corner. Of two classes, the first scores 0."""
        if not isinstance(self._model, Voted):
            return self._scores_of(self._model)
        tally = np.zeros((self._model.classes, self._y.cells + 1, self._x.cells + 1))
        for voter, votes in self._voters:
            scores = self._scores_of(voter)
            best, undecided = scores.max(axis=0), True
            for code in range(len(scores))[:: -1 if voter.criterion.tie == "positive" else 1]:
                chosen = undecided & (scores[code] == best)
                tally[code] += votes * chosen
                undecided = undecided & ~chosen
        return tally

    def _scores_of(self, model: Classifier) -> Floats:
        xs, ys = self._x.edges()[:, None], self._y.edges()[:, None]
        if (terms := _polynomial(self._dataset, model, self._pair, self._through)) is not None:
            powers = np.arange(terms.shape[1])
            scores = ys**powers @ terms.transpose(0, 2, 1) @ (xs**powers).T
        elif isinstance(model, Dual) and self._dataset.preprocessor.degree == 1:
            scores = self._kernel_scores(model)[None]
        else:
            scores = model.scores(self._corners()).values.reshape(1, len(ys), len(xs))
        scores = scores - float(model.criterion.threshold)
        return scores if len(scores) > 1 else np.concatenate([np.zeros_like(scores), scores])

    def _corners(self) -> Features:
        """Return the corners of the cells, as rows to score."""
        places = np.stack(np.meshgrid(self._x.edges(), self._y.edges()), -1).reshape(-1, 2)
        rows, shown = np.tile(self._through, (len(places), 1)), _shown(self._pair)
        rows[:, shown] = places[:, : len(shown)]
        corners = Features.from_values(rows, self._dataset.columns.names, decimal=False)
        return self._dataset.preprocessor.transform(corners)

    def _kernel_scores(self, model: Dual) -> Floats:
        """Split the kernel into factors across and up. On wide rows that is 25 times as quick."""
        kernel, support = model.gram.kernel, model.gram.features.take(model.support)
        bias, alphas = model.signed.floats[0], model.signed.floats[1:]
        means, deviations = _scaling(self._dataset)
        held, shown = (self._through - means) / deviations, _shown(self._pair)
        held[shown] = 0
        (xs, across), (ys, up) = (
            (np.zeros((axis.cells + 1, 1)), np.zeros(len(alphas)))
            if column is None
            else (
                (axis.edges()[:, None] - means[column]) / deviations[column],
                support.column(column),
            )
            for axis, column in zip((self._x, self._y), self._pair, strict=True)
        )
        if not kernel.gamma:  # By the binomial theorem.
            first, second = xs * across + support.times(held) + float(kernel.offset), ys * up
            n = kernel.degree
            terms = (comb(n, k) * (alphas * second ** (n - k)) @ first.T**k for k in range(n + 1))
            return np.asarray(bias + sum(terms))
        if support.is_sparse:
            rest = support.squared_lengths - 2 * support.times(held) + held @ held
            rest = np.maximum(0, rest - across**2 - up**2)
        else:
            rest = (np.delete(support.rows() - held, shown, axis=1) ** 2).sum(axis=1)
        first, second = (xs - across) ** 2 + rest, (ys - up) ** 2
        return np.asarray(
            bias + alphas * np.exp(-kernel.gamma * second) @ np.exp(-kernel.gamma * first).T
        )


def straight_line(
    dataset: Dataset, model: Classifier, pair: Pair, through: Floats
) -> tuple[float, float, float] | None:
    """Return c, a and b, if the boundary is the one line c + a·x + b·y = 0."""
    terms = _polynomial(dataset, model, pair, through)
    if terms is None or terms.shape != (1, 2, 2):
        return None
    (constant, up), (across, _) = terms[0].tolist()
    return constant - float(model.criterion.threshold), across, up


def _polynomial(dataset: Dataset, model: Classifier, pair: Pair, through: Floats) -> Floats | None:
    """Return the coefficient of xⁱyʲ in each weight vector's score, if the model has weights.

    A grid of rows could have 20,000 features, and would overflow in a view that is zoomed out.
    """
    if (vectors := _weight_vectors(model)) is None:
        return None
    (means, deviations), degree = _scaling(dataset), dataset.preprocessor.degree
    weights, held = vectors[:, 1:] / deviations, through.copy()
    terms = np.zeros((len(vectors), degree + 1, degree + 1))
    terms[:, 0, 0] = vectors[:, 0] - weights @ means
    if degree == 1:
        held[_shown(pair)] = 0
        terms[:, 0, 0] += weights @ held
        terms[:, 1, 0] = weights[:, pair[0]]
        terms[:, 0, 1] = 0 if pair[1] is None else weights[:, pair[1]]
        return terms
    held[_shown(pair)] = 1
    for weight, factors in zip(weights.T, monomials(len(held), degree), strict=True):
        across, up = factors.count(pair[0]), factors.count(-1 if pair[1] is None else pair[1])
        terms[:, across, up] += weight * held[list(factors)].prod()
    return terms


def _scaling(dataset: Dataset) -> tuple[Floats, Floats]:
    preprocessor, count = dataset.preprocessor, dataset.features.count
    if preprocessor.means is None:
        return np.zeros(count), np.ones(count)
    return np.array(preprocessor.means), np.array(preprocessor.deviations)


def _shown(pair: Pair) -> list[int]:
    return [column for column in pair if column is not None]


def _weight_vectors(model: Classifier) -> Floats | None:
    """Return a linear model's weight vectors, one in each row, with the bias first."""
    if isinstance(model, Dual) and model.gram.kernel.name == "linear":
        floats = model.signed.floats
        return np.append(floats[0], floats[1:] @ model.gram.features.take(model.support).values)[
            None
        ]
    if isinstance(model, MulticlassLinear):
        return np.array([vector.floats for vector in model.vectors])
    return model.floats[None] if isinstance(model, Linear) else None


def flat_weights(model: Classifier) -> Floats | None:
    """Return the weights of a model of two classes, unless its boundary is curved or voted."""
    vectors = _weight_vectors(model)
    return None if vectors is None else vectors[0, 1:]


def _sample_voters(voted: Voted, dataset: Dataset) -> tuple[list[tuple[Classifier, int]], bool]:
    """Return the voters with their votes, and whether they are only an evenly spaced sample."""
    votes = np.append(voted.votes[: voted.last], voted.last_votes)
    most, last = _MOST_VECTORS // voted.classes, voted.voter(voted.last)
    if isinstance(last, Dual):
        slow = dataset.preprocessor.degree > 1
        most = 0 if slow else min(most, _MOST_SUPPORT // (len(last.support) + 200))
    most, numbers = max(most, _FEWEST_VOTERS), np.flatnonzero(votes)
    counts, sampled = votes[numbers], len(numbers) > most
    if sampled:
        marks = (np.arange(most) + 0.5) * votes.sum() / most
        numbers, counts = np.unique(votes.cumsum().searchsorted(marks), return_counts=True)
    return list(zip(map(voted.voter, numbers.tolist()), counts.tolist(), strict=True)), sampled


def _winners(corner_scores: Floats, tie: str, dots: tuple[int, int] = (1, 1)) -> Ints:
    """Find the best class in each cell, or at each dot, from the scores at the corners."""
    _, lines, columns = corner_scores.shape
    codes = np.flatnonzero((corner_scores == corner_scores.max(axis=0)).any(axis=(1, 2)))
    codes = codes[::-1] if tie == "positive" else codes
    scores = _blend(lines, dots[1]) @ corner_scores[codes] @ _blend(columns, dots[0]).T
    return np.asarray(codes[scores.argmax(0)])


def _blend(corners: int, dots: int) -> Floats:
    places = (np.arange((corners - 1) * dots) + 0.5) / dots
    return np.asarray(np.maximum(0, 1 - np.abs(places[:, None] - np.arange(corners))))


def _borders(corner_scores: Floats, tie: str) -> Stroke:
    """Return the dots at which another class takes over."""
    best = _winners(corner_scores, tie, _DOTS)
    changes = np.zeros(best.shape, bool)
    changes[:-1] = best[:-1] != best[1:]
    changes[:, :-1] |= best[:, :-1] != best[:, 1:]
    lines, columns = np.nonzero(changes)
    xs, ys = (columns + 0.5) / _DOTS[0], (lines + 0.5) / _DOTS[1]
    return (Path(tuple(xs.tolist()), tuple(ys.tolist()), joined=False),) if len(xs) else ()


def why_no_boundary(model: Classifier) -> str:
    """Say why a model has no boundary anywhere. The answer is empty if it may have one."""
    if isinstance(model, Voted) and not model.last:
        return why_no_boundary(model.voter(0))
    if isinstance(model, Dual) and not len(model.support):
        return "no boundary yet"
    if (vectors := _weight_vectors(model)) is None:
        return ""
    if len(vectors) > 1:
        return "" if vectors.any() else "no line: all weights are 0"
    if vectors[0, 1:].any():
        return ""
    return "no line: w is 0" if vectors.any() else "no line: all weights are 0"


def out_of_view(plane: Plane | None, size: tuple[int, int]) -> str:
    if plane is None:
        return "no boundary in view"
    if not (plane.across or plane.up):
        return "no line in this slice"
    side = plane.side_out_of_view(*size)
    return f"{_POINTERS[side]} the line is {side} the view"
