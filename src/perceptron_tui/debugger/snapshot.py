"""Everything that the screen shows of one position, frozen."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.analysis.curve import Curve
from perceptron_tui.analysis.explanation import Visit
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.debugger.breakpoints import Breakpoint
from perceptron_tui.debugger.session import Position, Session
from perceptron_tui.engine.classifiers.base import Classifier, Scores, Standing
from perceptron_tui.engine.options import Rule
from perceptron_tui.engine.stopping import Stop

_NEARBY_UPDATES, _NEARBY_WEIGHTS = 150, 100


class Window(NamedTuple):
    """The part of the table of updates that is in view."""

    update: int | None = None
    """None follows the position."""
    first_weight: int = 0


@dataclass(frozen=True)
class UpdateRows:
    """The updates round a window, so that no table has to replay the run."""

    updates: range
    places: range
    """Which weights, with the bias at place 0."""
    epochs: Ints
    rows: Ints
    """These two are for the updates after the first."""
    counts: Floats
    units: tuple[Fraction, Fraction]
    last_exact: int

    def weight(self, update: int, place: int) -> Fraction:
        count = self.counts[update - self.updates.start, place - self.places.start]
        return Fraction(count) * self.units[place > 0]

    def cause(self, update: int) -> tuple[int, int]:
        """Its epoch and its row."""
        place = update - self.updates.start - 1
        return int(self.epochs[place]), int(self.rows[place])


class Judged(NamedTuple):
    """A classifier, and how the training rows fare under it."""

    line: Any
    scores: Scores
    wrong: Mask
    wrong_count: int

    @staticmethod
    def of(line: Classifier, dataset: Dataset) -> "Judged":
        scores = line.scores(dataset.features)
        wrong = scores.wrong(dataset.codes)
        return Judged(line, scores, wrong, int(np.count_nonzero(wrong)))

    def standing(self, index: int, label: int) -> Standing:
        side = int(self.scores.sides(self.line.criterion.threshold)[index])
        return Standing.when_wrong(side * label) if self.wrong[index] else Standing.RIGHT


@dataclass(frozen=True, eq=False)
class Snapshot:
    dataset: Dataset
    rule: Rule
    position: Position
    furthest: Position
    epoch: int
    epoch_updates: int
    """How many updates this epoch has made."""
    exact: bool
    visit: Visit | None
    """The one just made."""
    now: Judged
    kept: Judged
    """What would be reported from here: the pocket's weights, the average, or `now`."""
    kept_title: str
    caused: Ints
    """How many updates each row has caused."""
    test_error: float | None
    table: UpdateRows
    curve: Curve | None
    """None if it would take long."""
    end: Stop | None
    """The next stop, if the run has been there."""
    last_hit: int | None
    stop: Stop | None
    can_go_on: bool
    fired: list[Breakpoint]

    @property
    def current(self) -> int | None:
        """The index of the row just visited."""
        return self.visit.index if self.visit else None

    @property
    def updated(self) -> bool:
        return bool(self.visit and self.visit.after)

    @property
    def state(self) -> str:
        if self.stop is None:
            return "paused"
        if self.stop.reason == "epochs":
            return "converged" if self.stop.clean else "finished"
        return self.stop.reason


def take_snapshot(session: Session, window: Window | None = None) -> Snapshot:
    history, problem, test, stop = session.history, session.problem, session.test, session.stop
    update, visit = position = session.position
    session.furthest, caused = max(session.furthest, position), session.tally()
    table = _update_rows(session, window or Window())
    trail = history.trail(max(0, update - 1), update)
    now = kept = Judged.of(problem.classifier(trail[-1]), problem.dataset)
    if title := history.kept.title(update):
        kept = Judged.of(history.kept.classifier(update, visit, trail[-1]), problem.dataset)

    made = None
    if update and position == session.after(update):
        step = problem.step_of(history.log(update - 1, update), 0)
        made = Visit(history.index_of(update), problem.classifier(trail[0]), now.line, step)
    elif visit:
        made = Visit(problem.order.index_at(visit - 1), now.line)
    epoch = problem.order.epoch_of(visit)
    curve, session.last_hit = session.curve, update if session.fired else session.last_hit
    return Snapshot(
        dataset=problem.dataset,
        rule=problem.rule,
        position=position,
        furthest=session.furthest,
        epoch=epoch,
        epoch_updates=update - history.updates_before((epoch - 1) * problem.rows),
        exact=history.is_exact(update),
        visit=made,
        now=now,
        kept=kept,
        kept_title=title,
        caused=caused,
        test_error=None if test is None else kept.line.errors(test) / len(test),
        table=table,
        curve=curve.up_to(*session.furthest) if curve.is_quick(*session.furthest) else None,
        end=next((each for each in history.stops if each.visit >= session.furthest.visit), None),
        last_hit=session.last_hit,
        stop=stop,
        can_go_on=not (stop and (stop.final or stop.updates == history.capacity)),
        fired=session.fired,
    )


def _update_rows(session: Session, window: Window) -> UpdateRows:
    history, problem, furthest = session.history, session.problem, session.furthest.update
    middle = session.position.update if window.update is None else min(window.update, furthest)
    first, last = max(0, middle - _NEARBY_UPDATES), min(furthest, middle + _NEARBY_UPDATES)
    places = range(problem.width + 1)[max(0, window.first_weight - 30) :][:_NEARBY_WEIGHTS]
    log = history.log(first, last)
    return UpdateRows(
        updates=range(first, last + 1),
        places=places,
        epochs=log.visits // problem.rows + 1,
        rows=problem.dataset.rows[log.indices],
        counts=history.trail(first, last, np.array(places)),
        units=(problem.units.bias, problem.units.weight),
        last_exact=history.last_exact,
    )
