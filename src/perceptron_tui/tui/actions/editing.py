"""Keys that edit a row."""

from collections.abc import Iterable

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.edits import Edit, Value, names_in_class, new_cells
from perceptron_tui.explain.rows import lists_its_cells
from perceptron_tui.options import exact_number
from perceptron_tui.text import clipped, plain_number
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Menu, Prompt

_ANOTHER_FEATURE = -1


async def edit(control: Controller, change: Edit) -> None:
    workspace = control.debugger.workspace
    edits = (*workspace.request.edits, workspace.stamped(change))
    await control.vary(f"Edit: {change.words}.", edits=edits)


async def undo(control: Controller) -> None:
    edits = control.debugger.workspace.request.edits
    if not edits:
        raise PerceptronError("There is no edit to undo.")
    await control.vary(f"Undone: {edits[-1].words}.", edits=edits[:-1])


async def choose_label(control: Controller, title: str, codes: Iterable[int]) -> str:
    """Ask which of the file's labels is meant, if these classes hold more than one."""
    names = [name for code in codes for name in names_in_class(control.debugger.dataset, code)]
    if len(names) == 1:
        return names[0]
    return await control.ask(Menu(title, [(name, name) for name in names]))


async def flip(control: Controller) -> None:
    data, index = control.debugger.row_to_edit()
    row, own = int(data.rows[index]), int(data.codes[index])
    others = (code for code in range(len(data.classes)) if code != own)
    name = await choose_label(
        control, f"Relabel row {row}, now {clipped(data.classes[own])}", others
    )
    await edit(control, Edit("relabel", (row,), new_cells(control.debugger.dataset, {}, name)))


async def leave_out(control: Controller) -> None:
    shown = control.debugger.shown
    if shown.pen and shown.selected is None:
        raise PerceptronError("Move the pen onto a point first.")
    data, index = control.debugger.row_to_edit()
    await edit(control, Edit("leave_out", (int(data.rows[index]),)))


async def change_value(control: Controller) -> None:
    data, index = control.debugger.row_to_edit()
    row = int(data.rows[index])
    title = f"Change row {row}"
    place, now = await _choose_cell(control, title, data, index)
    field = data.fields[place]
    value: Value
    if field.kind == "category":
        title = f"{clipped(field.name)} of row {row}, now {clipped(now)}"
        value = await control.ask(Menu(title, [(each, each) for each in field.values]))
    elif field.kind == "words":
        question = f"Type the new {field.name}. Only words that the file already has will count."
        value = await control.ask(Prompt(title, question, str, now))
    else:
        question = f"Type the new value of {field.name}."
        number = Prompt(title, question, lambda text: exact_number(field.name, text), now)
        value = float(await control.ask(number))
    await edit(control, Edit("set", (row,), new_cells(data, {place: value})))


async def _choose_cell(
    control: Controller, title: str, data: Dataset, index: int
) -> tuple[int, str]:
    """One of a row's cells: which field it is, and its value now."""

    def named(name: str) -> int:
        if name not in data.columns.names:
            raise PerceptronError(f"No feature is called '{clipped(name)}'.")
        return data.columns.names.index(name)

    if lists_its_cells(data):
        places, values = (each.tolist() for each in data.columns.cells(index))
        cells = {
            place: str(plain_number(value)) for place, value in zip(places, values, strict=True)
        }
    else:
        cells = {place: data.cell(index, place) for place in range(len(data.fields))}
    choices = [(f"{data.fields[place].name} = {now}", place) for place, now in cells.items()]
    if lists_its_cells(data):
        choices.append(("Another feature", _ANOTHER_FEATURE))
    place = await control.ask(Menu(title, choices))
    if place == _ANOTHER_FEATURE:
        place = await control.ask(Prompt(title, "Type the feature's name.", named))
    return place, cells.get(place, "")
