"""Opening the data that a command names."""

from perceptron_tui.cli.console import ProgressLine, inform
from perceptron_tui.cli.options import Example, data_of
from perceptron_tui.debugger.request import Request
from perceptron_tui.debugger.settings import Settings
from perceptron_tui.debugger.workspace import Workspace, open_workspace


def workspace_of(file: str | None, example: Example, settings: Settings) -> Workspace:
    with ProgressLine() as progress:
        workspace = open_workspace(Request(data_of(file, example), settings), progress.reading)
    workspace.check_has_rows()
    inform(*workspace.all_notices)
    return workspace
