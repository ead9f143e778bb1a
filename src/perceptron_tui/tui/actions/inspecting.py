"""Keys that look at the run and the data without changing either."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from perceptron_tui.analysis.plot.views import View
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.text import counted, listed
from perceptron_tui.debugger.debugger import CONFLICT, SORTS, SUSPECT
from perceptron_tui.debugger.edits import Edit
from perceptron_tui.tui.actions.changing import edit
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Action, Prompt, Report, whole_number
from perceptron_tui.tui.dialogs.diagnosis import DiagnosisDialog
from perceptron_tui.tui.dialogs.story import StoryDialog


def ask_for_row(control: Controller) -> None:
    def jump(index: int) -> None:
        listed_now = control.debugger.frame.ranking.rank(index) is not None
        wrong_only = control.debugger.shown.wrong_only and listed_now
        control.show(pane="Samples", selected=index, wrong_only=wrong_only)

    data = control.debugger.dataset
    question = f"Which row, from {data.rows[0]} to {data.rows[-1]}?"
    control.ask(
        Prompt(
            "Jump to row", question, lambda text: partial(jump, data.index_of(whole_number(text)))
        )
    )


def list_samples(control: Controller, **order: Any) -> None:
    debugger = control.debugger
    debugger.shown = replace(debugger.shown, **order)
    first = next(iter(debugger.frame.ranking.window(0, 1)), debugger.shown.selected)
    control.show(pane="Samples", selected=first)


def next_sort(control: Controller) -> None:
    list_samples(control, sort=SORTS[(SORTS.index(control.debugger.shown.sort) + 1) % len(SORTS)])


def story(control: Controller) -> None:
    debugger = control.debugger
    index, history = debugger.chosen_index(), debugger.session.history
    control.ask(StoryDialog(debugger.snapshot, index, history, control.go_to))


def diagnose(control: Controller) -> None:
    data = control.debugger.dataset

    def mark(conflict: list[int], suspects: list[int]) -> None:
        marked = {CONFLICT: conflict, SUSPECT: suspects}
        control.show(
            flags={flag: np.isin(data.rows, rows) for flag, rows in marked.items() if rows}
        )

    def leave_out(rows: list[int]) -> None:
        edit(control, Edit("leave_out", tuple(rows)), "The rest are separable. ")

    control.ask(DiagnosisDialog(control.debugger.runner, mark, leave_out))


def next_view(control: Controller) -> None:
    choices = control.debugger.shown.views
    if len(choices) == 1:
        raise PerceptronError("With one feature, the number line is the only view.")
    control.show(views=(*choices[1:], choices[0]))


def pick_features(control: Controller) -> None:
    names = control.debugger.dataset.columns.names
    if len(names) < 2:
        raise PerceptronError("There is only one feature to plot.")

    def show(first: int, second: int) -> None:
        control.show(views=(View("plane", (first, second)), View("distance")))

    def accept(text: str) -> Action:
        known = {str(n): n - 1 for n in range(1, len(names) + 1)}
        known = {name.casefold(): place for place, name in enumerate(names)} | known
        parts = text.split(",") if "," in text else text.split()
        pair = [known.get(part.strip().casefold(), -1) for part in parts]
        if len(pair) != 2 or -1 in pair or pair[0] == pair[1]:
            raise PerceptronError("Give two different features, as in 1,2.")
        return partial(show, *pair)

    menu = listed((f"{n} {name}" for n, name in enumerate(names, 1)), len(names), 12)
    control.ask(Prompt("Plot two features", f"Across, then up, by number or name: {menu}", accept))


def reading(control: Controller) -> None:
    workspace = control.debugger.workspace
    data = workspace.dataset
    positives = int((data.labels > 0).sum())
    lines = [
        f"in use    {counted(len(data), 'row')}, {counted(data.features.count, 'feature')}",
        f"y = +1    {data.positive} ({positives:,})",
        f"y = -1    {data.negative} ({len(data) - positives:,})",
        *(f"edit      {change.words}" for change in workspace.request.edits),
        *(f"note      {notice}" for notice in workspace.all_notices),
        f"command   {workspace.settings.command_line(workspace.request.file_arguments)}",
    ]
    report = workspace.labelled.report if workspace.labelled else list

    def show(more: list[str]) -> None:
        control.ask(
            Report(
                "How the data was read",
                [*lines, "", "The whole file:", *more[:300]] if more else lines,
            )
        )

    control.wait_for("Reading", lambda _: report(), show)
