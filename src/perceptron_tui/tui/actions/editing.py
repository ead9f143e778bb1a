"""Keys that edit a row."""

from collections.abc import Callable, Iterable
from functools import partial

from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.edits import Edit, Value, names_in_class, new_cells
from perceptron_tui.explain.rows import lists_its_cells
from perceptron_tui.options import exact_number
from perceptron_tui.text import clipped, plain_number
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Action, Menu, Prompt


def edit(control: Controller, change: Edit, remark: str = "") -> None:
    edits = (*control.debugger.workspace.request.edits, control.debugger.workspace.stamped(change))
    control.vary(f"What if: {change.words}. {remark}c runs it, z undoes it.", edits=edits)


def choose_label(
    control: Controller, title: str, codes: Iterable[int], then: Callable[[str], None]
) -> None:
    """Ask which of the file's labels is meant, if these classes hold more than one."""
    names = [name for code in codes for name in names_in_class(control.debugger.dataset, code)]
    if len(names) == 1:
        then(names[0])
    else:
        control.ask(Menu(title, [(name, partial(then, name)) for name in names]))


def relabel(control: Controller, row: int, name: str) -> None:
    edit(control, Edit("relabel", (row,), new_cells(control.debugger.dataset, {}, name)))


def flip(control: Controller) -> None:
    data, index = control.debugger.row_to_edit()
    row, own = int(data.rows[index]), int(data.codes[index])
    others = (code for code in range(len(data.classes)) if code != own)
    title = f"Relabel row {row}, now {clipped(data.classes[own])}"
    choose_label(control, title, others, partial(relabel, control, row))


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

    def set_to(place: int, value: Value) -> Action:
        return partial(edit, control, Edit("set", (row,), new_cells(data, {place: value})))

    def ask(place: int, now: str) -> None:
        field = data.fields[place]
        if field.kind == "category":
            values = [(value, set_to(place, value)) for value in field.values]
            control.ask(Menu(f"{clipped(field.name)} of row {row}, now {clipped(now)}", values))
        elif field.kind == "words":
            question = f"New {field.name}. Only words that the file has count:"
            control.ask(Prompt(title, question, partial(set_to, place), now))
        else:

            def set_number(text: str) -> Action:
                return set_to(place, float(exact_number(field.name, text)))

            control.ask(Prompt(title, f"New value of {field.name}:", set_number, now))

    def find(name: str) -> Action:
        if name not in data.columns.names:
            raise PerceptronError(f"No feature is called '{clipped(name)}'.")
        return partial(ask, data.columns.names.index(name), "")

    if lists_its_cells(data):
        places, values = data.columns.cells(index)
        cells = dict(
            zip(places.tolist(), map(str, map(plain_number, values.tolist())), strict=True)
        )
    else:
        cells = {place: data.cell(index, place) for place in range(len(data.fields))}
    choices: list[tuple[str, Action]] = [
        (f"{data.fields[place].name} = {now}", partial(ask, place, now))
        for place, now in cells.items()
    ]
    if lists_its_cells(data):
        other = Prompt(title, "The feature's name:", find)
        choices.append(("Another feature", partial(control.ask, other)))
    control.ask(Menu(title, choices))


def undo(control: Controller) -> None:
    edits = control.debugger.workspace.request.edits
    if not edits:
        raise PerceptronError("There is no edit to undo.")
    control.vary(f"Undone: {edits[-1].words}.", edits=edits[:-1])
