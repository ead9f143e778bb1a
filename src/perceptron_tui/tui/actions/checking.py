"""The key that checks a user's trace, and goes to what was found."""

from functools import partial
from typing import TYPE_CHECKING

from perceptron_tui.data.source import Source
from perceptron_tui.debugger.shown import Fork
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Action, Prompt, Report

if TYPE_CHECKING:
    from perceptron_tui.analysis.checking.verdict import Check
from perceptron_tui.debugger.position import Position
from perceptron_tui.debugger.shown import Ghost


def check(control: Controller) -> None:
    workspace = control.debugger.workspace

    def go(found: "Check") -> None:
        parting = found.parting
        fork = Fork(parting.update, parting.theirs, parting.ours) if parting else None
        go_to_finding(control, found.update, found.changes, fork)

    def show(found: "Check") -> None:
        what = f"{'use these options and ' if found.changes else ''}go to update {found.update}"
        control.ask(Report("Your trace", found.report, (what, partial(go, found))))

    def accept(text: str) -> Action:
        from perceptron_tui.analysis.checking.verdict import check_trace

        control.last_trace = text
        work = partial(
            check_trace,
            workspace.problem,
            workspace.settings.limits,
            Source.file(text),
            given=workspace.settings.given,
        )
        return partial(control.wait_for, "Checking the trace", work, show)

    control.ask(
        Prompt(
            "Check your program",
            "The file that holds the weights it printed:",
            accept,
            control.last_trace,
        )
    )


def go_to_finding(
    control: Controller, update: int, options: dict[str, str], fork: Fork | None
) -> None:
    """`options` make the run the user's. The distance view has no place for a second line."""
    debugger = control.debugger
    ghost, views = debugger.shown.ghost, debugger.shown.views
    if fork:
        update, ghost = fork.update, Ghost(fork=fork)
        views = tuple(sorted(views, key=lambda view: view.kind != "plane"))
    if options:
        request = debugger.again(position=Position(update, 0)).answered(options)
        control.open(request, ghost=Ghost(fork=fork), views=views)
    else:
        control.go_to(update)
        control.show(ghost=ghost, views=views)
