"""A classifier's score over the plane of two columns."""

import numpy as np

from perceptron_tui.analysis.plot.geometry import Axis
from perceptron_tui.analysis.plot.strokes import Plane, Stroke, borders
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats
from perceptron_tui.data.transform import monomials
from perceptron_tui.engine.classifiers.linear import Linear

Pair = tuple[int, int | None]


class Surface:
    """The score less the threshold, with every other column held at `through`."""

    def __init__(self, dataset: Dataset, line: Linear, pair: Pair, through: Floats) -> None:
        transform = dataset.transform
        bias, weights = line.floats[0] - float(line.criterion.threshold), line.floats[1:]
        if transform.means is not None and transform.deviations is not None:
            weights = weights / transform.deviations
            bias -= weights @ transform.means
        self.terms = np.zeros((transform.degree + 1, transform.degree + 1))
        """The coefficients of x^i y^j."""
        held = through.copy()
        held[[column for column in pair if column is not None]] = 1
        if transform.degree == 1:
            across, up = weights[pair[0]], 0 if pair[1] is None else weights[pair[1]]
            held[[column for column in pair if column is not None]] = 0
            self.terms[:] = [[bias + weights @ held, up], [across, 0]]
            return
        self.terms[0, 0] = bias
        for weight, factors in zip(weights, monomials(len(held), transform.degree), strict=True):
            powers = factors.count(pair[0]), factors.count(-1 if pair[1] is None else pair[1])
            self.terms[powers] += weight * held[list(factors)].prod()

    def plane(self, x: Axis, y: Axis) -> Plane | None:
        """None if it is curved."""
        if len(self.terms) > 2:
            return None
        (constant, up), (across, _) = self.terms.tolist()
        corner = constant + across * (x.start - x.step / 2) + up * (y.start - y.step / 2)
        return Plane(corner, across * x.step, up * y.step)

    def corner_scores(self, x: Axis, y: Axis) -> Floats:
        """For each class, its score at every corner of a cell."""
        powers = np.arange(len(self.terms))
        scores = y.edges()[:, None] ** powers @ self.terms.T @ (x.edges()[:, None] ** powers).T
        return np.stack([0 * scores, scores])

    def boundary(self, x: Axis, y: Axis, level: float = 0) -> Stroke:
        if plane := self.plane(x, y):
            return plane.line(x.cells, y.cells, level)
        scores = self.corner_scores(x, y)
        scores[0] += level
        return borders(scores)
