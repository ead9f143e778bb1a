"""Keys that close things, and that say how the data was read."""

import numpy as np

from perceptron_tui.data.inspection import inspection_report
from perceptron_tui.text import counted
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Report

_MOST_LINES = 300


def escape(control: Controller) -> None:
    """Each press takes one thing away."""
    shown = control.debugger.shown
    if shown.filled:
        control.show(filled=False, pane="")
    elif shown.pen:
        control.show(pen=None)
    else:
        control.debugger.runner.pause()
        control.forget_news()
        selected = {} if shown.page == "Audit" else {"selected": None}
        control.show(other_run=None, cell=None, search=None, **selected)


async def describe_data(control: Controller) -> None:
    """The message on the screen comes first and in full, since it may have been cut."""
    workspace, message = control.debugger.workspace, control.message(control.debugger.frame).text
    data = workspace.dataset
    counts = np.bincount(data.codes, minlength=len(data.classes))
    kinds = ["class"] * len(counts) if data.is_multiclass else ["y = -1", "y = +1"]
    lines = [
        *([message, ""] if message and workspace.summary not in message else []),
        f"in use    {counted(len(data), 'row')}, {counted(data.features.count, 'feature')}",
        *(
            f"{kind:10}{name} ({counted(count, 'row')})"
            for kind, name, count in zip(kinds, data.classes, counts.tolist(), strict=True)
        ),
        *(f"edit      {change.words}" for change in workspace.request.edits),
        *(f"note      {notice}" for notice in workspace.all_notices),
        f"command   {workspace.settings.command_line(workspace.request.file_arguments)}",
    ]
    if workspace.from_a_file:
        columns = await control.wait_for(
            "Reading", lambda _: inspection_report(data.table, data.roles, data.options)
        )
        lines += ["", "The whole file:", *columns[:_MOST_LINES]]
    await control.ask(Report("This run and its data", lines))
