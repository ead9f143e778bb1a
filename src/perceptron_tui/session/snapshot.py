"""Everything that the screen shows of one position, frozen."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.engine.problem import Weights
from perceptron_tui.engine.stopping import Stop
from perceptron_tui.experiment.advice import Advice
from perceptron_tui.experiment.request import Breakpoint, Position
from perceptron_tui.explain.arithmetic import Visit
from perceptron_tui.explain.curve import Curve
from perceptron_tui.explain.cutoff import with_cutoff
from perceptron_tui.explain.metrics import Confusion
from perceptron_tui.model.base import Classifier, Standing
from perceptron_tui.rules.options import Rule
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
        # No rule updates on a held-out row, so only its prediction can be wrong.
        codes = dataset.codes
        by_prediction = held_out or cut
        self.wrong: Mask = (
            self.scores.predicted != codes if by_prediction else self.scores.wrong(codes)
        )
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
    now: Evaluation[Weights]
    kept: Evaluation[Classifier]
    """What would be reported from here: the pocket's weights, the average, or `now`."""
    kept_title: str
    caused: Ints
    """How many updates each row has caused."""
    tested: Evaluation[Classifier] | None
    """The kept model on the held-out rows."""
    table: UpdateRows
    curve: Curve | None
    """None if it would take long."""
    end: Stop | None
    """The next stop, if the run has been there."""
    last_hit: int | None
    stop: Stop | None
    advice: Advice | None
    cutoff: Fraction | None
    """The score above which `kept` and `tested` predict positive, if the user has chosen one."""
    can_go_on: bool
    fired: list[Breakpoint]

    @property
    def test(self) -> Dataset | None:
        return self.tested.dataset if self.tested else None

    @property
    def sets(self) -> list[Evaluation[Classifier]]:
        """A row's place counts through these: the training rows, then the held-out ones."""
        return [self.kept, self.tested] if self.tested else [self.kept]

    def at(self, place: int) -> tuple[Evaluation[Classifier], int]:
        """A row's set, and its index there."""
        if self.tested and place >= len(self.dataset):
            return self.tested, place - len(self.dataset)
        return self.kept, place

    @cached_property
    def wrong(self) -> Mask:
        """By place, under the kept model."""
        return np.concatenate([each.wrong for each in self.sets])

    @property
    def whose(self) -> str:
        """What to put after a title, unless the kept model is just the running weights."""
        return _WHOSE.get(self.rule.keep, "")

    @property
    def test_error(self) -> float | None:
        return self.tested.wrong_count / len(self.tested.dataset) if self.tested else None

    @property
    def current(self) -> int | None:
        """The index of the row just visited. An epoch's sum has none."""
        return self.visit.index if self.visit and self.visit.index >= 0 else None

    @property
    def updated(self) -> bool:
        return bool(self.visit and self.visit.after)

    @property
    def state(self) -> str:
        return self.stop.state if self.stop else "paused"


def take_snapshot(session: Session, window: Window | None = None) -> Snapshot:
    history, problem, test, stop = session.history, session.problem, session.test, session.stop
    update, visit = position = session.position
    session.furthest, caused = max(session.furthest, position), session.tally()
    table = UpdateRows(session, window or Window())
    trail = history.trail(max(0, update - 1), update)
    now = Evaluation(problem.classifier(trail[-1]), problem.dataset)
    kept: Evaluation[Classifier] = now
    if title := history.kept.title(update):
        kept = Evaluation(history.kept.classifier(update, visit, trail[-1]), problem.dataset)

    advice = session.advice(kept.line)
    if (cutoff := session.cutoff_for(kept.line)) is not None:
        kept = Evaluation(with_cutoff(kept.line, cutoff), problem.dataset, cut=True)

    made = None
    if update and position == session.after(update):
        log, earlier = history.log(update - 1, update), history.log(0, update - 1).visits
        made = Visit.with_update(problem, trail[0], log, earlier)
    elif visit:
        made = Visit.without_update(problem, visit - 1, trail[-1])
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
        tested=Evaluation(kept.line, test, held_out=True) if test else None,
        table=table,
        curve=curve.up_to(*session.furthest) if curve.is_quick(*session.furthest) else None,
        end=next((each for each in history.stops if each.visit >= session.furthest.visit), None),
        last_hit=session.last_hit,
        stop=stop,
        advice=advice if cutoff is None else None,
        cutoff=cutoff,
        can_go_on=not (stop and (stop.final or stop.updates == history.capacity)),
        fired=session.fired,
    )
