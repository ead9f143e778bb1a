"""Reading a file, and asking the user whatever it leaves in doubt."""

import gc
import os
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from perceptron_tui.errors import Cancelled, Progress, Question
from perceptron_tui.experiment.request import Request
from perceptron_tui.tui.dialogs.basic import Menu
from perceptron_tui.tui.work import Tasks

if TYPE_CHECKING:
    from perceptron_tui.session.debugger import Debugger


async def open_request(tasks: Tasks, request: Request, make_room: bool = False) -> "Debugger":
    """A dialog that asked for the file stays until it has opened, so that it can show an error."""
    if request.program or request.is_a_program:
        request = await _recorded(tasks, request)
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


async def _recorded(tasks: Tasks, request: Request) -> Request:
    """The request with its program run, if that is still to do."""
    from perceptron_tui.check.program import Program, record

    program = request.program
    if program is None and request.path:
        await agree_to_run(tasks, request.path.name)
        program = Program(request.path)
    if isinstance(program, Program):
        program = await tasks.wait_for(f"Running {program.path.name}", partial(record, program))
    return replace(request, program=program)


async def agree_to_run(tasks: Tasks, name: str) -> None:
    """Ends the action unless the user agrees."""
    warning = f"{name} is a program. It can do anything that you can on this computer."
    choices = [("Do not run it", False), ("Run it, and step through its training", True)]
    if not await tasks.ask(Menu("Run this program?", choices, [warning])):
        raise Cancelled


def _load(request: Request, make_room: bool, progress: Progress) -> "Debugger":
    # Imported here, so that the picker does not wait for them.
    from perceptron_tui.experiment.workspace import open_workspace
    from perceptron_tui.session.debugger import Debugger

    if request.is_a_program:
        request = replace(request, data=request.program.dataset(request.weights))
    workspace = open_workspace(request, progress)
    if make_room:  # Not sooner, since it would keep the screen from saying that it is busy.
        gc.collect()  # Textual's dialogs refer to themselves, and so keep the old run's arrays.
    return Debugger(workspace, progress)
