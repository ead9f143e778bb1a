"""The key that checks a user's trace, and goes to what was found."""

import os
import re
from functools import partial
from typing import TYPE_CHECKING

from perceptron_tui.errors import Progress
from perceptron_tui.experiment.request import Position
from perceptron_tui.readers.source import Source
from perceptron_tui.session.shown import Fork, Ghost
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Action, Prompt, Report

if TYPE_CHECKING:
    from perceptron_tui.check.outcome import Check

# Two numbers or more, as in "-2 1 2" or "w = [1, 2] b = -2". A name like 1-2.txt has none such.
_TYPED_WEIGHTS = re.compile(r"\d.*[\s,;].*\d[\s.\])]*$")


def check(control: Controller) -> None:
    workspace = control.debugger.workspace

    def checked(trace: Source, progress: Progress) -> "Check":
        from perceptron_tui.check.verdict import check_trace

        settings = workspace.settings
        return check_trace(workspace.problem, settings.limits, trace, progress, settings.given)

    def listed(names: list[str], progress: Progress) -> list[str]:
        from perceptron_tui.check.grading import Graded, grade, overview

        graded: list[Graded] = []

        def one(name: str) -> "Check":
            return checked(Source.file(name), lambda _: progress(len(graded) / len(names)))

        for each in grade(names, one):
            graded.append(each)
        return overview(graded)

    def go(found: "Check") -> None:
        parting = found.parting
        fork = Fork(parting.update, parting.theirs, parting.ours) if parting else None
        go_to_finding(control, found.update, found.changes, fork)

    def show(found: "Check") -> None:
        what = f"{'use these options and ' if found.changes else ''}go to update {found.update}"
        control.ask(Report("Your trace", found.report, (what, partial(go, found))))

    def show_list(lines: list[str]) -> None:
        control.ask(Report("Your traces", lines))

    def accept(text: str) -> Action:
        from perceptron_tui.check.grading import is_folder, traces_in
        from perceptron_tui.check.verdict import check_followable

        control.last_trace = text
        check_followable(workspace.problem)
        if is_folder(text):
            work = partial(listed, traces_in(text, workspace.inputs))
            return partial(control.wait_for, "Checking the traces", work, show_list)
        return partial(control.wait_for, "Checking the trace", partial(checked, _trace(text)), show)

    control.ask(
        Prompt(
            "Check your program",
            "A file with the weights it printed, a folder of such files, or its final weights, "
            "as in -4 2 3:",
            accept,
            control.last_trace,
        )
    )


def _trace(text: str) -> Source:
    if _TYPED_WEIGHTS.search(text) and not os.path.exists(os.path.expanduser(text)):
        return Source("What you typed", data=text.encode())
    return Source.file(text)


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
