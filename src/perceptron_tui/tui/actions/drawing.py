"""Adding and moving points on a plot of two features."""

from functools import partial

from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.edits import Edit, new_cells
from perceptron_tui.explain.rows import has_text
from perceptron_tui.tui.actions.editing import choose_label
from perceptron_tui.tui.controller import Controller

Point = tuple[float, float]


def toggle(control: Controller) -> None:
    if control.debugger.shown.pen:
        control.show(pen=None)
    elif has_text(control.debugger.dataset):
        raise PerceptronError("Drawing needs two columns of numbers. Choose them with L.")
    else:
        control.debugger.pick_up_the_pen()
        control.refresh()


def move_pen(control: Controller, point: Point, index: int | None) -> None:
    """On a row, the pen takes that row's own place."""
    if index is not None:
        first, second = control.debugger.shown.views[0].pair
        row = control.debugger.dataset.columns.row(index)
        point = float(row[first]), float(row[second or 0])
    control.show(pen=point, selected=index)


def add_by_digit(control: Controller, digit: int) -> None:
    """1 is the legend's first class."""
    pen, count = control.debugger.shown.pen, len(control.debugger.dataset.classes)
    if pen and digit <= count:
        add(control, pen, 2 - digit if count == 2 else digit - 1)


def add(control: Controller, point: Point, code: int) -> None:
    place = partial(_place, control, control.debugger.workspace.next_row, point)
    choose_label(control, "The new row's label", [code], place)


def move(control: Controller, point: Point, index: int) -> None:
    _place(control, int(control.debugger.dataset.rows[index]), point)


def _place(control: Controller, row: int, point: Point, label: str | None = None) -> None:
    """With a label, the row is a new one."""
    debugger = control.debugger
    across, up = debugger.shown.views[0].pair
    cells = new_cells(debugger.dataset, {across: point[0], up or 0: point[1]}, label)
    edit = debugger.workspace.stamped(Edit("move" if label is None else "add", (row,), cells))
    edits = *debugger.workspace.request.edits, edit
    control.open(debugger.again(edits=edits), compare=True, pen=point, row=row)
