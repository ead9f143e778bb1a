"""One open run as the user has it: where it stands, and what is selected and shown."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.engine.stopping import Stop
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.experiment.advice import advice
from perceptron_tui.experiment.request import Position, Request
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.explain.curve import Curve
from perceptron_tui.explain.cutoff import chosen_cutoff
from perceptron_tui.explain.leaks import leak_facts
from perceptron_tui.plot.framing import preview
from perceptron_tui.plot.views import Other, View, Views, views_of
from perceptron_tui.session.following import follow, recorded_history
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.listing import Cell
from perceptron_tui.session.runner import Runner
from perceptron_tui.session.session import Session
from perceptron_tui.session.shown import SORTS, Fork, OtherRun, ViewState
from perceptron_tui.session.snapshot import Snapshot

_FRAMED_LINES = 200


class Debugger:
    def __init__(self, workspace: Workspace, progress: Progress = unwatched) -> None:
        """Slow on large data."""
        self.workspace, self.dataset = workspace, workspace.dataset
        limits, test = workspace.settings.limits, workspace.test
        self.shown = ViewState(views_of(self.dataset))
        self.followed = follow(workspace, progress) if workspace.request.program else None
        if self.followed:
            problem = self.followed.problem
            self.session = Session(problem, limits, test, history=recorded_history(problem))
            lines = [problem.classifier(counts) for counts in problem.counts[:_FRAMED_LINES]]
            self._end: Stop | None = self.session.history.stops[-1]
            # Only a plot of two features has room for their line beside the correct one.
            views = sorted(self.shown.views, key=lambda view: view.kind != "plane")
            self.shown = ViewState(tuple(views), page="Program")
        else:
            self.session = Session(workspace.problem, limits, test, partial(advice, workspace))
            lines, self._end = preview(workspace.problem, limits)
        self.session.breakpoints = workspace.request.breakpoints
        self.session.cutoff_for = lambda model: chosen_cutoff(
            workspace.settings, model, workspace.dataset
        )
        self.runner = Runner(self.session)
        self.leaks = tuple(leak_facts(self.dataset, test) if test else ())
        self.views = Views(self.dataset, lines, test)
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
        update, visit = self.workspace.request.position
        if update or visit:
            self._before_returning = self.snapshot
            self.runner.move(lambda at: at.go_to_visit(visit) if visit else at.go_to(update))

    def _carried_over(self, before: "Debugger", curve: Curve | None) -> ViewState:
        shown, line = before.shown, before.snapshot.kept.line
        old, new = (run.workspace.test if shown.held_out else run.dataset for run in (before, self))
        selected = None
        if old and new and shown.selected is not None:
            selected = new.find(int(old.rows[shown.selected]))
        shown = replace(shown, cell=None, search=None, pointed=Cell())
        if self.dataset.is_multiclass and shown.lower == "Cutoff":
            shown = replace(shown, lower="Curve")
        held_out = shown.held_out and selected is not None
        shown = replace(shown, selected=selected, held_out=held_out, flags={})
        if shown.walk and not shown.walk.fits(self.workspace):
            shown = replace(shown, walk=None)
        if shown.page == "Program" and not self.followed:
            shown = shown.changed(page="Training")
        if shown.page == "Audit" and not shown.walk:
            shown = shown.changed(page="Samples")
        if before.dataset.columns.names != self.dataset.columns.names:
            return replace(shown, views=views_of(self.dataset), pen=None, other_run=None)
        moved = before.snapshot.position.update > 0
        other_run = OtherRun(Other(before.dataset, line), curve) if moved else OtherRun()
        return replace(shown, other_run=other_run)

    def pick_up_the_pen(self) -> None:
        """The plot holds still from here on, or each new point would move it."""
        if self.dataset.columns.count != 2:
            raise PerceptronError("Drawing needs two features. Press L to choose them.")
        if self.shown.held_out:
            self.shown = self.shown.changed(selected=None)
        view = next(view for view in self.shown.views if view.kind == "plane")
        box, selected = view.box or self.views.box(view.pair), self.shown.selected
        pen = round((box.left + box.right) / 2, 6), round((box.bottom + box.top) / 2, 6)
        if selected is not None:
            across, up = self.dataset.columns.row(selected)[[view.pair[0], view.pair[1] or 0]]
            pen = float(across), float(up)
        views = replace(view, box=box), View("distance")
        self.shown = self.shown.changed(page="Training", pane="Plot", views=views, pen=pen)

    @property
    def snapshot(self) -> Snapshot:
        return self.runner.latest.snapshot

    @property
    def frame(self) -> Frame:
        running, breakpoints = self.runner.looks_busy, len(self.session.breakpoints)
        snapshot = self.snapshot
        ahead = self._end and self._end.visit >= snapshot.furthest.visit
        end = self._end if ahead else snapshot.end
        shown, followed = self.shown, self.followed
        if followed and (parting := followed.check.parting):
            fork = Fork(parting.update, parting.theirs, parting.ours)
            shown = replace(shown, other_run=OtherRun(fork=fork))
        frame = Frame(
            self.workspace,
            self.views,
            snapshot,
            running,
            breakpoints,
            shown,
            end,
            followed,
            self.leaks,
        )
        if self.shown.page == "Samples" and self.shown.selected is None:
            return _with_first_listed(frame)
        return frame

    def chosen_place(self) -> int:
        if (place := self.frame.chosen_place) is None:
            raise PerceptronError("Select a row first. Press a to list them all.")
        return place

    def row_to_edit(self) -> tuple[Dataset, int]:
        """The rows that the chosen one is among, and its index there."""
        judged, index = self.snapshot.at(self.chosen_place())
        if judged.held_out and not self.workspace.request.seeds_data:
            raise PerceptronError("Rows of a --test file cannot be edited. Those of --split can.")
        return judged.dataset, index

    def place_of(self, row: int, held_out: bool = False) -> int:
        """A number that both sets have means the training row, unless `held_out`."""
        test = self.workspace.test
        if test and held_out:
            return len(self.dataset) + test.index_of(row)
        if test and self.dataset.find(row) is None and (index := test.find(row)) is not None:
            return len(self.dataset) + index
        return self.dataset.index_of(row)

    def find_place(self, text: str) -> int | None:
        """The row with this name in the list, such as 12 or t12, if there is one."""
        if match := re.fullmatch(r"(t?)(\d{1,18})", text.casefold()):
            with suppress(PerceptronError):
                return self.place_of(int(match[2]), held_out=bool(match[1]))
        return None

    def again(self, **changes: Any) -> Request:
        """The same file from update 0, with some changes."""
        request, points = self.workspace.request, self.session.breakpoints
        request = replace(request, breakpoints=points, position=Position(), notices=())
        return replace(request, **changes)

    def to_save(self) -> Request | None:
        """None on the way back to a saved position, since that is still the one to keep."""
        snapshot, running = self.runner.latest
        if self.followed:  # Resuming must never run a program.
            return None
        if self._before_returning and (running or snapshot is self._before_returning):
            return None
        self._before_returning = None
        return self.again(position=snapshot.position)


def _with_first_listed(frame: Frame) -> Frame:
    """Select the list's first row. Among mistakes, the test rows say most, so start on those."""
    shown, snapshot = frame.shown, frame.snapshot
    all_mistakes = shown.wrong_only and shown.sort == SORTS[0] and not (shown.search or shown.cell)
    start = snapshot.kept.wrong_count if all_mistakes and snapshot.test_error else 0
    for place in frame.ranking.window(start, start + 1):
        rows, index = snapshot.at(place)
        return replace(frame, shown=shown.changed(selected=index, held_out=rows.held_out))
    return frame
