"""Reading a file, and asking the user whatever it leaves in doubt."""

import gc
import os
from functools import partial
from typing import TYPE_CHECKING

from perceptron_tui.errors import Progress, Question
from perceptron_tui.experiment.request import Request
from perceptron_tui.tui.dialogs.basic import Menu
from perceptron_tui.tui.work import Tasks

if TYPE_CHECKING:
    from perceptron_tui.session.debugger import Debugger


async def open_request(tasks: Tasks, request: Request, make_room: bool = False) -> "Debugger":
    """A dialog that asked for the file stays until it has opened, so that it can show an error."""
    title = f"Reading {os.path.basename(request.data.name)}"
    while True:
        try:
            debugger = await tasks.wait_for(title, partial(_load, request, make_room))
            break
        except Question as doubt:
            choices = [(choice.text, choice.options) for choice in doubt.choices]
            menu = Menu("Choose", choices, [doubt.question], doubt.preview)
        request = request.answered(await tasks.ask(menu))
    while len(tasks.app.screen_stack) > 1:
        tasks.app.pop_screen()
    return debugger


def _load(request: Request, make_room: bool, progress: Progress) -> "Debugger":
    # Imported here, so that the picker does not wait for them.
    from perceptron_tui.experiment.workspace import open_workspace
    from perceptron_tui.session.debugger import Debugger

    workspace = open_workspace(request, progress)
    if make_room:  # Not sooner, since it would keep the screen from saying that it is busy.
        gc.collect()  # Textual's dialogs refer to themselves, and so keep the old run's arrays.
    return Debugger(workspace)
