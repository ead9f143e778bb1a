"""Keys that edit a row."""

from functools import partial
from typing import TYPE_CHECKING

from perceptron_tui.analysis.naming import lists_its_cells
from perceptron_tui.data.encoding.fields import Field
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.text import clipped, plain_number
from perceptron_tui.debugger.edits import Edit
from perceptron_tui.debugger.file_row import cell_text
from perceptron_tui.engine.numbers import exact_number
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Action, Menu, Prompt

if TYPE_CHECKING:
    pass


def edit(control: Controller, change: Edit, remark: str = "") -> None:
    edits = (*control.debugger.workspace.request.edits, control.debugger.workspace.stamped(change))
    control.vary(f"What if: {change.words}. {remark}c runs it, z undoes it.", edits=edits)


def flip(control: Controller) -> None:
    data, index = control.debugger.row_to_edit()
    row = int(data.rows[index])
    if not data.many:
        edit(control, Edit("flip", (row,)))
        return
    own = data.classes[data.codes[index]]
    choices: list[tuple[str, Action]] = [
        (name, partial(edit, control, Edit("flip", (row,), text=name)))
        for name in data.classes
        if name != own
    ]
    control.ask(Menu(f"Relabel row {row}, now {clipped(own)}", choices))


def leave_out(control: Controller) -> None:
    shown = control.debugger.shown
    if shown.pen and shown.selected is None:
        raise PerceptronError("Move the pen onto a point first.")
    data, index = control.debugger.row_to_edit()
    edit(control, Edit("leave_out", (int(data.rows[index]),)))


def change_value(control: Controller) -> None:
    data, index = control.debugger.row_to_edit()
    row = int(data.rows[index])
    title = f"Change row {row}"

    def set_number(name: str, text: str) -> Action:
        value = float(exact_number(name, text))
        return partial(edit, control, Edit("change", (row,), name, value))

    def set_text(name: str, text: str) -> Action:
        return partial(edit, control, Edit("write", (row,), name, text=text))

    def ask_for_number(name: str, now: str) -> None:
        control.ask(Prompt(title, f"New value of {name}:", partial(set_number, name), now))

    def ask(field: Field, now: str) -> None:
        if field.kind == "category":
            values = [(value, set_text(field.name, value)) for value in field.values]
            control.ask(Menu(f"{clipped(field.name)} of row {row}, now {clipped(now)}", values))
        elif field.kind == "words":
            question = f"New {field.name}. Only words that the file has count:"
            control.ask(Prompt(title, question, partial(set_text, field.name), now))
        else:
            ask_for_number(field.name, now)

    def find(name: str) -> Action:
        if name not in data.columns.names:
            raise PerceptronError(f"No feature is called '{clipped(name)}'.")
        return partial(ask_for_number, name, "")

    choices: list[tuple[str, Action]] = []
    if lists_its_cells(data):
        for column, value in zip(*data.columns.cells(index), strict=True):
            name, now = data.columns.names[column], str(plain_number(float(value)))
            choices.append((f"{name} = {now}", partial(ask_for_number, name, now)))
        other = Prompt(title, "The feature's name:", find)
        choices.append(("Another feature", partial(control.ask, other)))
    else:
        for place, field in enumerate(data.fields):
            now = cell_text(control.debugger.workspace, index, place, data)
            choices.append((f"{field.name} = {now}", partial(ask, field, now)))
    control.ask(Menu(title, choices))


def undo(control: Controller) -> None:
    edits = control.debugger.workspace.request.edits
    if not edits:
        raise PerceptronError("There is no edit to undo.")
    control.vary(f"Undone: {edits[-1].words}.", edits=edits[:-1])
