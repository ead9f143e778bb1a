"""One open run as the user has it: where it stands, and what is selected and shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from perceptron_tui.analysis.plot.views import View, Views, views_of
from perceptron_tui.analysis.ranking import Ranking
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.debugger.request import Request
from perceptron_tui.debugger.runner import Runner
from perceptron_tui.debugger.session import Position, Session
from perceptron_tui.debugger.snapshot import Snapshot
from perceptron_tui.debugger.workspace import Workspace

SORTS = ("row", "score", "updates")
SUSPECT, CONFLICT = "S", "C"


@dataclass(frozen=True)
class Shown:
    views: tuple[View, ...]
    """The plot shows the first."""
    pane: str = "Updates"
    """The one with the keyboard."""
    selected: int | None = None
    flags: Mapping[str, Mask] = field(default_factory=dict)
    """The rows that the diagnosis marks with each letter. A later letter covers an earlier one."""
    wrong_only: bool = False
    sort: str = SORTS[0]

    def flag_of(self, index: int) -> str:
        return next((letter for letter, rows in [*self.flags.items()][::-1] if rows[index]), "")


@dataclass(frozen=True, eq=False)
class Frame:
    """All that the screen paints."""

    workspace: Workspace
    views: Views
    snapshot: Snapshot
    running: bool
    breakpoints: int
    shown: Shown

    @property
    def ranking(self) -> Ranking:
        return _ranking(self.snapshot, self.shown.wrong_only, self.shown.sort)


@lru_cache(1)
def _ranking(snapshot: Snapshot, wrong_only: bool, sort: str) -> Ranking:
    """By score, the most wrong come first; by updates, those that caused the most."""
    keys: Floats | Ints | None = None
    if sort == "score":
        cut = float(snapshot.rule.threshold)
        keys = (snapshot.now.scores.values - cut) * snapshot.dataset.labels
    elif sort == "updates":
        keys = -snapshot.caused
    among = np.flatnonzero(snapshot.now.wrong) if wrong_only else None
    return Ranking(len(snapshot.dataset), among, keys)


class Debugger:
    def __init__(
        self, workspace: Workspace, moved: Callable[[], object], fail: Callable[[Exception], object]
    ) -> None:
        """Slow on large data. The runner's thread calls `moved` and `fail`."""
        self.workspace, self.dataset = workspace, workspace.dataset
        self.session = Session(workspace.problem, workspace.settings.limits, workspace.test)
        self.session.breakpoints = workspace.request.breakpoints
        self.runner = Runner(self.session, moved, fail)
        self.shown, self._views = Shown(views_of(self.dataset)), Views(self.dataset)
        self._before_returning: Snapshot | None = None

    def begin(self, before: "Debugger | None" = None) -> None:
        """Go to the position asked for. As a variation of another run, keep what that showed."""
        if before:
            self.runner.speed, shown = before.runner.speed, before.shown
            row = 0 if shown.selected is None else int(before.dataset.rows[shown.selected])
            alike = before.dataset.features.names == self.dataset.features.names
            views = shown.views if alike else self.shown.views
            self.shown = replace(shown, views=views, selected=self.dataset.find(row), flags={})
        update, visit = self.workspace.request.position
        if update or visit:
            self._before_returning = self.snapshot
            self.runner.move(lambda at: at.go_to_visit(visit) if visit else at.go_to(update))

    @property
    def snapshot(self) -> Snapshot:
        return self.runner.latest.snapshot

    @property
    def frame(self) -> Frame:
        (snapshot, running), breakpoints = self.runner.latest, len(self.session.breakpoints)
        return Frame(self.workspace, self._views, snapshot, running, breakpoints, self.shown)

    @property
    def chosen(self) -> int | None:
        """The row that a key acts on: the selected one, or else the one just visited."""
        return self.snapshot.current if self.shown.selected is None else self.shown.selected

    def chosen_index(self) -> int:
        if (index := self.chosen) is None:
            raise PerceptronError("Select a row first: m or a lists them, and j jumps to one.")
        return index

    def again(self, **changes: Any) -> Request:
        """The same file from update 0, with some changes."""
        request, points = self.workspace.request, self.session.breakpoints
        request = replace(request, breakpoints=points, position=Position(), notices=())
        return replace(request, **changes)

    def to_save(self) -> Request | None:
        """None on the way back to a saved position, since that is still the one to keep."""
        snapshot, running = self.runner.latest
        if self._before_returning and (running or snapshot is self._before_returning):
            return None
        self._before_returning = None
        return self.again(position=snapshot.position)
