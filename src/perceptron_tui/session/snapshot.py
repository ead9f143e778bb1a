"""Everything that the screen shows of one position."""

from fractions import Fraction
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.explain.arithmetic import Visit
from perceptron_tui.explain.cutoff import with_cutoff
from perceptron_tui.explain.metrics import Confusion
from perceptron_tui.model.base import Classifier, Standing
from perceptron_tui.session.session import Session
from perceptron_tui.session.update_rows import UpdateRows
from perceptron_tui.session.update_rows import Window as Window

Line = TypeVar("Line", bound=Classifier, covariant=True)
_WHOSE = {"best": " (pocket)", "average": " (average)", "vote": " (vote)"}


class Evaluation(Generic[Line]):
    """A classifier, and how some rows fare under it."""

    def __init__(
        self, line: Line, dataset: Dataset, held_out: bool = False, cut: bool = False
    ) -> None:
        """`cut` says that the model has a cutoff of the user's, which training knows nothing of."""
        self.line, self.dataset, self.held_out = line, dataset, held_out
        self.scores = line.scores(dataset.features)
        if held_out or cut:  # No rule updates on these rows, so only a prediction can be wrong.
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
        side = int(self.scores.sides(self.line.criterion.threshold)[index])
        return Standing.when_wrong(side * int(self.dataset.labels[index]))


class Snapshot:
    """It is made in the session's thread and never changes, so the screen can safely read it.

    Rows are found by their place, which counts through the training rows and then the test rows.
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
            session.advice[stop] = session.advise(stop, self.kept.line)
        self.cutoff = session.cutoff_for(self.kept.line)
        self.advice = session.advice[stop] if stop and self.cutoff is None else None
        if self.cutoff is not None:
            self.kept = Evaluation(with_cutoff(self.kept.line, self.cutoff), self.dataset, cut=True)
        self.tested = Evaluation(self.kept.line, self.test, held_out=True) if self.test else None
        self.sets = [self.kept, self.tested] if self.tested else [self.kept]

    def at(self, place: int) -> tuple[Evaluation[Classifier], int]:
        """A row's set, and its index there."""
        if self.tested and place >= len(self.dataset):
            return self.tested, place - len(self.dataset)
        return self.kept, place

    @cached_property
    def wrong(self) -> Mask:
        """By place, the rows that the kept model misclassifies."""
        return np.concatenate([each.wrong for each in self.sets])

    @property
    def test_error(self) -> float | None:
        return self.tested.wrong_count / len(self.tested.dataset) if self.tested else None


take_snapshot = Snapshot
