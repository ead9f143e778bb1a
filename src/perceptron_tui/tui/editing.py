"""What the keys do that edit a row, draw a point, or change what the plot shows."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.edits import Edit, Value, names_in_class, new_cells
from perceptron_tui.explain.rows import has_text, lists_its_cells
from perceptron_tui.options import exact_number
from perceptron_tui.plot.views import View
from perceptron_tui.session.listing import indices_named
from perceptron_tui.text import clipped, listed, plain_number
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Menu, Prompt

Point = tuple[float, float]
_ANOTHER_FEATURE = -1


async def edit(control: Controller, change: Edit, **shown: Any) -> None:
    edits = *control.workspace.request.edits, control.workspace.stamped(change)
    request = control.again(edits=edits, notices=(f"Edit: {change.words}.",))
    await control.open(request, compare=True, **shown)


async def undo(control: Controller) -> None:
    if not (edits := control.workspace.request.edits):
        raise PerceptronError("There is no edit to undo.")
    request = control.again(edits=edits[:-1], notices=(f"Undone: {edits[-1].words}.",))
    await control.open(request, compare=True)


def _row_to_edit(control: Controller) -> tuple[Dataset, int, int]:
    """The chosen row's set, its index there, and its number."""
    rows, index = control.snapshot.at(control.chosen_index())
    if rows.is_test and not control.workspace.request.seeds_data:
        raise PerceptronError("Rows of a --test file cannot be edited. Those of --split can.")
    return rows.dataset, index, int(rows.dataset.rows[index])


async def _choose_label(control: Controller, title: str, codes: Iterable[int]) -> str:
    """Ask which of the file's labels is meant, if these classes hold more than one."""
    names = [name for code in codes for name in names_in_class(control.dataset, code)]
    if len(names) == 1:
        return names[0]
    return await control.ask(Menu(title, [(name, name) for name in names]))


async def relabelling(control: Controller, only: int | None = None) -> Edit:
    """The edit that gives the chosen row another class, or the class with this code."""
    data, index, row = _row_to_edit(control)
    own = data.codes[index]
    codes = [code for code in range(len(data.classes)) if code != own and only in (None, code)]
    if not codes:
        raise PerceptronError(f"Row {row} has that class already. Press = to choose another.")
    title = f"Relabel row {row}, now {clipped(data.classes[own])}"
    label = await _choose_label(control, title, codes)
    return Edit("relabel", (row,), new_cells(control.dataset, {}, label))


async def flip(control: Controller) -> None:
    await edit(control, await relabelling(control))


async def leave_out(control: Controller) -> None:
    if control.shown.pen and control.shown.selected is None:
        raise PerceptronError("Move the pen onto a point first.")
    await edit(control, Edit("leave_out", (_row_to_edit(control)[2],)))


async def change_value(control: Controller) -> None:
    data, index, row = _row_to_edit(control)
    title = f"Change row {row}"
    if lists_its_cells(data):
        indices, values = (each.tolist() for each in data.columns.cells(index))
        cells = {at: str(plain_number(value)) for at, value in zip(indices, values, strict=True)}
    else:
        cells = {at: data.cell(index, at) for at in range(len(data.fields))}
    choices = [(f"{data.fields[at].name} = {now}", at) for at, now in cells.items()]
    choices += [("Another feature", _ANOTHER_FEATURE)] if lists_its_cells(data) else []
    if (at := await control.ask(Menu(title, choices))) == _ANOTHER_FEATURE:
        question = "Type the feature's name."
        at = await control.ask(Prompt(title, question, lambda name: _feature(data, name)))
    field, now = data.fields[at], cells.get(at, "")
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
    await edit(control, Edit("set", (row,), new_cells(data, {at: value})))


def _feature(data: Dataset, name: str) -> int:
    """The index of the feature with this name, or else with this number."""
    if found := indices_named(name, data.columns.names):
        return found[0]
    if name.isdecimal() and 1 <= float(name) <= data.columns.count:
        return int(name) - 1
    raise PerceptronError(f"No feature is called '{clipped(name)}'.")


def reframe(control: Controller, zoom: float = 1, across: int = 0, up: int = 0) -> None:
    """Zoom by a factor, and pan by eighths of what is in view."""
    view, *others = control.shown.views
    pan = view.pan[0] + across / 8 / view.zoom, view.pan[1] + up / 8 / view.zoom
    view = replace(view, zoom=min(1e6, max(1e-4, view.zoom * zoom)), pan=pan)
    control.show(views=(view, *others))


def fit_to_the_data(control: Controller) -> None:
    view, *others = control.shown.views
    box = control.views.box(view.pair) if control.shown.pen else None
    control.show(views=(View(view.kind, view.pair, box=box), *others))


async def change_view(control: Controller) -> None:
    """With two features there are just two views, so nothing is asked."""
    views, names = control.shown.views, control.dataset.columns.names
    if len(views) == 1:
        raise PerceptronError("With one feature, the number line is the only view.")

    def plane_of(text: str) -> View:
        parts = text.split(",") if "," in text else text.split()
        pair = [_feature(control.dataset, part.strip()) for part in parts]
        if len(pair) != 2 or pair[0] == pair[1]:
            raise PerceptronError("Give two different features, as in 1,2.")
        return View("plane", (pair[0], pair[1]))

    plane, lanes = sorted(views, key=lambda view: view.kind != "plane")
    wanted: View | str = views[1]
    if len(names) > 2:
        titles = {plane: f"{names[plane.pair[0]]} and {names[plane.pair[1] or 0]}"}
        choices = [(titles.get(view, "Every row, in a lane for its class"), view) for view in views]
        wanted = await control.ask(Menu("Plot", [*choices[::-1], ("Two other features", "ask")]))
    if not isinstance(wanted, View):
        menu = listed((f"{n} {name}" for n, name in enumerate(names, 1)), len(names), 12)
        question = f"Type two features, by number or name. The first goes across. {menu}"
        wanted = await control.ask(Prompt("Plot two features", question, plane_of))
    control.show(views=(wanted, plane if wanted is lanes else lanes), pen=None)


def start_or_stop_drawing(control: Controller) -> None:
    if control.shown.pen:
        control.show(pen=None)
    elif has_text(control.dataset):
        raise PerceptronError("Drawing needs two columns of numbers. Press L to choose them.")
    else:
        control.pick_up_the_pen()
        control.refresh()


async def add_point(control: Controller, point: Point, code: int) -> None:
    label = await _choose_label(control, "The new row's label", [code])
    await put_point(control, control.workspace.next_row, point, label)


async def put_point(control: Controller, row: int, point: Point, label: str | None = None) -> None:
    """Put a row at a point. With a label, the row is a new one."""
    across, up = control.shown.views[0].pair
    cells = new_cells(control.dataset, {across: point[0], up or 0: point[1]}, label)
    await edit(control, Edit("move" if label is None else "add", (row,), cells), pen=point)
    control.show(selected=control.dataset.find(row))
