"""Opening the data that a command names."""

from typing import TYPE_CHECKING

from perceptron_tui.cli.console import ProgressLine, inform
from perceptron_tui.cli.options import Example, data_of
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.settings import Settings

if TYPE_CHECKING:
    from perceptron_tui.experiment.workspace import Workspace


def workspace_of(file: str | None, example: Example, settings: Settings) -> "Workspace":
    return opened(Request(data_of(file, example), settings))


def opened(request: Request) -> "Workspace":
    from perceptron_tui.experiment.workspace import open_workspace

    with ProgressLine() as progress:
        workspace = open_workspace(request, progress.reading)
    workspace.check_has_rows()
    inform(*workspace.all_notices)
    return workspace
