"""Keys that choose what the list of rows holds."""

from dataclasses import replace
from functools import partial
from typing import Any

from perceptron_tui.debugger.debugger import Debugger
from perceptron_tui.debugger.listing import search_rows
from perceptron_tui.debugger.shown import SORTS
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Action, Prompt, whole_number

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


def list_samples(control: Controller, **order: Any) -> None:
    debugger = control.debugger
    debugger.shown = replace(debugger.shown, **order)
    if first := debugger.frame.ranking.window(0, 1):
        control.select(first[0], pane="Samples")
    else:
        control.show(pane="Samples")


def next_sort(control: Controller) -> None:
    list_samples(control, sort=SORTS[(SORTS.index(control.debugger.shown.sort) + 1) % len(SORTS)])


def list_the_cell(control: Controller) -> None:
    list_samples(control, wrong_only=False, search=None, cell=control.debugger.shown.pointed)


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
