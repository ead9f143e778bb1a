"""Keys become requests to the controller. It changes the debugger, and has the screen painted."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.errors import PerceptronError, Progress
from perceptron_tui.experiment.edits import Edit
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.saved import Autosave
from perceptron_tui.explain.comparison import Comparison
from perceptron_tui.explain.curve import Curve
from perceptron_tui.explain.details import RelatedRows, ScoreHistory, related_rows, score_history
from perceptron_tui.plot.views import Other
from perceptron_tui.session.debugger import Debugger
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.remarks import Note, remarks
from perceptron_tui.session.runner import BUSY_AFTER, Move
from perceptron_tui.session.session import Session
from perceptron_tui.tui.background import Comparer, Diagnoser, Follower
from perceptron_tui.tui.dialogs.basic import Dialog
from perceptron_tui.tui.dialogs.picker import Picker
from perceptron_tui.tui.jobs import for_the_user
from perceptron_tui.tui.opening import open_request
from perceptron_tui.tui.waiting import Waiter
from perceptron_tui.tui.widgets.panes import is_roomy

Value = TypeVar("Value")

_LONGEST_WAIT = 1.0
_STORY_POINTS = 28
_LARGE = 3_000_000
"""So many cells and updates take some 40 MB."""


class Controller:
    debugger: Debugger
    paint: Callable[[Frame, list[Note]], None]

    def __init__(self, waiter: Waiter, autosave: Autosave, debugger: Debugger) -> None:
        self.app, self._waiter, self.autosave = waiter.app, waiter, autosave
        self.exported_edits: tuple[Edit, ...] = ()
        self.returned_edits: tuple[Edit, ...] | None = None
        """Those made to a caller's arrays, once these have been opened."""
        self.last_trace = ""
        self._awaited, waiter.announce = "", self._announce
        self._notes: list[Note] = []
        self._curve: Follower[Curve] = Follower(self.app, self.refresh, self.complain)
        self._story: Follower[ScoreHistory] = Follower(self.app, self.refresh, self.complain)
        self._evidence: Follower[RelatedRows] = Follower(self.app, self.refresh, self.complain)
        self.diagnoser: Diagnoser | None = None
        self._comparer: Comparer | None = None
        self._painted: object = None
        self._begin(debugger, None, None)

    def refresh(self) -> None:
        """Save and paint the state as it now is."""
        debugger = self.debugger
        self._painted, frame = self._motion, self._completed(debugger)
        if request := debugger.to_save():
            self.autosave.note(request)
        compared = map(Note, self._comparer.lines if self._comparer else ())
        news = [Note(self._awaited)] if self._awaited else [*self._notes, *compared]
        self.paint(frame, [*news, *remarks(frame.snapshot, frame.running)])

    def _announce(self, awaited: str) -> None:
        if awaited != self._awaited:
            self._awaited = awaited
            self.refresh()

    def _completed(self, debugger: Debugger) -> Frame:
        """The frame with what slow work has found. Work starts here for the panes in view."""
        frame, session = debugger.frame, debugger.session
        snapshot, visible = frame.snapshot, frame.shown.visible(is_roomy(*self.app.size))
        furthest, update = snapshot.furthest, snapshot.position.update
        if snapshot.curve:
            self._curve.cancel()
            self._curve.value = snapshot.curve
        elif "Curve" in visible:
            self._curve.follow(furthest, partial(session.curve.up_to, *furthest), frame.running)
        if frame.selected_held_out:
            self._story.cancel()
            self._story.value = None
        elif "Story" in visible and frame.chosen is not None:
            work = partial(score_history, session.history, frame.chosen, update, _STORY_POINTS)
            self._story.follow((frame.chosen, update), work, frame.running)
        if "Story" in visible and (subject := frame.subject):
            gathering = partial(related_rows, session.history, subject, snapshot.position)
            self._evidence.follow((subject, snapshot.position), gathering, frame.running)
        diagnosing = self.diagnoser and "Diagnosis" in visible
        diagnosis = self.diagnoser.paragraphs(update) if self.diagnoser and diagnosing else ()
        return replace(
            frame,
            curve=self._curve.value,
            story=self.story,
            evidence=self._evidence.value,
            diagnosis=diagnosis,
        )

    @property
    def story(self) -> ScoreHistory | None:
        return self._story.value

    def _moved(self) -> None:
        if self.app.is_running and self._motion != self._painted:
            self.refresh()

    @property
    def _motion(self) -> object:
        return self.debugger.runner.looks_busy, self.debugger.snapshot

    def show(self, **changes: Any) -> None:
        """Change what is selected or shown."""
        self.debugger.shown = self.debugger.shown.changed(**changes)
        self.refresh()

    def select(self, place: int, **changes: Any) -> None:
        judged, index = self.debugger.snapshot.at(place)
        self.show(selected=index, held_out=judged.held_out, **changes)

    def note(self, text: str) -> None:
        """ViewState until the next move."""
        self.dismiss_notes(Note(text))
        self.refresh()

    def complain(self, error: PerceptronError) -> None:
        self.dismiss_notes(Note(str(error), "error"))
        self.refresh()

    def dismiss_notes(self, *instead: Note) -> None:
        if self._comparer:
            self._comparer.cancel()
        self._notes, self._comparer = list(instead), None

    def ask(self, dialog: Dialog) -> None:
        self.app.push_screen(dialog)

    def move(self, move: Move, endless: bool = False) -> None:
        self.debugger.runner.move(move, endless)
        self.dismiss_notes()
        # Not one of Textual's timers, which would wait behind a key that waits for this move.
        asyncio.get_running_loop().call_later(BUSY_AFTER + 0.001, self._moved)

    def pause(self) -> None:
        self.debugger.runner.pause()
        self._moved()

    def go_to(self, update: int) -> None:
        self.move(lambda session: session.go_to(update))

    async def catch_up(self) -> None:
        """A key typed straight after a move is meant for where that move ends."""
        give_up = time.monotonic() + _LONGEST_WAIT
        while self.debugger.runner.ends_soon and time.monotonic() < give_up:
            await asyncio.sleep(0.002)
        self._moved()

    def wait_for(
        self, title: str, work: Callable[[Progress], Value], done: Callable[[Value], object]
    ) -> None:
        self._waiter.wait_for(title, work, done, self.complain)

    def pick_file(self) -> None:
        self.ask(Picker(self.debugger.workspace.settings.for_another_file(), self.open))

    def vary(self, message: str = "", **changes: Any) -> None:
        """Open the same file with these changes to the request, and compare the two runs."""
        notices = (message,) if message else ()
        self.open(self.debugger.again(notices=notices, **changes), compare=True)

    def open(
        self, request: Request, compare: bool = False, run: bool = False, **shown: Any
    ) -> None:
        """With `compare` it is a variation of the run shown. If it fails, that run stays.

        With `run` it goes to its end, which says more than a comparison would.
        """

        def replace_the_run(debugger: Debugger) -> None:
            before, curve = self.debugger if compare else None, self._curve.value
            self.close()
            self._begin(debugger, before, curve, run, **shown)
            self.refresh()

        large = self.debugger.dataset.features.size + self.debugger.session.history.updates > _LARGE
        open_request(self._waiter, request, replace_the_run, self.complain, make_room=large)

    def _begin(
        self,
        debugger: Debugger,
        before: Debugger | None,
        curve: Curve | None,
        run: bool = False,
        **shown: Any,
    ) -> None:
        self.debugger, workspace, later = debugger, debugger.workspace, self.app.call_later
        debugger.runner.start(partial(later, self._moved), partial(later, self._failed, debugger))
        debugger.begin(before, curve, **shown)
        if isinstance(workspace.request.data, Dataset):
            self.returned_edits = self.exported_edits = workspace.request.edits
        news = workspace.request.notices
        if run or (debugger.shown.pen and len(debugger.dataset)):
            debugger.runner.move(Session.run, endless=True)
        if debugger.shown.pen:
            self._notes = []
        elif run or debugger.shown.pane == "Audit":
            self._notes = [Note(text, "aside") for text in news]
        elif before and len(before.dataset) and len(debugger.dataset):
            runs, done = (before.workspace, workspace), partial(self._compared, before.dataset)
            self._comparer = Comparer(self.app, runs, self.refresh, done, self.complain)
            self._notes = list(map(Note, [*news, *workspace.notices]))
        else:
            others = workspace.all_notices[len(news) :]
            self._notes = [Note(" ".join([*news, workspace.summary, *others]), "reading")]

    def _failed(self, debugger: Debugger, error: Exception) -> None:
        """A move that broke off may have left the run half changed, so it is opened again."""
        notice = f"{for_the_user(error)} The run is back at update 0."
        if debugger is self.debugger:
            debugger.runner.pause()
            self.open(debugger.again(notices=(notice,)))

    def _compared(self, dataset: Dataset, comparison: Comparison) -> None:
        """A run that was changed at its start leaves the line that it would have ended on."""
        ghost = self.debugger.shown.ghost
        if ghost and ghost.line is None:
            ghost = ghost._replace(line=Other(dataset, comparison.line_before))
        self.show(ghost=ghost)

    def close_aside(self) -> None:
        shown = self.debugger.shown
        if self.diagnoser and self.diagnoser.value is None:
            self.diagnoser.cancel()
            self.diagnoser = None
        if shown.pane == shown.aside:
            self.show(aside=None, pane=shown.tab, filled=False)
        else:
            self.show(aside=None)

    def close(self) -> None:
        """Stop all that works on the open run."""
        self.dismiss_notes()
        for work in (self._curve, self._story, self._evidence, self.diagnoser):
            if work:
                work.cancel()
        self._curve.value = self._story.value = self._evidence.value = self.diagnoser = None
        self.debugger.runner.close()
