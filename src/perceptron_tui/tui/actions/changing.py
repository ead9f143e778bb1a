"""Keys that make another run: edits, settings, reloading, and checking a user's trace."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.source import Source
from perceptron_tui.data.text import plain_number
from perceptron_tui.debugger.edits import Edit
from perceptron_tui.debugger.session import Position
from perceptron_tui.debugger.workspace import Origin
from perceptron_tui.engine.options import exact_number
from perceptron_tui.tui.dialogs.basic import Action, Menu, Prompt, Report
from perceptron_tui.tui.dialogs.settings import SettingsDialog
from perceptron_tui.tui.waiting import wait_for

if TYPE_CHECKING:
    from perceptron_tui.analysis.checking.verdict import Check
    from perceptron_tui.tui.screen import DebuggerScreen


def _reopen(screen: DebuggerScreen, message: str, **changes: Any) -> None:
    request = screen.project.again(screen.runner.session.breakpoints)
    screen.app.open(replace(request, notices=(message,) * bool(message), **changes), compare=True)


def edit(screen: DebuggerScreen, change: Edit, remark: str = "") -> None:
    edits = (*screen.workspace.edits, screen.workspace.stamped(change))
    _reopen(screen, f"What if: {change.words}. {remark}c runs it, z undoes it.", edits=edits)


def _chosen_row(screen: DebuggerScreen) -> int:
    return int(screen.workspace.dataset.rows[screen.chosen_index()])


def flip(screen: DebuggerScreen) -> None:
    edit(screen, Edit("flip", (_chosen_row(screen),)))


def leave_out(screen: DebuggerScreen) -> None:
    edit(screen, Edit("leave_out", (_chosen_row(screen),)))


def change_value(screen: DebuggerScreen) -> None:
    row, columns = _chosen_row(screen), screen.workspace.dataset.columns
    values = [str(plain_number(value)) for value in columns.values[screen.chosen_index()].tolist()]

    def accept(name: str, text: str) -> Action:
        value = float(exact_number(name, text))
        return partial(edit, screen, Edit("change", (row,), name, value))

    def ask(name: str, value: str) -> None:
        screen.ask(
            Prompt(f"Change row {row}", f"New value of {name}:", partial(accept, name), value)
        )

    pairs = zip(columns.names, values, strict=True)
    screen.ask(Menu(f"Change row {row}", [(f"{n} = {v}", partial(ask, n, v)) for n, v in pairs]))


def undo(screen: DebuggerScreen) -> None:
    edits = screen.workspace.edits
    if not edits:
        raise PerceptronError("There is no edit to undo.")
    _reopen(screen, f"Undone: {edits[-1].words}.", edits=edits[:-1])


def reload(screen: DebuggerScreen) -> None:
    origin = screen.workspace.origin
    if origin.path is None:
        raise PerceptronError("Piped data and arrays cannot be read again.")
    _reopen(screen, "Read the file again.", origin=Origin(origin.data))


def settings(screen: DebuggerScreen) -> None:
    workspace = screen.workspace
    dialog = SettingsDialog(
        workspace.settings,
        workspace.origin.arguments,
        lambda new: _reopen(screen, "", settings=new),
    )
    screen.ask(dialog)


def check(screen: DebuggerScreen) -> None:
    workspace = screen.workspace

    def go(found: Check) -> None:
        if not found.changes:
            screen.go_to(found.update)
            return
        request = screen.project.again(screen.runner.session.breakpoints).answered(found.changes)
        screen.app.open(replace(request, position=Position(found.update, 0)))

    def show(found: Check) -> None:
        what = f"{'use these options and ' * bool(found.changes)}go to update {found.update}"
        screen.ask(Report("Your trace", found.report, (what, partial(go, found))))

    def accept(text: str) -> Action:
        from perceptron_tui.analysis.checking.verdict import check_trace

        screen.app.last_trace = text
        work = partial(check_trace, workspace.problem, workspace.settings.limits, Source.file(text))
        return partial(wait_for, screen.app, "Checking the trace", work, show)

    screen.ask(
        Prompt(
            "Check your program",
            "The file that holds the weights it printed:",
            accept,
            screen.app.last_trace,
        )
    )
