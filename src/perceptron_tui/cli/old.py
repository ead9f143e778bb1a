"""What each command takes, and what it prints. The work is done in the layers below."""

import os
import stat
import sys
from typing import Any

import click

from perceptron_tui.cli.auditing import audit
from perceptron_tui.cli.checking import check
from perceptron_tui.cli.console import ProgressLine, inform, print_json, print_lines
from perceptron_tui.cli.helping import GroupedHelp
from perceptron_tui.cli.opening import workspace_of
from perceptron_tui.cli.options import (
    Example,
    check_one_format,
    data_of,
    data_options,
    json_option,
    shared_options,
    source_of,
)
from perceptron_tui.cli.repeating import repeat
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.labelled import LabelledTable
from perceptron_tui.data.readers.formats import read_table
from perceptron_tui.data.source import Source
from perceptron_tui.debugger.settings import OPTIONS, Settings

_file = click.argument("file", required=False)
_DIAGNOSED = {
    *(name for name, option in OPTIONS.items() if option.group == "data"),
    "bias",
    "tie",
    "threshold",
    "margin",
    "start",
    "rule",
    "kernel",
    "offset",
    "decay",
    "balance",
}
_PARSING = ("encoding", "sheet", "format", "decimal", "labels", "separator")
_CHOOSING = (
    "label",
    "features",
    "positive",
    "negative",
    "classes",
    "missing",
    "steady",
    "categories",
    "words",
)


@click.command("open", cls=GroupedHelp, short_help="Open the app. This is the default.")
@_file
@shared_options
@click.option("--resume", is_flag=True, help="Return to where you left off on this file.")
@click.option("--ascii", "ascii_only", is_flag=True, help="Draw with 7-bit characters only.")
@click.option("--no-mouse", is_flag=True, help="Leave the mouse to the terminal.")
@click.option("--theme", metavar="NAME", help="A Textual theme, such as nord.")
@click.option("--json", "as_json", is_flag=True, hidden=True)
def open_app(
    file: str | None, example: Example, settings: Settings, as_json: bool, **display: Any
) -> int:
    """Step through training on FILE. Acts as train when the output is not a terminal."""
    if file is None and example is None and _is_piped(sys.stdin):
        file = "-"
    if as_json or not sys.stdout.isatty():
        from perceptron_tui.cli.training import print_training

        if display["resume"]:
            inform("--resume has no effect without the app, so the saved edits are not applied.")
        return print_training(workspace_of(file, example, settings), as_json=as_json)
    from perceptron_tui.tui.launch import launch

    source = None if file is None and example is None else data_of(file, example)
    return launch(source, settings, **display)


def _is_piped(stream: Any) -> bool:
    try:
        mode = os.fstat(stream.fileno()).st_mode
    except (OSError, ValueError, AttributeError):
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


@click.command(cls=GroupedHelp, epilog="Example: perceptron-tui train --example and --rate 0.1")
@_file
@shared_options
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Add a header, the epoch and the row.")
@click.option("--visits", is_flag=True, help="A line for every row visited, updated or not.")
@click.option("--worked", type=click.Choice(["markdown", "latex"]), help="Print an answer key.")
@click.option("--save", metavar="MODEL", help="Write the model as JSON.")
@click.option("--mistakes", metavar="OUT", help="Write the kept model's mistakes as CSV.")
def train(file: str | None, example: Example, settings: Settings, **output: Any) -> int:
    """Print each update: its number, the bias and the weights."""
    from perceptron_tui.cli.training import print_training

    if output["as_json"] and (output["as_csv"] or output["visits"]):
        raise PerceptronError("--json prints only the result. Leave out --csv and --visits.")
    if output["worked"] and (output["as_json"] or output["as_csv"] or output["visits"]):
        raise PerceptronError("--worked prints only the key. Leave out --json, --csv and --visits.")
    return print_training(workspace_of(file, example, settings), **output)


@click.command(cls=GroupedHelp, epilog="Example: perceptron-tui inspect --example iris")
@_file
@shared_options
@json_option
def inspect(file: str | None, example: Example, settings: Settings, as_json: bool) -> int:
    """Show how the file is read."""
    inform(*settings.unused_by("inspect", {*_PARSING, *_CHOOSING}))
    with ProgressLine() as progress:
        table = read_table(source_of(file, example), settings.data, progress.reading)
    reading = LabelledTable.of(table, settings.data)
    reading.check_classes(settings.data)
    if as_json:
        print_json(reading.as_json())
    else:
        print_lines(reading.report())
    return 0


@click.command(
    cls=GroupedHelp,
    short_help="Say whether the classes can be separated.",
    epilog="Example: perceptron-tui diagnose --example noisy",
)
@_file
@shared_options
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="List the suspects, with ids and lines.")
@click.option(
    "--seconds",
    type=click.FloatRange(0, 1e6, min_open=True),
    default=30,
    metavar="S",
    help="The solver's time for each question. [30]",
)
def diagnose(
    file: str | None,
    example: Example,
    settings: Settings,
    as_json: bool,
    as_csv: bool,
    seconds: float,
) -> int:
    """Say whether the classes can be separated, and which rows are in the way."""
    from perceptron_tui.analysis.diagnosis.findings import Diagnosis
    from perceptron_tui.analysis.diagnosis.report import paragraphs, suspects_as_csv

    check_one_format(as_json, as_csv)
    inform(*settings.unused_by("diagnose", _DIAGNOSED | data_options(example)))
    workspace = workspace_of(file, example, settings)
    if not as_json:
        inform(workspace.summary)
    found = Diagnosis(workspace.dataset, settings.rule, seconds)
    if as_json:
        print_json(found.as_json())
    elif as_csv:
        inform(*paragraphs(found))
        sys.stdout.write(suspects_as_csv(found))
    else:
        print_lines(paragraphs(found))
    return 0


@click.command(cls=GroupedHelp, epilog="Example: perceptron-tui predict model.json new.csv")
@click.argument("model")
@_file
@shared_options
@json_option
def predict(
    model: str, file: str | None, example: Example, settings: Settings, as_json: bool
) -> int:
    """Classify the rows of a file with a saved model.

    The model fixes the columns, classes and scaling; only the options on how to read FILE apply.
    """
    from perceptron_tui.engine.model import Model

    inform(*settings.unused_by("predict", _PARSING))
    trained = Model.read(Source.at(model))
    with ProgressLine() as progress:
        rows = trained.schema.read(source_of(file, example), settings.data, progress.reading)
    prediction = trained.predict(rows)
    if as_json:
        print_json(prediction.as_json())
    else:
        sys.stdout.writelines(prediction.as_csv())
        sys.stdout.flush()
    inform(*prediction.report())
    return 0


ALL = [open_app, train, repeat, inspect, diagnose, audit, check, predict]
