"""One open run as the user has it: where it stands, and what is selected and shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from perceptron_tui.analysis.curve import Curve
from perceptron_tui.analysis.evidence import Evidence, Subject
from perceptron_tui.analysis.plot.views import Other, View, Views, views_of
from perceptron_tui.analysis.preview import preview
from perceptron_tui.analysis.ranking import Ranking
from perceptron_tui.analysis.story import Story
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Mask
from perceptron_tui.debugger.listing import Cell, Search, ranking_of
from perceptron_tui.debugger.request import Request
from perceptron_tui.debugger.runner import Runner
from perceptron_tui.debugger.session import Position, Session
from perceptron_tui.debugger.snapshot import Judged, Snapshot
from perceptron_tui.debugger.workspace import Workspace
from perceptron_tui.engine.classifiers.base import Classifier
from perceptron_tui.engine.problem import Weights
from perceptron_tui.engine.stopping import Stop

SORTS = ("row", "score", "updates")
TABLES = ("Updates", "Samples", "Weights")
SUSPECT, CONFLICT = "S", "C"


class Fork(NamedTuple):
    """The user's own line and the right one, at the update where they part."""

    update: int
    yours: Classifier
    right: Classifier


class Ghost(NamedTuple):
    """What there is to see of another run: the one before a change, or the user's own."""

    line: Other | None = None
    curve: Curve | None = None
    fork: Fork | None = None


@dataclass(frozen=True)
class Shown:
    views: tuple[View, ...]
    """The plot shows the first."""
    pane: str = "Updates"
    """The one with the keyboard."""
    tab: str = "Updates"
    """The table that is in front."""
    aside: str | None = None
    """The story or the diagnosis, if one is open."""
    filled: bool = False
    """Whether the pane with the keyboard fills the screen."""
    selected: int | None = None
    held_out: bool = False
    """Whether `selected` is an index into the held-out rows."""
    flags: Mapping[str, Mask] = field(default_factory=dict)
    """The rows that the diagnosis marks with each letter. A later letter covers an earlier one."""
    wrong_only: bool = False
    cell: Cell | None = None
    """The list holds only this cell's rows."""
    search: Search | None = None
    pointed: Cell = field(default_factory=Cell)
    """The confusion pane's cursor."""
    sort: str = SORTS[0]
    ghost: Ghost | None = None
    pen: tuple[float, float] | None = None
    """Where the next point goes, while the user is drawing."""

    def changed(self, **changes: Any) -> "Shown":
        if "selected" in changes:
            changes.setdefault("held_out", False)
        shown = replace(self, **changes)
        return replace(shown, tab=shown.pane) if shown.pane in TABLES else shown

    def visible(self, roomy: bool) -> set[str]:
        """The panes that are on the screen."""
        if self.filled:
            return {self.pane}
        if roomy:
            return {"Plot", self.tab, "Curve" if self.pane == "Curve" else self.aside or "Curve"}
        return {"Plot", self.aside or self.tab if self.pane == "Plot" else self.pane}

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
    end: Stop | None
    """Where the run ends, if that is known."""
    curve: Curve | None = None
    story: Story | None = None
    evidence: Evidence | None = None
    diagnosis: tuple[str, ...] = ()

    @property
    def chosen(self) -> int | None:
        """The row that a key acts on: the selected one, or else the one just visited."""
        return self.snapshot.current if self.shown.selected is None else self.shown.selected

    @property
    def selected_held_out(self) -> bool:
        """Whether `chosen` is an index into `snapshot.test`."""
        return self.shown.held_out

    @property
    def explained(self) -> tuple[Judged[Classifier], Weights]:
        """The rows that the chosen one is among, and the weights whose sums explain its score."""
        snapshot = self.snapshot
        judged = snapshot.tested if self.selected_held_out and snapshot.tested else snapshot.kept
        return judged, judged.line if isinstance(judged.line, Weights) else snapshot.now.line

    @property
    def subject(self) -> Subject | None:
        """The chosen row, with its rival."""
        if (index := self.chosen) is None:
            return None
        judged, line = self.explained
        return Subject(judged.dataset, index, line.judge(judged.dataset, index).rival)

    @property
    def ranking(self) -> Ranking:
        shown = self.shown
        return ranking_of(self.snapshot, shown.wrong_only, shown.sort, shown.cell, shown.search)

    @property
    def selected_place(self) -> int | None:
        """Among the training rows and then the held-out ones, as the list and the plot count."""
        if self.shown.selected is not None and self.shown.held_out:
            return len(self.snapshot.dataset) + self.shown.selected
        return self.shown.selected

    @property
    def chosen_place(self) -> int | None:
        return self.snapshot.current if self.shown.selected is None else self.selected_place


class Debugger:
    def __init__(
        self, workspace: Workspace, moved: Callable[[], object], fail: Callable[[Exception], object]
    ) -> None:
        """Slow on large data. The runner's thread calls `moved` and `fail`."""
        self.workspace, self.dataset = workspace, workspace.dataset
        self.session = Session(workspace.problem, workspace.settings.limits, workspace.test)
        self.session.breakpoints = workspace.request.breakpoints
        self.runner = Runner(self.session, moved, fail)
        lines, self._end = preview(workspace.problem, workspace.settings.limits)
        self.shown, self.views = (
            Shown(views_of(self.dataset)),
            Views(self.dataset, lines, workspace.test),
        )
        self._before_returning: Snapshot | None = None

    def begin(self, before: "Debugger | None", curve: Curve | None, **shown: Any) -> None:
        """Go to the position asked for. As a variation of another run, keep what that showed."""
        if before:
            self.runner.speed, self.shown = before.runner.speed, self._carried_over(before, curve)
        if not len(self.dataset) and not self.shown.pen:
            self.pick_up_the_pen()
        if row := shown.pop("row", None):
            shown["selected"] = self.dataset.find(row)
        self.shown = self.shown.changed(**shown)
        if self.shown.pen and len(self.dataset):
            self.runner.move(Session.run, endless=True)
            return
        update, visit = self.workspace.request.position
        if update or visit:
            self._before_returning = self.snapshot
            self.runner.move(lambda at: at.go_to_visit(visit) if visit else at.go_to(update))

    def _carried_over(self, before: "Debugger", curve: Curve | None) -> Shown:
        shown, line = before.shown, before.snapshot.kept.line
        old, new = (run.workspace.test if shown.held_out else run.dataset for run in (before, self))
        selected = None
        if old and new and shown.selected is not None:
            selected = new.find(int(old.rows[shown.selected]))
        shown = replace(shown, cell=None, search=None, pointed=Cell())
        held_out = shown.held_out and selected is not None
        shown = replace(shown, selected=selected, held_out=held_out, flags={})
        if shown.aside == "Diagnosis":
            shown = replace(shown, aside=None, pane=shown.tab)
        if before.dataset.columns.names != self.dataset.columns.names:
            return replace(shown, views=views_of(self.dataset), pen=None, ghost=None)
        moved = before.snapshot.position.update > 0
        ghost = Ghost(Other(before.dataset, line), curve) if moved else Ghost()
        return replace(shown, ghost=ghost)

    def pick_up_the_pen(self) -> None:
        """The plot holds still from here on, or each new point would move it."""
        if self.dataset.columns.count != 2:
            raise PerceptronError("Drawing needs two features. Choose them with t, as features.")
        if self.shown.held_out:
            self.shown = self.shown.changed(selected=None)
        view = next(view for view in self.shown.views if view.kind == "plane")
        box, selected = view.box or self.views.box(view.pair), self.shown.selected
        pen = round((box.left + box.right) / 2, 6), round((box.bottom + box.top) / 2, 6)
        if selected is not None:
            across, up = self.dataset.columns.row(selected)[[view.pair[0], view.pair[1] or 0]]
            pen = float(across), float(up)
        views = replace(view, box=box), View("distance")
        self.shown = self.shown.changed(pane="Plot", views=views, pen=pen)

    @property
    def snapshot(self) -> Snapshot:
        return self.runner.latest.snapshot

    @property
    def frame(self) -> Frame:
        (snapshot, running), breakpoints = self.runner.latest, len(self.session.breakpoints)
        ahead = self._end and self._end.visit >= snapshot.furthest.visit
        end = self._end if ahead else snapshot.end
        return Frame(self.workspace, self.views, snapshot, running, breakpoints, self.shown, end)

    def chosen_place(self) -> int:
        if (place := self.frame.chosen_place) is None:
            raise PerceptronError("Select a row first: m or a lists them, and j jumps to one.")
        return place

    def chosen_index(self) -> int:
        """Among the training rows."""
        if self.shown.held_out:
            raise PerceptronError("This row is held out. Select a training row.")
        return self.chosen_place()

    def place_of(self, row: int, held_out: bool = False) -> int:
        """A number that both sets have means the training row, unless `held_out`."""
        test = self.workspace.test
        if test and held_out:
            return len(self.dataset) + test.index_of(row)
        if test and self.dataset.find(row) is None and (index := test.find(row)) is not None:
            return len(self.dataset) + index
        return self.dataset.index_of(row)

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
