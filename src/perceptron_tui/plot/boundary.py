"""A model's boundary and regions over the plane of two columns.

A straight line is worked out from the weights. Any other boundary is traced from the model's
scores at the corners of the cells.
"""

from functools import cached_property

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, Ints
from perceptron_tui.errors import PerceptronError
from perceptron_tui.model.base import Classifier
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.model.voted import Voted
from perceptron_tui.plot.geometry import Axis, Path, Plane, Stroke

Pair = tuple[int, int | None]

_DOTS = 2, 4
"""A braille cell has this many dots across and up."""
# These limits on a vote keep a frame quick.
_MOST_VECTORS = 600
_MOST_SUPPORT = 3000
_FEWEST_VOTERS = 9


class Surface:
    """A model's scores in a view of two columns. The other columns are held at `through`."""

    def __init__(
        self, dataset: Dataset, model: Classifier, pair: Pair, through: Floats, x: Axis, y: Axis
    ) -> None:
        self._dataset, self._model, self._pair, self._through = dataset, model, pair, through
        self._x, self._y, self._tie = x, y, model.criterion.tie
        self.plane: Plane | None = None
        """The score, if the boundary is one straight line."""
        self.why_no_line = "no boundary in view"
        lines = straight_lines(dataset, model, pair, through)
        if len(lines) == 1:
            constant, across, up = lines[0].tolist()
            corner = constant + across * x.edges()[0] + up * y.edges()[0]
            self.plane = Plane(float(corner), across * x.step, up * y.step)
            self.why_no_line = self.plane.why_out_of_view(x.cells, y.cells)
        self._voters, self.rough = (
            _sample_voters(model) if isinstance(model, Voted) else ([], False)
        )

    def regions(self) -> Ints:
        """Each cell's class, or -1 if all classes tie everywhere."""
        if (self.scores == self.scores[0]).all():
            return np.full((self._y.cells, self._x.cells), -1)
        return _winners(self.scores, self._tie, (1, 1))

    def boundary(self) -> Stroke:
        if self.plane:
            return self.plane.line(self._x.cells, self._y.cells)
        return _borders(self.scores, self._tie)

    def band(self, margin: float) -> Stroke:
        """The places where a class beats all the others by the margin."""
        if self.plane:
            size = self._x.cells, self._y.cells
            return self.plane.line(*size, margin) + self.plane.line(*size, -margin)
        return _borders(np.insert(self.margins(), 0, margin, axis=0), "mistake")

    def margins(self) -> Floats:
        """Each class's score less that of the best other class, at every corner."""
        second, best = np.sort(self.scores, axis=0)[-2:]
        return np.asarray(self.scores - np.where(self.scores == best, second, best))

    @cached_property
    def scores(self) -> Floats:
        """Each class's score, or its votes, at every corner. Of two classes, the first scores 0."""
        tally = np.zeros((len(self._dataset.classes), self._y.cells + 1, self._x.cells + 1))
        try:
            if not isinstance(self._model, Voted):
                return self._scores_of(self._model)
            codes = np.arange(len(tally))[:, None, None]
            for voter, votes in self._voters:
                tally += votes * (codes == _best(self._scores_of(voter), voter.criterion.tie))
        except PerceptronError:  # Far enough out, a curve's scores overflow.
            self.why_no_line = "zoom in to see the curve"
        return tally

    def _scores_of(self, model: Classifier) -> Floats:
        xs, ys = self._x.edges(), self._y.edges()[:, None]
        if len(lines := straight_lines(self._dataset, model, self._pair, self._through)):
            constant, across, up = lines.T[..., None, None]
            scores = constant + across * xs + up * ys
        else:
            scores = model.scores(self._corners).values - float(model.criterion.threshold)
            scores = scores.T.reshape(-1, len(ys), len(xs))
        return scores if len(scores) > 1 else np.concatenate([np.zeros_like(scores), scores])

    @cached_property
    def _corners(self) -> Features:
        """The corners of the cells, as rows to score."""
        columns, shown = self._dataset.columns, [c for c in self._pair if c is not None]
        used = np.union1d(np.flatnonzero((self._through != 0) | (not columns.is_sparse)), shown)
        places = np.stack(np.meshgrid(self._x.edges(), self._y.edges()), -1).reshape(-1, 2)
        rows = np.tile(self._through[used], (len(places), 1))
        rows[:, used.searchsorted(shown)] = places[:, : len(shown)]
        if columns.is_sparse:
            cells = rows.ravel(), np.tile(used, len(rows)), np.arange(0, rows.size + 1, len(used))
            rows = type(columns.values)(cells, (len(rows), columns.count))
        return self._dataset.preprocessor.transform(
            Features.from_values(rows, columns.names, False)
        )


def straight_lines(dataset: Dataset, model: Classifier, pair: Pair, through: Floats) -> Floats:
    """For each weight vector, c, a and b such that its score less the threshold is c + a·x + b·y.

    There are none if the boundary is curved or voted.
    """
    vectors, preprocessor = _weight_vectors(model), dataset.preprocessor
    if vectors is None or preprocessor.degree > 1:
        return np.empty((0, 3))
    biases, weights = vectors[:, 0] - float(model.criterion.threshold), vectors[:, 1:]
    if preprocessor.means is not None:
        weights = weights / np.array(preprocessor.deviations)
        biases -= weights @ preprocessor.means
    held = through.copy()
    held[[column for column in pair if column is not None]] = 0
    up = np.zeros(len(vectors)) if pair[1] is None else weights[:, pair[1]]
    return np.column_stack([biases + weights @ held, weights[:, pair[0]], up])


def _weight_vectors(model: Classifier) -> Floats | None:
    """A linear model's weight vectors, one in each row, with the bias first."""
    if isinstance(model, Dual) and model.gram.kernel.name == "linear":
        floats, support = model.signed.floats, model.gram.features.take(model.support)
        return np.append(floats[0], floats[1:] @ support.values)[None]
    if isinstance(model, MulticlassLinear):
        return np.array([vector.floats for vector in model.vectors])
    return model.floats[None] if isinstance(model, Linear) else None


def flat_weights(model: Classifier) -> Floats | None:
    """The weights of a model of two classes, unless its boundary is curved or voted."""
    vectors = _weight_vectors(model)
    return None if vectors is None else vectors[0, 1:]


def why_no_boundary(model: Classifier) -> str:
    """Say why a model has no boundary anywhere. The answer is empty if it may have one."""
    if isinstance(model, Voted) and not model.last:
        return why_no_boundary(model.voter(0))
    if isinstance(model, Dual) and not len(model.support):
        return "no boundary yet"
    vectors = _weight_vectors(model)
    if vectors is not None and not vectors.any():
        return "no line: all weights are 0"
    return "" if vectors is None or vectors.flat[1:].any() else "no line: w is 0"


def _sample_voters(voted: Voted) -> tuple[list[tuple[Classifier, int]], bool]:
    """The voters with their votes, and whether they are only an evenly spaced sample."""
    votes = np.append(voted.votes[: voted.last], voted.last_votes)
    most, last = _MOST_VECTORS // voted.classes, voted.voter(voted.last)
    if isinstance(last, Dual):
        most = _MOST_SUPPORT // (len(last.support) + 20)
    most, numbers = max(most, _FEWEST_VOTERS), np.flatnonzero(votes)
    counts, sampled = votes[numbers], len(numbers) > most
    if sampled:
        marks = (np.arange(most) + 0.5) * votes.sum() / most
        numbers, counts = np.unique(votes.cumsum().searchsorted(marks), return_counts=True)
    return list(zip(map(voted.voter, numbers.tolist()), counts.tolist(), strict=True)), sampled


def _best(scores: Floats, tie: str) -> Ints:
    """The class that wins at each place. Under --tie positive, the later class wins a tie."""
    later_wins = tie == "positive"
    return np.asarray(len(scores) - 1 - scores[::-1].argmax(0) if later_wins else scores.argmax(0))


def _winners(corner_scores: Floats, tie: str, dots: tuple[int, int]) -> Ints:
    """The best class at each of a cell's dots, from the scores at the corners."""

    def blend(corners: int, count: int) -> Floats:
        places = (np.arange((corners - 1) * count) + 0.5) / count
        return np.asarray(np.maximum(0, 1 - np.abs(places[:, None] - np.arange(corners))))

    _, lines, columns = corner_scores.shape
    codes = np.flatnonzero((corner_scores == corner_scores.max(axis=0)).any(axis=(1, 2)))
    scores = blend(lines, dots[1]) @ corner_scores[codes] @ blend(columns, dots[0]).T
    return np.asarray(codes[_best(scores, tie)])


def _borders(corner_scores: Floats, tie: str) -> Stroke:
    """The dots at which another class takes over."""
    best = _winners(corner_scores, tie, _DOTS)
    changes = np.zeros(best.shape, bool)
    changes[:-1] = best[:-1] != best[1:]
    changes[:, :-1] |= best[:, :-1] != best[:, 1:]
    lines, columns = np.nonzero(changes)
    xs, ys = (columns + 0.5) / _DOTS[0], (lines + 0.5) / _DOTS[1]
    return (Path(tuple(xs.tolist()), tuple(ys.tolist()), joined=False),) if len(xs) else ()
