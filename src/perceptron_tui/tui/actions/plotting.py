"""Keys that change what the plot shows, and drawing points on it."""

from collections.abc import Sequence
from dataclasses import replace

from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.edits import Edit, new_cells
from perceptron_tui.explain.rows import has_text
from perceptron_tui.plot.views import View
from perceptron_tui.text import listed
from perceptron_tui.tui.actions.editing import choose_label
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Menu, Prompt

Point = tuple[float, float]


def reframe(control: Controller, zoom: float = 1, across: int = 0, up: int = 0) -> None:
    """Zoom by a factor, and pan by eighths of what is in view."""
    view, *others = control.debugger.shown.views
    pan = view.pan[0] + across / 8 / view.zoom, view.pan[1] + up / 8 / view.zoom
    view = replace(view, zoom=min(1e6, max(1e-4, view.zoom * zoom)), pan=pan)
    control.show(views=(view, *others))


def fit_to_the_data(control: Controller) -> None:
    view, *others = control.debugger.shown.views
    box = control.debugger.views.box(view.pair) if control.debugger.shown.pen else None
    control.show(views=(View(view.kind, view.pair, box=box), *others))


async def change_view(control: Controller) -> None:
    """With two features there are just two views, so nothing is asked."""
    views, names = control.debugger.shown.views, control.debugger.dataset.columns.names
    if len(views) == 1:
        raise PerceptronError("With one feature, the number line is the only view.")
    wanted = views[1]
    plane, scores = sorted(views, key=lambda view: view.kind != "plane")
    if len(names) > 2:
        across, up = plane.pair
        choices: Sequence[tuple[str, View | str]] = [
            (f"{names[across]} and {names[up or 0]}", plane),
            ("Every row, in a lane for its class", scores),
        ][:: 1 if wanted is plane else -1]
        chosen = await control.ask(Menu("Plot", [*choices, ("Two other features", "ask")]))
        wanted = chosen if isinstance(chosen, View) else await _ask_for_features(control)
    control.show(views=(wanted, plane if wanted is scores else scores), pen=None)


async def _ask_for_features(control: Controller) -> View:
    names = control.debugger.dataset.columns.names

    def index_of(wanted: str) -> int:
        if wanted.isdecimal() and len(wanted) < 10 and 1 <= int(wanted) <= len(names):
            return int(wanted) - 1
        if wanted in names:
            return names.index(wanted)
        return next((i for i, name in enumerate(names) if name.casefold() == wanted.casefold()), -1)

    def plane(text: str) -> View:
        pair = [
            index_of(part.strip()) for part in (text.split(",") if "," in text else text.split())
        ]
        if len(pair) != 2 or -1 in pair or pair[0] == pair[1]:
            raise PerceptronError("Give two different features, as in 1,2.")
        return View("plane", (pair[0], pair[1]))

    menu = listed((f"{n} {name}" for n, name in enumerate(names, 1)), len(names), 12)
    question = f"Type two features, by number or name. The first goes across. {menu}"
    return await control.ask(Prompt("Plot two features", question, plane))


def start_or_stop_drawing(control: Controller) -> None:
    if control.debugger.shown.pen:
        control.show(pen=None)
    elif has_text(control.debugger.dataset):
        raise PerceptronError("Drawing needs two columns of numbers. Press L to choose them.")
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


async def add_by_digit(control: Controller, digit: int) -> None:
    """1 is the legend's first class."""
    pen, count = control.debugger.shown.pen, len(control.debugger.dataset.classes)
    if pen and digit <= count:
        await add(control, pen, 2 - digit if count == 2 else digit - 1)


async def add(control: Controller, point: Point, code: int) -> None:
    label = await choose_label(control, "The new row's label", [code])
    await place(control, control.debugger.workspace.next_row, point, label)


async def place(control: Controller, row: int, point: Point, label: str | None = None) -> None:
    """Put a row at a point. With a label, the row is a new one."""
    debugger = control.debugger
    across, up = debugger.shown.views[0].pair
    cells = new_cells(debugger.dataset, {across: point[0], up or 0: point[1]}, label)
    edit = debugger.workspace.stamped(Edit("move" if label is None else "add", (row,), cells))
    edits = *debugger.workspace.request.edits, edit
    await control.open(debugger.again(edits=edits), compare=True, pen=point, row=row)
