"""Everything that the screen shows of one position."""

from fractions import Fraction
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.engine.history import History
from perceptron_tui.explain.arithmetic import Visit
from perceptron_tui.explain.cutoff import with_cutoff
from perceptron_tui.explain.metrics import Confusion
from perceptron_tui.explain.numbers import without_noise
from perceptron_tui.explain.rows import Ranking, has_text
from perceptron_tui.explain.trace import parameter_name
from perceptron_tui.model.base import Classifier, Standing
from perceptron_tui.session.session import Session
from perceptron_tui.text import short_text

Model = TypeVar("Model", bound=Classifier, covariant=True)
_NEARBY_LINES, _NEARBY_WEIGHTS = 150, 100
_MANY_FEATURES = 30
_WHOSE = {"best": " (pocket)", "average": " (average)", "vote": " (vote)"}


class Evaluation(Generic[Model]):
    """A classifier, and how some rows fare under it."""

    def __init__(
        self, model: Model, dataset: Dataset, is_test: bool = False, cut: bool = False
    ) -> None:
        """`cut` says that the model has a cutoff of the user's, which training knows nothing of."""
        self.model, self.dataset, self.is_test = model, dataset, is_test
        self.scores = model.scores(dataset.features)
        if is_test or cut:  # No rule updates on these rows, so only a prediction can be wrong.
            self.wrong: Mask = self.scores.predicted != dataset.codes
        else:
            self.wrong = self.scores.wrong(dataset.codes)
        self.wrong_count = int(np.count_nonzero(self.wrong))

    @cached_property
    def margins(self) -> Floats:
        return self.scores.margins(self.dataset.codes)

    @cached_property
    def best_others(self) -> Ints:
        return self.scores.best_others(self.dataset.codes)

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion.of(self.dataset.codes, self.scores.predicted, self.dataset.classes)

    def standing(self, index: int) -> Standing:
        if not self.wrong[index]:
            return Standing.RIGHT
        if self.dataset.is_multiclass:
            return Standing.when_wrong(Fraction(self.margins[index]))
        side = int(self.scores.sides(self.model.criterion.threshold)[index])
        return Standing.when_wrong(side * int(self.dataset.labels[index]))


class Window(NamedTuple):
    """The part of the table of updates that is in view."""

    update: int | None = None
    """None follows the position."""
    first_weight: int = 0


class Snapshot:
    """It is made in the session's thread and never changes, so the screen can safely read it.

    Rows are found by one index, which counts through the training rows and then the test rows.
    """

    def __init__(self, session: Session, window: Window | None = None) -> None:
        history, problem, stop = session.history, session.problem, session.stop
        update, visit = self.position = session.position
        self.furthest = session.furthest = max(session.furthest, self.position)
        self.last_hit = session.last_hit = update if session.fired else session.last_hit
        self.dataset, self.rule, self.test = problem.dataset, problem.rule, session.test
        self.fired, self.caused = session.fired, session.tally()
        self.table, self.exact = UpdateRows(session, window or Window()), history.is_exact(update)
        self.epoch = problem.order.epoch_of(visit)
        self.epoch_updates = update - history.updates_before((self.epoch - 1) * problem.rows)

        self.stop, self.state = stop, stop.state if stop else "paused"
        self.can_go_on = not (stop and (stop.final or stop.updates == history.capacity))
        stops = filter(None, [session.foreseen, *history.stops])
        self.end = next((each for each in stops if each.visit >= self.furthest.visit), None)
        """The next stop, if it is known."""
        is_quick = session.curve.is_quick(*self.furthest)
        self.curve = session.curve.up_to(*self.furthest) if is_quick else None

        trail = history.trail(max(0, update - 1), update)
        self.visit: Visit | None = None
        self.updated = session.just_updated
        if self.updated:
            log, earlier = history.log(update - 1, update), history.log(0, update - 1).visits
            self.visit = Visit.with_update(problem, trail[0], log, earlier)
        elif visit:
            self.visit = Visit.without_update(problem, visit - 1, trail[-1])
        self.current = self.visit.index if self.visit and self.visit.index >= 0 else None
        """The index of the row just visited. An epoch's sum has none."""

        self.now = Evaluation(problem.classifier(trail[-1]), self.dataset)
        self.kept: Evaluation[Classifier] = self.now
        """The model that would be reported from here: the pocket, the average, a vote or `now`."""
        self.kept_title, self.whose = history.kept.title(update), _WHOSE.get(self.rule.keep, "")
        if self.kept_title:
            self.kept = Evaluation(history.kept.classifier(update, visit, trail[-1]), self.dataset)
        if stop and stop not in session.advice:
            session.advice[stop] = session.advise(stop, self.kept.model)
        self.cutoff = session.cutoff_for(self.kept.model)
        self.advice = session.advice[stop] if stop and self.cutoff is None else None
        if self.cutoff is not None:
            self.kept = Evaluation(
                with_cutoff(self.kept.model, self.cutoff), self.dataset, cut=True
            )
        self.tested = Evaluation(self.kept.model, self.test, is_test=True) if self.test else None
        self.sets = [self.kept, self.tested] if self.tested else [self.kept]

    def at(self, index: int) -> tuple[Evaluation[Classifier], int]:
        """A row's set, and its index there."""
        if self.tested and index >= len(self.dataset):
            return self.tested, index - len(self.dataset)
        return self.kept, index

    @cached_property
    def wrong(self) -> Mask:
        """By index, the rows that the kept model misclassifies."""
        return np.concatenate([each.wrong for each in self.sets])

    @property
    def test_error(self) -> float | None:
        return self.tested.wrong_count / len(self.tested.dataset) if self.tested else None


class UpdateRows:
    """The lines of the table of updates that are in view or near it. Line 0 is the start.

    Most updates take one line, with the weights after them. Among many classes an update takes
    two, for the vectors that it moved. So does an epoch's sum: the sum, then the weights.
    """

    def __init__(self, session: Session, window: Window) -> None:
        history, furthest = session.history, session.furthest.update
        problem = self._problem = session.problem
        self._multiclass = problem.dataset.is_multiclass
        self._summed = problem.update_rule.sums_an_epoch
        self.is_recorded = problem.is_recorded
        self.lines_each = 2 if self._multiclass or self._summed else 1
        middle = session.position.update if window.update is None else min(window.update, furthest)
        reach = _NEARBY_LINES // self.lines_each
        first, last = max(0, middle - reach), min(furthest, middle + reach)
        self.updates = range(first, last + 1)
        self.lines = range(first * self.lines_each + (first > 0), last * self.lines_each + 1)
        self.moved = _moved_lately(history, session.position.update)
        """The weights that the columns show, where they are not all the weights in order."""
        self._index = self.moved or range(len(problem.units.inputs))
        self.size = len(self._index)
        self.columns = range(self.size)[max(0, window.first_weight - 30) :][:_NEARBY_WEIGHTS]
        """Which of the weights' columns, with the bias at index 0."""
        self._weights = np.array([self._index[index] for index in self.columns], np.int64)
        self.last_exact, self._log = history.last_exact, history.log(first, last)
        self._counts = self._two_vectors(history) if self._multiclass else self._one_vector(history)
        if problem.gram:
            self._alphas = history.trail(first, last, self._log.indices + 1)[1:].diagonal()

    def _one_vector(self, history: History) -> Floats:
        trail = history.trail(self.updates[0], self.updates[-1], self._weights)
        if not self._summed:
            return trail
        counts = trail.repeat(2, axis=0)[1:]
        counts[1::2] = self._log.sums[:, self._weights]
        return counts

    def _two_vectors(self, history: History) -> Floats:
        self._classes = self._problem.classes_moved(self._log)
        codes, which = np.unique(np.append(0, self._classes), return_inverse=True)
        columns = (codes[:, None] * len(self._problem.units.inputs) + self._weights).ravel()
        trail = history.trail(self.updates[0], self.updates[-1], columns)
        vectors = trail.reshape(len(trail), len(codes), -1)
        return np.asarray(vectors[(np.arange(len(which)) + 1) // 2, which])

    @property
    def headings(self) -> list[str]:
        """The headings of the columns before the weights."""
        if self._summed:
            return ["#", "epoch", "rows", ""]
        more = ["class"] if self._multiclass else ["its α"] if self._problem.gram else []
        return ["#", "epoch", "row", *more]

    def weight_name(self, index: int) -> str:
        """A feature that is called b is put in quotes, since b is the bias."""
        index, problem = self._index[index], self._problem
        if not index or problem.gram:
            return parameter_name(problem, index) if index else "b"
        name = problem.dataset.features.weight_name(index - 1)
        return '"b"' if name == "b" else name

    def update_of(self, line: int) -> int:
        return -(-line // self.lines_each)

    def weight(self, line: int, index: int) -> Fraction:
        start = self.updates.start * self.lines_each
        count = self._counts[line - start, index - self.columns.start]
        weight = Fraction(count) * self._problem.units.of_weight(index)
        if self.update_of(line) <= self.last_exact:
            return weight
        largest = np.abs(self._counts[line - start]).max() * float(self._problem.units.weight)
        return without_noise(weight, largest if np.isfinite(largest) else 0)

    def labels(self, line: int, classes: list[str]) -> list[str]:
        """A line's cells under `headings`."""
        problem, log, update = self._problem, self._log, self.update_of(line)
        at, extra = update - self.updates.start - 1, ""
        if update not in self.updates[1:]:
            if self._multiclass:
                extra = "all" if not line and problem.rule.start is None else classes[0]
            return [str(update), "", "", extra]
        if line > (update - 1) * self.lines_each + 1:
            extra = f"- {classes[self._classes[at, 1]]}" if self._multiclass else "after"
            return ["", "", "", extra]
        row = str(problem.dataset.rows[log.indices[at]]) if log.indices[at] >= 0 else "?"
        if self._summed:
            row, extra = str(int(log.steps[at])), "+ sum"
        elif self._multiclass:
            extra = f"+ {classes[self._classes[at, 0]]}"
        elif problem.gram:
            alpha = Fraction(self._alphas[at]) * problem.units.weight
            extra = short_text(alpha if update <= self.last_exact else without_noise(alpha), 7)
        return [str(update), str(log.visits[at] // problem.rows + 1), row, extra]


def _moved_lately(history: History, update: int) -> list[int] | None:
    """For rows that are mostly zeros: the bias, then the weights that were changed last."""
    problem, data = history.problem, history.problem.dataset
    mostly_zeros = data.features.is_sparse or (data.features is data.columns and has_text(data))
    if problem.gram or data.features.count <= _MANY_FEATURES or not mostly_zeros:
        return None
    log = history.log(max(0, update - _NEARBY_WEIGHTS), update)
    if update and problem.update_rule.sums_an_epoch:
        moves = np.abs(log.sums[-1, 1:])
        features = Ranking(len(moves), None, -moves).window(0, _NEARBY_WEIGHTS)
    else:
        features = []
        for index in log.indices[log.indices >= 0][::-1].tolist() or [problem.order.index_at(0)]:
            features += data.features.cells(index)[0][:_NEARBY_WEIGHTS].tolist()
            if len(features) >= _NEARBY_WEIGHTS:
                break
    # The first features fill what is left, so that the table keeps its number of columns.
    features += range(min(data.features.count, _NEARBY_WEIGHTS))
    return [0, *(feature + 1 for feature in dict.fromkeys(features))][:_NEARBY_WEIGHTS]
