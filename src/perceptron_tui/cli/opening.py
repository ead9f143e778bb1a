"""Opening the data that a command line names."""

from typing import TYPE_CHECKING

from perceptron_tui.cli.console import inform, task
from perceptron_tui.cli.options import Example
from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.readers.examples import example_source
from perceptron_tui.readers.source import Source

if TYPE_CHECKING:
    from perceptron_tui.experiment.workspace import Workspace


def open_data(file: str | None, example: Example, settings: Settings) -> "Workspace":
    return open_request(Request(data_of(file, example), settings))


def open_request(request: Request) -> "Workspace":
    from perceptron_tui.experiment.workspace import open_workspace

    with task("reading") as show:
        workspace = open_workspace(request, show)
    if not len(workspace.dataset):
        raise PerceptronError("The plane is empty. Draw on it in the app, and save it with w.")
    inform(*workspace.all_notices)
    return workspace


def data_of(file: str | None, example: Example) -> Source | RandomPoints:
    if file is not None and example is not None:
        option = "--random" if isinstance(example, RandomPoints) else "--example"
        raise PerceptronError(f"Give either {file} or {option}, not both.")
    if file is not None:
        return Source.at(file)
    if example is None:
        raise PerceptronError("Name a FILE, or - for standard input, or give --example and.")
    return example if isinstance(example, RandomPoints) else example_source(example)


def source_of(file: str | None, example: Example) -> Source:
    if not isinstance(data := data_of(file, example), Source):
        raise PerceptronError("This command reads a file, and --random makes none. Name a FILE.")
    return data
