"""The main screen. It owns the run, and hands each snapshot to the widgets."""

from __future__ import annotations

import asyncio
import time
from functools import partial
from typing import TYPE_CHECKING

from rich.style import Style
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Button, Static

from perceptron_tui.analysis.plot.views import Views
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.debugger.project import Project
from perceptron_tui.debugger.remarks import remarks
from perceptron_tui.debugger.runner import SPEEDS, Frame, Move, Runner
from perceptron_tui.debugger.session import Session
from perceptron_tui.debugger.snapshot import Snapshot
from perceptron_tui.debugger.workspace import Workspace
from perceptron_tui.tui.background import Comparer, CurveFollower
from perceptron_tui.tui.commands import BUTTONS, COMMANDS, GROUPS, KEY_LINE, MOVES
from perceptron_tui.tui.jobs import reraise
from perceptron_tui.tui.theme import BOLD, PLAIN, WRONG
from perceptron_tui.tui.widgets.key_line import KeyLine
from perceptron_tui.tui.widgets.notes import Notes
from perceptron_tui.tui.widgets.panes import Panes
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.samples import Flags, SampleList, SampleSelected
from perceptron_tui.tui.widgets.series import Curve
from perceptron_tui.tui.widgets.status import StatusLine
from perceptron_tui.tui.widgets.updates import UpdateTable
from perceptron_tui.tui.widgets.why import WhyPanel

if TYPE_CHECKING:
    from perceptron_tui.tui.app import PerceptronApp

SMALLEST = 60, 18
_LONGEST_WAIT = 1.0


class DebuggerScreen(Screen[None]):
    BINDINGS = [
        *(
            Binding(command.keys, f"do({name!r})", name, tooltip=command.help, priority=True)
            for name, command in COMMANDS.items()
        ),
        Binding("tab", "cycle(1)", show=False),
        Binding("shift+tab", "cycle(-1)", show=False),
        Binding("escape", "escape", show=False),
    ]
    AUTO_FOCUS = "UpdateTable"
    if TYPE_CHECKING:
        app: PerceptronApp

    project: Project
    runner: Runner
    views: Views
    panes: Panes
    updates: UpdateTable
    curve: Curve

    def __init__(self) -> None:
        super().__init__()
        self.has_data = False
        self.selected: int | None = None
        self.flags: Flags = {}
        self._message: list[tuple[str, Style]] = []
        self._comparer: Comparer | None = None
        self._painted: Frame | None = None
        self.status, self.why, self.notes = StatusLine(), WhyPanel(), Notes()
        self.plot, self.curve = Plot(), Curve()
        self.updates, self.samples = UpdateTable(), SampleList()
        tabs = {"Updates": self.updates, "Samples": self.samples, "Curve": self.curve}
        self.panes = Panes(self.plot, tabs)
        self._buttons = {name: Button(name, id=name.lower(), compact=True) for name in BUTTONS}
        for button in self._buttons.values():
            # With its press effect on, a button drops every other quick click.
            button.can_focus, button.active_effect_duration = False, 0

    def compose(self) -> ComposeResult:
        self.panes.fit(*self.app.size)
        keys = KeyLine([(COMMANDS[name].key, name) for name in KEY_LINE])
        buttons = Horizontal(*self._buttons.values(), id="buttons")
        yield Vertical(
            self.status, self.panes, self.why, self.notes, buttons, keys, id="everything"
        )
        yield Static(f"Too small.\nIt needs {SMALLEST[0]}x{SMALLEST[1]}.\nq quits.", id="too-small")

    def on_resize(self, event: events.Resize) -> None:
        self.panes.fit(*event.size)
        self.call_after_refresh(self.paint)

    @property
    def workspace(self) -> Workspace:
        return self.project.workspace

    @property
    def snapshot(self) -> Snapshot:
        return self.runner.latest.snapshot

    def prepare(self, project: Project) -> Runner:
        """The slow part of starting a run, for a worker thread."""
        workspace = project.workspace
        session = Session(workspace.problem, workspace.settings.limits)
        session.breakpoints = project.request.breakpoints
        crash = partial(self.call_later, reraise)
        return Runner(session, workspace.test, lambda: self.call_later(self._frame_ready), crash)

    def begin(self, project: Project, runner: Runner, compare: bool) -> None:
        """Show a new run. With `compare` it is a variation of the one shown until now."""
        data, views, row = project.workspace.dataset, Views(project.workspace.dataset), None
        before = self.workspace if compare else None
        if before:
            runner.speed = self.runner.speed
            row = None if self.selected is None else int(before.dataset.rows[self.selected])
            if before.dataset.features.names == data.features.names:
                views.choices = self.views.choices
        self.on_unmount()
        self.project, self.runner, self.views, self.has_data = project, runner, views, True
        self.selected, self.flags = data.find(row) if row else None, {}
        self._follower = CurveFollower(
            self, runner.session.history, self.workspace, self._paint_curve
        )
        if before:
            self._comparer = Comparer(self, before, self.workspace, self._paint_notes)
        self._message = [(notice, PLAIN) for notice in project.opening_notes(again=compare)]
        update, visit = project.request.position
        self._returning, self._first_snapshot = bool(update or visit), self.snapshot
        if self._returning:
            runner.move(
                lambda session: session.go_to_visit(visit) if visit else session.go_to(update)
            )
        self.paint()

    def on_unmount(self) -> None:
        if self.has_data:
            self.runner.close()
            self._follower.cancel()
            self._dismiss_notes()

    def _frame_ready(self) -> None:
        if self.runner.latest is not self._painted:
            self.paint()

    def paint(self) -> None:
        if not self.has_data:
            return
        self._painted = snapshot, running = self.runner.latest
        breakpoints = self.runner.session.breakpoints
        self.status.show(
            self.workspace, snapshot, "running" if running else snapshot.state, len(breakpoints)
        )
        self.plot.show(snapshot, self.views, self.views.choices[0], self.selected, self.flags)
        self.updates.show(snapshot)
        self.samples.show(snapshot, self.selected, self.flags)
        self.why.show(snapshot)
        self._paint_curve()
        self._paint_notes()
        label = "Pause" if running else "Run"
        if str(self._buttons["Run"].label) != label:
            self._buttons["Run"].label = label
        # On the way back to a saved position, that position is still the one to keep.
        self._returning = self._returning and (running or snapshot is self._first_snapshot)
        if not self._returning:
            self.project.keep(self.app.keeper, breakpoints, snapshot.position)

    def _paint_curve(self) -> None:
        snapshot, running = self.runner.latest
        if self.curve.display:
            self._follower.follow(snapshot, self.size.width // 2 - 8, running)
        self.curve.show(self._follower.points, snapshot.position.visit / len(snapshot.dataset))

    def _paint_notes(self) -> None:
        notes = list(self._message)
        if self.has_data:
            snapshot, running = self.runner.latest
            notes += [(line, PLAIN) for line in (self._comparer.lines if self._comparer else ())]
            notes += [(text, BOLD if loud else PLAIN) for text, loud in remarks(snapshot, running)]
        self.notes.show(notes)

    def say(self, message: str, style: Style = PLAIN) -> None:
        """Shown until the next move."""
        self._dismiss_notes()
        self._message = [(message, style)]
        self._paint_notes()
        self.paint()

    def complain(self, error: PerceptronError) -> None:
        self.say(str(error), WRONG)

    def _dismiss_notes(self) -> None:
        if self._comparer:
            self._comparer.cancel()
        self._message, self._comparer = [], None

    def ask(self, dialog: Screen[None]) -> None:
        self.app.push_screen(dialog)

    def move(self, move: Move, endless: bool = False) -> None:
        self._dismiss_notes()
        self.runner.move(move, endless)

    def go_to(self, update: int) -> None:
        self.move(lambda session: session.go_to(update))

    def reset(self) -> None:
        self.runner.pause()
        self.move(self.runner.to_the_start)

    def run_or_pause(self) -> None:
        if self.runner.running:
            self.runner.pause()
        else:
            self.move(self.runner.at_watching_speed, endless=True)

    def change_speed(self, steps: int) -> None:
        place = SPEEDS.index(self.runner.speed) + steps
        self.runner.speed = SPEEDS[max(0, min(len(SPEEDS) - 1, place))]
        self.say(f"Watching speed: {self.runner.speed:,} a second.")

    def select(self, index: int | None) -> None:
        self.selected = index
        self.paint()

    @property
    def chosen(self) -> int | None:
        """The row that a key acts on: the selected one, or else the one just visited."""
        return self.snapshot.current if self.selected is None else self.selected

    def chosen_index(self) -> int:
        if (index := self.chosen) is None:
            raise PerceptronError("Select a row first: m or a lists them, and j jumps to one.")
        return index

    async def _catch_up(self) -> None:
        """A key typed straight after a move is meant for where that move ends."""
        give_up = time.monotonic() + _LONGEST_WAIT
        while self.has_data and self.runner.ends_soon and time.monotonic() < give_up:
            await asyncio.sleep(0.002)
        if self.has_data:
            self._frame_ready()

    async def action_do(self, name: str) -> None:
        command = COMMANDS[name]
        if command not in GROUPS[MOVES]:
            await self._catch_up()
        try:
            if command.needs_data and not self.has_data:
                raise PerceptronError("No file is open. Press o to choose one.")
            command.run(self)
        except PerceptronError as error:
            self.complain(error)

    def action_cycle(self, direction: int) -> None:
        self.panes.cycle(direction)

    def action_tab(self, name: str) -> None:
        self.panes.action_tab(name)

    def action_escape(self) -> None:
        if self.has_data:
            self.runner.pause()
            self._dismiss_notes()
            self.select(None)

    def on_descendant_focus(self) -> None:
        if self.has_data:
            self._paint_curve()

    async def on_button_pressed(self, message: Button.Pressed) -> None:
        await self.action_do(str(message.button.id).title())

    def on_update_table_update_chosen(self, message: UpdateTable.UpdateChosen) -> None:
        self.go_to(message.update)

    def on_sample_selected(self, message: SampleSelected) -> None:
        self.select(message.index)
