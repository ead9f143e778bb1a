"""Keys that look at the run and the data without changing either."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from perceptron_tui.analysis.plot.views import View
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.text import counted, listed
from perceptron_tui.debugger.edits import Edit
from perceptron_tui.debugger.snapshot import SORTS
from perceptron_tui.tui.actions.changing import edit
from perceptron_tui.tui.dialogs.basic import Action, Prompt, Report, whole_number
from perceptron_tui.tui.dialogs.diagnosis import DiagnosisDialog
from perceptron_tui.tui.dialogs.story import StoryDialog
from perceptron_tui.tui.waiting import wait_for
from perceptron_tui.tui.widgets.samples import CONFLICT, SUSPECT

if TYPE_CHECKING:
    from perceptron_tui.tui.screen import DebuggerScreen


def ask_for_update(screen: DebuggerScreen) -> None:
    question = "Which update? A number past the end goes to the end."
    screen.ask(
        Prompt("Go to update", question, lambda text: partial(screen.go_to, whole_number(text)))
    )


def ask_for_row(screen: DebuggerScreen) -> None:
    def jump(index: int) -> None:
        if screen.samples.ranking.rank(index) is None:
            screen.samples.set_order(False, screen.samples.sort)
        screen.panes.bring_up(screen.samples)
        screen.select(index)

    data = screen.workspace.dataset
    question = f"Which row, from {data.rows[0]} to {data.rows[-1]}?"
    screen.ask(
        Prompt(
            "Jump to row", question, lambda text: partial(jump, data.index_of(whole_number(text)))
        )
    )


def list_samples(screen: DebuggerScreen, wrong_only: bool, sort: str) -> None:
    samples = screen.samples
    samples.set_order(wrong_only, sort)
    screen.panes.bring_up(samples)
    if samples.count:
        screen.select(samples.ranking.window(0, 1)[0])


def list_wrong(screen: DebuggerScreen) -> None:
    list_samples(screen, True, screen.samples.sort)


def list_all(screen: DebuggerScreen) -> None:
    list_samples(screen, False, screen.samples.sort)


def next_sort(screen: DebuggerScreen) -> None:
    sort = SORTS[(SORTS.index(screen.samples.sort) + 1) % len(SORTS)]
    list_samples(screen, screen.samples.wrong_only, sort)


def story(screen: DebuggerScreen) -> None:
    screen.ask(StoryDialog(screen.snapshot, screen.chosen_index(), screen.go_to))


def diagnose(screen: DebuggerScreen) -> None:
    data = screen.workspace.dataset

    def mark(conflict: list[int], suspects: list[int]) -> None:
        marked = {CONFLICT: conflict, SUSPECT: suspects}
        screen.flags = {letter: np.isin(data.rows, rows) for letter, rows in marked.items() if rows}
        screen.paint()

    def leave_out(rows: list[int]) -> None:
        edit(screen, Edit("leave_out", tuple(rows)), "The rest are separable. ")

    screen.ask(DiagnosisDialog(screen.runner, mark, leave_out))


def next_view(screen: DebuggerScreen) -> None:
    choices = screen.views.choices
    if len(choices) == 1:
        raise PerceptronError("With one feature, the number line is the only view.")
    choices.append(choices.pop(0))
    screen.paint()


def pick_features(screen: DebuggerScreen) -> None:
    names = screen.workspace.dataset.columns.names
    if len(names) < 2:
        raise PerceptronError("There is only one feature to plot.")

    def show(first: int, second: int) -> None:
        screen.views.choices[:] = [View("plane", (first, second)), View("distance")]
        screen.paint()

    def accept(text: str) -> Action:
        known = {str(n): n - 1 for n in range(1, len(names) + 1)}
        known = {name.casefold(): place for place, name in enumerate(names)} | known
        parts = text.split(",") if "," in text else text.split()
        pair = [known.get(part.strip().casefold(), -1) for part in parts]
        if len(pair) != 2 or -1 in pair or pair[0] == pair[1]:
            raise PerceptronError("Give two different features, as in 1,2.")
        return partial(show, *pair)

    menu = listed((f"{n} {name}" for n, name in enumerate(names, 1)), len(names), 12)
    screen.ask(Prompt("Plot two features", f"Across, then up, by number or name: {menu}", accept))


def reading(screen: DebuggerScreen) -> None:
    workspace = screen.workspace
    data = workspace.dataset
    positives = int((data.labels > 0).sum())
    lines = [
        f"in use    {counted(len(data), 'row')}, {counted(data.features.count, 'feature')}",
        f"y = +1    {data.positive} ({positives:,})",
        f"y = -1    {data.negative} ({len(data) - positives:,})",
        *(f"edit      {change.words}" for change in workspace.edits),
        *(f"note      {notice}" for notice in screen.project.notices),
        f"command   {workspace.settings.command_line(workspace.origin.arguments)}",
    ]
    report = workspace.reading.report if workspace.reading else list

    def show(more: list[str]) -> None:
        screen.ask(
            Report(
                "How the data was read",
                [*lines, "", *["The whole file:"] * bool(more), *more[:300]],
            )
        )

    wait_for(screen.app, "Reading", lambda _: report(), show)
