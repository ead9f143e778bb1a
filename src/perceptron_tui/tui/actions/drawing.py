"""Adding and moving points on a plot of two features."""

from dataclasses import replace

from perceptron_tui.analysis.naming import has_text
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.debugger.edits import Edit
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
    debugger = control.debugger
    edit = Edit("add", (debugger.workspace.next_row,), text=debugger.dataset.classes[code])
    _apply(control, edit, point)


def move(control: Controller, point: Point, index: int) -> None:
    _apply(control, Edit("move", (int(control.debugger.dataset.rows[index]),)), point)


def _apply(control: Controller, edit: Edit, point: Point) -> None:
    debugger, view = control.debugger, control.debugger.shown.views[0]
    names = debugger.dataset.columns.names
    edit = replace(edit, point={names[view.pair[0]]: point[0], names[view.pair[1] or 0]: point[1]})
    edits = *debugger.workspace.request.edits, debugger.workspace.stamped(edit)
    control.open(debugger.again(edits=edits), compare=True, pen=point, row=edit.rows[0])
