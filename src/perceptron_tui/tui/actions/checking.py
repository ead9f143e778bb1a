"""The key that checks what a user's program printed, and goes to what was found."""

import os
import re
from functools import partial
from typing import TYPE_CHECKING

from perceptron_tui.errors import Progress
from perceptron_tui.experiment.request import Position, Request
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.readers.source import Source
from perceptron_tui.session.shown import Fork, OtherRun
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Prompt, Report
from perceptron_tui.tui.opening import agree_to_run

if TYPE_CHECKING:
    from perceptron_tui.check.outcome import Check

# Two numbers or more, as in "-2 1 2" or "w = [1, 2] b = -2". A name like 1-2.txt has none such.
_TYPED_WEIGHTS = re.compile(r"\d.*[\s,;].*\d[\s.\])]*$")


async def check(control: Controller) -> None:
    from perceptron_tui.check.grading import is_folder, traces_in
    from perceptron_tui.check.verdict import check_followable

    workspace = control.debugger.workspace

    def meant(text: str) -> Source | list[str]:
        control.last_trace = text
        check_followable(workspace.problem)
        if is_folder(text):
            return traces_in(text, workspace.inputs)
        if _TYPED_WEIGHTS.search(text) and not os.path.exists(os.path.expanduser(text)):
            return Source("What you typed", data=text.encode())
        return Source.file(text)

    question = (
        "Type the name of your Python program, of a file with the weights that a program printed, "
        "or of a folder of such files. Or type its final weights, bias first, as in -4 2 3."
    )
    given = await control.ask(Prompt("Check your program", question, meant, control.last_trace))
    if isinstance(given, Source) and given.path and Request(given).is_a_program:
        from perceptron_tui.check.program import Program

        await agree_to_run(control.tasks, given.path.name)
        await control.open(control.debugger.again(program=Program(given.path), weights=""))
        return
    if isinstance(given, list):
        lines = await control.wait_for("Checking", partial(_overview, workspace, given))
        await control.ask(Report("Your programs", lines))
        return
    found = await control.wait_for("Checking", partial(_check, workspace, given))
    what = f"{'use these options and ' if found.changes else ''}go to update {found.update}"
    await control.ask(Report("Your program", found.report, enter=what))
    await _go_to(control, found)


def _check(workspace: Workspace, trace: Source, progress: Progress) -> "Check":
    from perceptron_tui.check.verdict import check_trace

    settings = workspace.settings
    return check_trace(workspace.problem, settings.limits, trace, progress, settings.given)


def _overview(workspace: Workspace, names: list[str], progress: Progress) -> list[str]:
    from perceptron_tui.check.grading import grade, overview

    def one(name: str) -> "Check":
        share = names.index(name) / len(names)
        return _check(workspace, Source.file(name), lambda _: progress(share))

    return overview(list(grade(names, one)))


async def _go_to(control: Controller, found: "Check") -> None:
    """Show both lines where the runs first differ, which takes a plot of two features."""
    debugger, parting, update = control.debugger, found.parting, found.update
    other_run, views = None if found.changes else debugger.shown.other_run, debugger.shown.views
    if parting:
        update, other_run = (
            parting.update,
            OtherRun(fork=Fork(parting.update, parting.theirs, parting.ours)),
        )
        views = tuple(sorted(views, key=lambda view: view.kind != "plane"))
    if found.changes or debugger.followed:
        request = debugger.again(position=Position(update, 0), program=None).answered(found.changes)
        await control.open(request, other_run=other_run, views=views)
    else:
        control.go_to(update)
        control.show(page="Training", other_run=other_run, views=views)
