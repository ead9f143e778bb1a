"""The `predict` command."""

import sys

import click

from perceptron_tui.cli.console import ProgressLine, inform, print_json
from perceptron_tui.cli.helping import GroupedHelp
from perceptron_tui.cli.options import (
    PARSING_OPTIONS,
    Example,
    json_option,
    shared_options,
    source_of,
)
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.readers.source import Source


@click.command(cls=GroupedHelp, epilog="Example: perceptron-tui predict model.json new.csv")
@click.argument("model")
@click.argument("file", required=False)
@shared_options
@json_option
def predict(
    model: str, file: str | None, example: Example, settings: Settings, as_json: bool
) -> int:
    """Classify the rows of a file with a saved model.

    The model fixes the columns, classes and scaling; only the options on how to read FILE apply.
    """
    from perceptron_tui.explain.prediction import Prediction
    from perceptron_tui.model.file import Model
    from perceptron_tui.readers.loading import read_new_rows

    inform(*settings.unused_by("predict", {*PARSING_OPTIONS, "missing"}))
    trained = Model.read(Source.at(model))
    with ProgressLine() as progress:
        rows = read_new_rows(
            source_of(file, example), trained.preprocessor, settings.data, progress.reading
        )
    inform(*rows.notices)
    prediction = Prediction.of(trained, rows)
    if as_json:
        print_json(prediction.as_json())
    else:
        sys.stdout.writelines(prediction.as_csv())
        sys.stdout.flush()
    inform(*prediction.report())
    return 0
