"""Reading a file, with the questions and errors that it raises."""

import gc
import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from perceptron_tui.errors import PerceptronError, Progress, Question
from perceptron_tui.experiment.request import Request
from perceptron_tui.tui.dialogs.basic import Action, Dialog, Menu
from perceptron_tui.tui.waiting import Waiter

if TYPE_CHECKING:
    from perceptron_tui.session.debugger import Debugger


def open_request(
    waiter: Waiter,
    request: Request,
    begin: Callable[["Debugger"], None],
    complain: Callable[[PerceptronError], None],
    given_up: Action = lambda: None,
    make_room: bool = False,
) -> None:
    """A dialog that asked for it stays until it has opened, so that it can show an error."""
    app = waiter.app

    def load(progress: Progress) -> "Debugger":
        # Imported here, so that the picker does not wait for them.
        from perceptron_tui.experiment.workspace import open_workspace
        from perceptron_tui.session.debugger import Debugger

        workspace = open_workspace(request, progress)
        if make_room:  # Not sooner, since it would keep the screen from saying that it is busy.
            gc.collect()  # Textual's dialogs refer to themselves, and so keep the old run's arrays.
        return Debugger(workspace)

    def loaded(debugger: "Debugger") -> None:
        while len(app.screen_stack) > 1:
            app.pop_screen()
        begin(debugger)

    def answer(options: Mapping[str, str]) -> None:
        open_request(waiter, request.answered(options), begin, complain, given_up)

    def failed(error: PerceptronError) -> None:
        if isinstance(error, Question):
            choices = [(choice.text, partial(answer, choice.options)) for choice in error.choices]
            app.push_screen(Menu("Choose", choices, [error.question], error.preview, given_up))
        elif isinstance(app.screen, Dialog):
            app.screen.show_error(str(error))
        else:
            complain(error)

    title = f"Reading {os.path.basename(request.data.name)}"
    waiter.wait_for(title, load, loaded, failed, given_up)
