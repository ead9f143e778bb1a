"""Keys that leave a file, but not its edits behind."""

from functools import partial

from perceptron_tui.tui.actions.exporting import save_data
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Action, Menu

_UNSAVED = "unsaved"


def open_another(control: Controller) -> None:
    _unless_edits_are_lost(control, "Open another file", control.pick_file)


def leave(control: Controller) -> None:
    _unless_edits_are_lost(control, "Quit", control.app.exit)


def _unless_edits_are_lost(control: Controller, doing: str, action: Action) -> None:
    request = control.debugger.workspace.request
    exported = request.edits in ((), control.exported_edits)
    if exported or (request.origin and control.autosave.flush()):
        action()
    elif not control.app.screen.has_class(_UNSAVED):
        choices: list[tuple[str, Action]] = [
            ("Stay, and save the edited data", partial(save_data, control)),
            (f"{doing}, and lose the edits", action),
        ]
        why = "This data cannot be resumed later, and its edits have not been saved."
        control.ask(Menu("Unsaved edits", choices, [why]).add_class(_UNSAVED))
