"""Opening the data that a command line names."""

from typing import TYPE_CHECKING

from perceptron_tui.cli.console import ProgressLine, inform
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

    with ProgressLine() as progress:
        workspace = open_workspace(request, progress.reading)
    workspace.check_has_rows()
    inform(*workspace.all_notices)
    return workspace


def data_of(file: str | None, example: Example) -> Source | RandomPoints:
    if not isinstance(example, RandomPoints):
        return source_of(file, example)
    if file is not None:
        raise PerceptronError(f"Give either {file} or --random {example.shape}, not both.")
    return example


def source_of(file: str | None, example: Example) -> Source:
    if isinstance(example, RandomPoints):
        raise PerceptronError("This command reads a file, and --random makes none. Name a FILE.")
    if file is not None and example is not None:
        raise PerceptronError(f"Give either {file} or --example {example}, not both.")
    if example is not None:
        return example_source(example)
    if file is None:
        raise PerceptronError("Name a FILE, or - for standard input, or give --example and.")
    return Source.at(file)
