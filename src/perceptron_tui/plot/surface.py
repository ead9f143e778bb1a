"""A classifier's scores over the plane of two columns."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import comb

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, Ints
from perceptron_tui.data.polynomial import monomials
from perceptron_tui.model.base import Classifier
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import Several
from perceptron_tui.model.voted import Voted
from perceptron_tui.plot.geometry import Axis
from perceptron_tui.plot.strokes import Plane, Stroke, borders, winners

Pair = tuple[int, int | None]

_MOST_VECTORS = 600
_MOST_SUPPORT = 30_000
_FEWEST_VOTERS = 9


class Surface(ABC):
    """Of two classes, the first scores 0 and the second the score less the threshold."""

    later_wins = False
    """Which class a tie goes to."""
    rough = False
    """Whether it is only an estimate."""

    @abstractmethod
    def corner_scores(self, x: Axis, y: Axis) -> Floats:
        """For each class, its score at every corner of a cell."""

    def plane(self, x: Axis, y: Axis) -> Plane | None:
        """None unless the boundary is one straight line."""
        return None

    def regions(self, x: Axis, y: Axis) -> Ints:
        """Each cell's class, or -1 if all classes tie everywhere."""
        scores = self.corner_scores(x, y)
        if (scores == scores[0]).all():
            return np.full((y.cells, x.cells), -1)
        return winners(scores, self.later_wins)

    def boundary(self, x: Axis, y: Axis) -> Stroke:
        if plane := self.plane(x, y):
            return plane.line(x.cells, y.cells)
        return borders(self.corner_scores(x, y), self.later_wins)

    def band(self, x: Axis, y: Axis, margin: float) -> Stroke:
        """Where a class leads all the others by the margin."""
        if plane := self.plane(x, y):
            return plane.line(x.cells, y.cells, margin) + plane.line(x.cells, y.cells, -margin)
        scores = self.corner_scores(x, y)
        second, best = np.sort(scores, axis=0)[-2:]
        leads = scores - np.where(scores == best, second, best)
        return borders(np.concatenate([np.full_like(leads[:1], margin), leads]))


class Polynomial(Surface):
    def __init__(self, terms: Floats) -> None:
        self.terms = terms if len(terms) > 1 else np.concatenate([np.zeros_like(terms), terms])
        """For each class, the coefficients of x^i y^j."""

    @property
    def line(self) -> tuple[float, float, float] | None:
        """c, a and b, if the boundary is c + a·x + b·y = 0."""
        if self.terms.shape != (2, 2, 2):
            return None
        (constant, up), (across, _) = self.terms[1].tolist()
        return constant, across, up

    def plane(self, x: Axis, y: Axis) -> Plane | None:
        if self.line is None:
            return None
        constant, across, up = self.line
        corner = constant + across * (x.start - x.step / 2) + up * (y.start - y.step / 2)
        return Plane(corner, across * x.step, up * y.step)

    def corner_scores(self, x: Axis, y: Axis) -> Floats:
        powers = np.arange(self.terms.shape[1])
        ups, acrosses = y.edges()[:, None] ** powers, x.edges()[:, None] ** powers
        return np.asarray(ups @ self.terms.transpose(0, 2, 1) @ acrosses.T)


class _Bumps(Surface):
    """An RBF bump is one across times one up, so a grid costs little more than its two sides."""

    def __init__(self, dataset: Dataset, dual: Dual, pair: Pair, through: Floats) -> None:
        means, deviations = _scaling(dataset)
        support, point = dual.gram.features.take(dual.support), (through - means) / deviations
        shown = _shown(pair)
        self._gaps = {column: support.column(column) - point[column] for column in shown}
        if support.is_sparse:
            held = support.squared_lengths - 2 * support.times(point) + point @ point
            held = np.maximum(0, held - sum(gap**2 for gap in self._gaps.values()))
        else:
            held = (np.delete(support.rows() - point, shown, axis=1) ** 2).sum(axis=1)
        self._gamma, self._bias = dual.gram.kernel.gamma, _bias(dual.signed)
        self._pair, self._through, self._deviations = pair, through, deviations
        self._heights = dual.signed.floats[1:] * np.exp(-self._gamma * held)

    def _along(self, axis: Axis, column: int | None) -> Floats:
        if column is None:
            return np.ones((axis.cells + 1, len(self._heights)))
        places = (axis.edges() - self._through[column]) / self._deviations[column]
        return np.asarray(np.exp(-self._gamma * (places[:, None] - self._gaps[column]) ** 2))

    def corner_scores(self, x: Axis, y: Axis) -> Floats:
        across, up = self._along(x, self._pair[0]), self._along(y, self._pair[1])
        scores = (up * self._heights) @ across.T + self._bias
        return np.stack([np.zeros_like(scores), scores])


class _Pointwise(Surface):
    """A kernel over products of columns has no shortcut, so each corner is scored as a row."""

    def __init__(self, dataset: Dataset, dual: Dual, pair: Pair, through: Floats) -> None:
        self._dataset, self._dual, self._pair, self._through = dataset, dual, pair, through

    def corner_scores(self, x: Axis, y: Axis) -> Floats:
        dataset, (first, second) = self._dataset, self._pair
        points = np.tile(self._through, (y.cells + 1, x.cells + 1, 1))
        points[:, :, first] = x.edges()
        if second is not None:
            points[:, :, second] = y.edges()[:, None]
        rows = points.reshape(-1, len(self._through))
        columns = Features.from_values(rows, dataset.columns.names, decimal=False)
        scores = self._dual.scores(dataset.preprocessor.transform(columns)).values
        scores = scores.reshape(points.shape[:2]) - float(self._dual.criterion.threshold)
        return np.stack([np.zeros_like(scores), scores])


class _Poll(Surface):
    """Of more voters than can be asked in a moment, those at even steps through the votes."""

    def __init__(self, dataset: Dataset, voted: Voted, pair: Pair, through: Floats) -> None:
        votes = np.append(voted.votes[: voted.last], voted.last_votes)
        most, last = _MOST_VECTORS // voted.classes, voted.voter(voted.last)
        if isinstance(last, Dual) and dataset.preprocessor.degree > 1:
            most = _FEWEST_VOTERS
        elif isinstance(last, Dual):
            most = min(most, _MOST_SUPPORT // (len(last.support) + 200))
        most, numbers = max(most, _FEWEST_VOTERS), np.flatnonzero(votes)
        self.rough = len(numbers) > most
        if self.rough:
            marks = (np.arange(most) + 0.5) * votes.sum() / most
            numbers, self._votes = np.unique(votes.cumsum().searchsorted(marks), return_counts=True)
        else:
            self._votes = votes[numbers]
        self._voters = [
            surface_of(dataset, voted.voter(n), pair, through) for n in numbers.tolist()
        ]
        self._classes = voted.classes

    def corner_scores(self, x: Axis, y: Axis) -> Floats:
        tally = np.zeros((self._classes, y.cells + 1, x.cells + 1))
        for voter, votes in zip(self._voters, self._votes, strict=True):
            scores = voter.corner_scores(x, y)
            best, undecided = scores.max(axis=0), True
            codes = range(self._classes)
            for code in reversed(codes) if voter.later_wins else codes:
                chosen = undecided & (scores[code] == best)
                tally[code] += votes * chosen
                undecided = undecided & ~chosen
        return tally


def surface_of(dataset: Dataset, classifier: Classifier, pair: Pair, through: Floats) -> Surface:
    """Every column but the pair is held at `through`."""
    surface: Surface
    if isinstance(classifier, Voted):
        return _Poll(dataset, classifier, pair, through)
    if isinstance(classifier, Dual) and dataset.preprocessor.degree > 1:
        surface = _Pointwise(dataset, classifier, pair, through)
    elif isinstance(classifier, Dual) and classifier.gram.kernel.gamma:
        surface = _Bumps(dataset, classifier, pair, through)
    elif isinstance(classifier, Dual):
        surface = Polynomial(_kernel_terms(dataset, classifier, pair, through))
    elif isinstance(classifier, Several):
        surface = Polynomial(_vector_terms(dataset, classifier.vectors, pair, through))
    else:
        assert isinstance(classifier, Linear)
        surface = Polynomial(_vector_terms(dataset, [classifier], pair, through))
    surface.later_wins = classifier.criterion.tie == "positive"
    return surface


def _vector_terms(dataset: Dataset, lines: Sequence[Linear], pair: Pair, through: Floats) -> Floats:
    degree = dataset.preprocessor.degree
    means, deviations = _scaling(dataset)
    weights = np.array([line.floats[1:] for line in lines]) / deviations
    terms = np.zeros((len(lines), degree + 1, degree + 1))
    terms[:, 0, 0] = np.array([_bias(line) for line in lines]) - weights @ means
    if degree == 1:
        terms[:, 0, 0] += weights @ _held(through, pair, 0)
        terms[:, 1, 0] = weights[:, pair[0]]
        if pair[1] is not None:
            terms[:, 0, 1] = weights[:, pair[1]]
        return terms
    held = _held(through, pair, 1)
    for weight, factors in zip(weights.T, monomials(len(held), degree), strict=True):
        across, up = factors.count(pair[0]), factors.count(-1 if pair[1] is None else pair[1])
        terms[:, across, up] += weight * held[list(factors)].prod()
    return terms


def _kernel_terms(dataset: Dataset, dual: Dual, pair: Pair, through: Floats) -> Floats:
    """Each row's (constant + across·x + up·y)^degree, multiplied out."""
    degree, shares = dual.gram.kernel.degree, dual.signed.floats[1:]
    support, (means, deviations) = dual.gram.features.take(dual.support), _scaling(dataset)
    constants = support.times((_held(through, pair, 0) - means) / deviations) + float(
        dual.gram.kernel.offset
    )
    across, up = (
        np.zeros(len(support)) if column is None else support.column(column) / deviations[column]
        for column in pair
    )
    terms = np.zeros((degree + 1, degree + 1))
    for i in range(degree + 1):
        for j in range(degree + 1 - i):
            products = across**i * up**j * constants ** (degree - i - j)
            terms[i, j] = comb(degree, i) * comb(degree - i, j) * (shares @ products)
    terms[0, 0] += _bias(dual.signed)
    return terms[None]


def _bias(line: Linear) -> float:
    return float(line.floats[0]) - float(line.criterion.threshold)


def _shown(pair: Pair) -> list[int]:
    return [column for column in pair if column is not None]


def _scaling(dataset: Dataset) -> tuple[Floats, Floats]:
    transform, count = dataset.preprocessor, dataset.features.count
    if transform.means is None or transform.deviations is None:
        return np.zeros(count), np.ones(count)
    return np.array(transform.means), np.array(transform.deviations)


def _held(through: Floats, pair: Pair, blank: float) -> Floats:
    """The row, with `blank` in the columns that are shown."""
    held = through.copy()
    held[_shown(pair)] = blank
    return held
