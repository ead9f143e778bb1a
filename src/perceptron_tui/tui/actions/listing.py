"""Keys that choose what the list of rows holds."""

from dataclasses import replace
from functools import partial
from typing import Any

from perceptron_tui.session.debugger import Debugger
from perceptron_tui.session.listing import Cell, search_rows
from perceptron_tui.session.shown import SORTS
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Action, Prompt, whole_number

_CLASSES_BESIDE_THE_PLOT = 4
UNFILTERED: dict[str, Any] = {"wrong_only": False, "cell": None, "search": None}


def typed_place(debugger: Debugger, text: str) -> int:
    """Of a row as the list names it: 12, or h12 if it is held out."""
    number = text.casefold().removeprefix("h")
    return debugger.place_of(whole_number(number), held_out=number != text.casefold())


def ask_for_row(control: Controller) -> None:
    debugger = control.debugger

    def jump(place: int) -> None:
        listed_now = debugger.frame.ranking.rank(place) is not None
        control.select(place, pane="Samples", **({} if listed_now else UNFILTERED))

    question = f"Which row, from {debugger.dataset.rows[0]} to {debugger.dataset.rows[-1]}?"
    if test := debugger.workspace.test:
        question += f" Held-out rows run from h{test.rows[0]} to h{test.rows[-1]}."
    control.ask(
        Prompt("Jump to row", question, lambda text: partial(jump, typed_place(debugger, text)))
    )


def list_samples(control: Controller, start: int = 0, **order: Any) -> None:
    debugger = control.debugger
    debugger.shown = replace(debugger.shown, **order)
    if first := debugger.frame.ranking.window(start, start + 1):
        control.select(first[0], pane="Samples")
    else:
        control.show(pane="Samples")


def list_the_wrong(control: Controller) -> None:
    """Held-out mistakes say most about a model, so the cursor starts on them."""
    snapshot, shown = control.debugger.snapshot, control.debugger.shown
    whole = shown.sort == SORTS[0] and not shown.search
    missed = snapshot.tested.wrong_count if snapshot.tested else 0
    start = snapshot.kept.wrong_count if whole and missed else 0
    list_samples(control, start, wrong_only=True, cell=None)


def show_confusion(control: Controller) -> None:
    snapshot, pointed = control.debugger.snapshot, control.debugger.shown.pointed
    if snapshot.tested and pointed == Cell():
        pointed = Cell(held_out=True)
    filled = len(snapshot.dataset.classes) > _CLASSES_BESIDE_THE_PLOT
    control.show(aside="Confusion", pane="Confusion", pointed=pointed, filled=filled)


def next_sort(control: Controller) -> None:
    list_samples(control, sort=SORTS[(SORTS.index(control.debugger.shown.sort) + 1) % len(SORTS)])


def list_the_cell(control: Controller) -> None:
    cell = control.debugger.shown.pointed
    list_samples(control, wrong_only=False, search=None, cell=cell, filled=False)


def ask_for_search(control: Controller) -> None:
    workspace, before = control.debugger.workspace, control.debugger.shown.search

    def accept(text: str) -> Action:
        if not text:
            return partial(list_samples, control, search=None)
        work = partial(search_rows, workspace, text)
        return partial(
            control.wait_for, "Searching", work, lambda found: list_samples(control, search=found)
        )

    question = (
        "A class, category, word, id or row; a test such as age>60 or class=yes; "
        "training, or held out. Commas join several."
    )
    control.ask(Prompt("Search the list", question, accept, before.text if before else ""))
