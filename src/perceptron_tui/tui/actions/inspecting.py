"""Keys that look at the run and the data without changing either."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from perceptron_tui.data.inspection import inspection_report
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.edits import Edit
from perceptron_tui.plot.views import View
from perceptron_tui.session.shown import CONFLICT, SUSPECT
from perceptron_tui.text import counted, listed
from perceptron_tui.tui.actions.editing import edit
from perceptron_tui.tui.background import Diagnoser
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Action, Prompt, Report, whole_number

if TYPE_CHECKING:
    from perceptron_tui.diagnosis.findings import Diagnosis


def story(control: Controller) -> None:
    control.select(control.debugger.chosen_place(), aside="Story", pane="Story")


def go_to_the_break(control: Controller) -> None:
    """To the update that last made the story's row wrong."""
    if control.story and control.story.last_broken:
        control.go_to(control.story.last_broken)


def diagnose(control: Controller) -> None:
    workspace = control.debugger.workspace

    def mark(found: "Diagnosis") -> None:
        marked = {CONFLICT: found.conflict_rows, SUSPECT: found.suspect_rows}
        rows = workspace.dataset.rows
        control.show(flags={flag: np.isin(rows, some) for flag, some in marked.items() if some})

    def give_up(error: PerceptronError) -> None:
        control.diagnoser = None
        if control.debugger.shown.aside == "Diagnosis":
            control.close_aside()
        control.complain(error)

    control.diagnoser = control.diagnoser or Diagnoser(
        control.app, workspace, control.refresh, mark, give_up
    )
    control.show(aside="Diagnosis", pane="Diagnosis")


def leave_out_suspects(control: Controller) -> None:
    if control.diagnoser and (found := control.diagnoser.value) and found.suspect_rows:
        edit(control, Edit("leave_out", tuple(found.suspect_rows)), "The rest are separable. ")


def reframe(control: Controller, zoom: float = 1, across: int = 0, up: int = 0) -> None:
    """Zoom by a factor, and pan by eighths of what is in view."""
    view, *others = control.debugger.shown.views
    pan = view.pan[0] + across / 8 / view.zoom, view.pan[1] + up / 8 / view.zoom
    view = replace(view, zoom=min(1e6, max(1e-4, view.zoom * zoom)), pan=pan)
    control.show(views=(view, *others))


def fit_the_plot(control: Controller) -> None:
    view, *others = control.debugger.shown.views
    box = control.debugger.views.box(view.pair) if control.debugger.shown.pen else None
    control.show(views=(View(view.kind, view.pair, box=box), *others))


def escape(control: Controller) -> None:
    """Each press takes one thing away."""
    debugger, shown = control.debugger, control.debugger.shown
    if shown.filled:
        control.show(filled=False)
    elif shown.aside:
        control.close_aside()
    elif shown.pen:
        control.show(pen=None)
    else:
        debugger.runner.pause()
        control.dismiss_notes()
        control.show(selected=None, ghost=None, cell=None, search=None)


def next_view(control: Controller) -> None:
    choices = control.debugger.shown.views
    if len(choices) == 1:
        raise PerceptronError("With one feature, the number line is the only view.")
    control.show(views=(*choices[1:], choices[0]), pen=None)


def pick_features(control: Controller) -> None:
    names = control.debugger.dataset.columns.names
    if len(names) < 2:
        raise PerceptronError("There is only one feature to plot.")

    def show(first: int, second: int) -> None:
        control.show(views=(View("plane", (first, second)), View("distance")), pen=None)

    def place_of(wanted: str) -> int:
        if wanted.isdecimal() and 1 <= whole_number(wanted) <= len(names):
            return whole_number(wanted) - 1
        if wanted in names:
            return names.index(wanted)
        return next(
            (at for at, name in enumerate(names) if name.casefold() == wanted.casefold()), -1
        )

    def accept(text: str) -> Action:
        parts = text.split(",") if "," in text else text.split()
        pair = [place_of(part.strip()) for part in parts]
        if len(pair) != 2 or -1 in pair or pair[0] == pair[1]:
            raise PerceptronError("Give two different features, as in 1,2.")
        return partial(show, *pair)

    menu = listed((f"{n} {name}" for n, name in enumerate(names, 1)), len(names), 12)
    control.ask(Prompt("Plot two features", f"Across, then up, by number or name: {menu}", accept))


def reading(control: Controller) -> None:
    workspace = control.debugger.workspace
    data = workspace.dataset
    counts = np.bincount(data.codes, minlength=len(data.classes))
    classes = [f"{name} ({count:,})" for name, count in zip(data.classes, counts, strict=True)]
    if data.is_multiclass:
        classes = [f"class     {text}" for text in classes]
    else:
        classes = [f"y = +1    {classes[1]}", f"y = -1    {classes[0]}"]
    lines = [
        f"in use    {counted(len(data), 'row')}, {counted(data.features.count, 'feature')}",
        *classes,
        *(f"edit      {change.words}" for change in workspace.request.edits),
        *(f"note      {notice}" for notice in workspace.all_notices),
        f"command   {workspace.settings.command_line(workspace.request.file_arguments)}",
    ]

    def report() -> list[str]:
        return (
            inspection_report(data.table, data.roles, data.options) if workspace.from_a_file else []
        )

    def show(more: list[str]) -> None:
        control.ask(
            Report(
                "How the data was read",
                [*lines, "", "The whole file:", *more[:300]] if more else lines,
            )
        )

    control.wait_for("Reading", lambda _: report(), show)
