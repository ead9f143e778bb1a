"""Keys become requests to the controller. It changes the debugger, and has the screen painted."""

import asyncio
import os
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from textual.app import App

from perceptron_tui.analysis.comparison import Comparison
from perceptron_tui.analysis.curve import Curve
from perceptron_tui.analysis.evidence import Evidence, gather
from perceptron_tui.analysis.plot.views import Other
from perceptron_tui.analysis.story import Story, row_story
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import PerceptronError, Progress, Question
from perceptron_tui.debugger.debugger import Debugger, Frame
from perceptron_tui.debugger.edits import Edit
from perceptron_tui.debugger.remarks import Note, remarks
from perceptron_tui.debugger.request import Request
from perceptron_tui.debugger.runner import Move
from perceptron_tui.debugger.saved import Autosave
from perceptron_tui.debugger.settings import Settings
from perceptron_tui.debugger.workspace import open_workspace
from perceptron_tui.tui.background import Comparer, Diagnoser, Follower
from perceptron_tui.tui.dialogs.basic import Action, Dialog, Menu
from perceptron_tui.tui.dialogs.picker import Picker
from perceptron_tui.tui.dialogs.working import Working
from perceptron_tui.tui.jobs import Job, reraise
from perceptron_tui.tui.terminal.typeahead import Typeahead
from perceptron_tui.tui.widgets.panes import is_roomy

Value = TypeVar("Value")
Paint = Callable[[Frame | None, list[Note]], None]

NO_FILE = "No file is open. Press o to choose one."
_PROGRESS_AFTER = 0.5
_LONGEST_WAIT = 1.0
_STORY_POINTS = 28


class Controller:
    paint: Paint

    def __init__(self, app: App[None], typeahead: Typeahead, settings: Settings) -> None:
        self.app, self._typeahead, self._first_settings = app, typeahead, settings
        self.autosave = Autosave()
        self.exported_edits: tuple[Edit, ...] = ()
        self.last_trace = ""
        self.opened: Debugger | None = None
        self._notes: list[Note] = []
        self._curve: Follower[Curve] = Follower(app, self.refresh)
        self._story: Follower[Story] = Follower(app, self.refresh)
        self._evidence: Follower[Evidence] = Follower(app, self.refresh)
        self.diagnoser: Diagnoser | None = None
        self._comparer: Comparer | None = None
        self._painted: object = None

    @property
    def debugger(self) -> Debugger:
        if self.opened is None:
            raise PerceptronError(NO_FILE)
        return self.opened

    def refresh(self) -> None:
        """Save and paint the state as it now is."""
        if self.opened is None:
            self.paint(None, self._notes)
            return
        self._painted, frame = self.opened.runner.latest, self._completed(self.opened)
        if request := self.opened.to_save():
            self.autosave.note(request)
        compared = map(Note, self._comparer.lines if self._comparer else ())
        self.paint(frame, [*self._notes, *compared, *remarks(frame.snapshot, frame.running)])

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
            work = partial(row_story, session.history, frame.chosen, update, _STORY_POINTS)
            self._story.follow((frame.chosen, update), work, frame.running)
        if "Story" in visible and (subject := frame.subject):
            gathering = partial(gather, session.history, subject, snapshot.position)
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
    def story(self) -> Story | None:
        return self._story.value

    def _moved(self) -> None:
        if self.opened and self.opened.runner.latest is not self._painted:
            self.refresh()

    def show(self, **changes: Any) -> None:
        """Change what is selected or shown."""
        self.debugger.shown = self.debugger.shown.changed(**changes)
        self.refresh()

    def select(self, place: int, **changes: Any) -> None:
        judged, index = self.debugger.snapshot.at(place)
        self.show(selected=index, held_out=judged.held_out, **changes)

    def note(self, text: str) -> None:
        """Shown until the next move."""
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

    def go_to(self, update: int) -> None:
        self.move(lambda session: session.go_to(update))

    async def catch_up(self) -> None:
        """A key typed straight after a move is meant for where that move ends."""
        give_up = time.monotonic() + _LONGEST_WAIT
        while self.opened and self.opened.runner.ends_soon and time.monotonic() < give_up:
            await asyncio.sleep(0.002)
        self._moved()

    def wait_for(
        self,
        title: str,
        work: Callable[[Progress], Value],
        done: Callable[[Value], object],
        failed: Callable[[PerceptronError], object] | None = None,
        cancelled: Action = lambda: None,
    ) -> None:
        """Keys are held back until the work is done or shows its progress."""
        app, keys = self.app, self._typeahead.flowing

        def finish(receiver: Callable[[Any], object], value: object) -> None:
            timer.stop()
            while dialog in app.screen_stack:
                app.pop_screen()
            receiver(value)
            keys.set()

        def show_progress() -> None:
            if job.active:
                app.push_screen(dialog)
                keys.set()

        keys.clear()
        job = Job(app, work, partial(finish, done), partial(finish, failed or self.complain))
        dialog = Working(title, job, cancelled)
        timer = app.set_timer(_PROGRESS_AFTER, show_progress)

    def pick_file(self, error: str = "") -> None:
        settings = self._first_settings
        if self.opened or error:
            settings = (
                self.opened.workspace.settings if self.opened else settings
            ).for_another_file()
        if not self.opened:
            self.note(NO_FILE)
        self.ask(Picker(settings, self.open, error))

    def open(self, request: Request, compare: bool = False, **shown: Any) -> None:
        """With `compare` it is a variation of the run shown. If it fails, that run stays."""
        app = self.app

        def load(progress: Progress) -> Debugger:
            workspace = open_workspace(request, progress)
            import perceptron_tui.tui.charts  # noqa: F401 (slow, so not left to the UI thread)

            moved, crash = partial(app.call_later, self._moved), partial(app.call_later, reraise)
            return Debugger(workspace, moved, crash)

        def failed(error: PerceptronError) -> None:
            if isinstance(error, Question):
                choices = [
                    (choice.text, partial(self.open, request.answered(choice.options), compare))
                    for choice in error.choices
                ]
                self.ask(Menu("Choose", choices, [error.question], error.preview, given_up))
            elif isinstance(app.screen, Dialog):
                app.screen.show_error(str(error))
            elif self.opened:
                self.complain(error)
            else:
                self.pick_file(str(error))

        def given_up() -> None:
            if not self.opened and len(app.screen_stack) == 1:
                self.pick_file()

        title = f"Reading {os.path.basename(request.data.name)}"
        self.wait_for(title, load, partial(self._begin, compare, shown), failed, given_up)

    def _begin(self, compare: bool, shown: dict[str, Any], debugger: Debugger) -> None:
        while len(self.app.screen_stack) > 1:
            self.app.pop_screen()
        before, workspace, curve = (
            self.opened if compare else None,
            debugger.workspace,
            self._curve.value,
        )
        self.close()
        self.opened = debugger
        debugger.begin(before, curve, **shown)
        news = workspace.request.notices
        if debugger.shown.pen:
            self._notes = []
        elif before and len(before.dataset) and len(debugger.dataset):
            runs, done = (before.workspace, workspace), partial(self._compared, before.dataset)
            self._comparer = Comparer(self.app, runs, self.refresh, done)
            self._notes = list(map(Note, [*news, *workspace.notices]))
        else:
            others = workspace.all_notices[len(news) :]
            self._notes = [Note(" ".join([*news, workspace.summary, *others]), "reading")]
        self.refresh()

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
        self.show(aside=None, pane=shown.tab if shown.pane == shown.aside else shown.pane)

    def close(self) -> None:
        """Stop all that works on the open run."""
        self.dismiss_notes()
        for work in (self._curve, self._story, self._evidence, self.diagnoser):
            if work:
                work.cancel()
        self._curve.value = self._story.value = self._evidence.value = self.diagnoser = None
        if self.opened:
            self.opened.runner.close()
