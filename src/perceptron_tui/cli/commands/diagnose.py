"""The `diagnose` command."""

import sys

import click

from perceptron_tui.cli.console import ProgressLine, inform, print_json, print_lines
from perceptron_tui.cli.helping import GroupedHelp
from perceptron_tui.cli.opening import workspace_of
from perceptron_tui.cli.options import (
    Example,
    check_one_format,
    json_option,
    options_of_the_data,
    shared_options,
)
from perceptron_tui.experiment.settings import Settings

_CONVENTIONS = "bias tie threshold margin start rule kernel offset decay balance"


@click.command(
    cls=GroupedHelp,
    short_help="Say whether the classes can be separated.",
    epilog="Example: perceptron-tui diagnose --example noisy",
)
@click.argument("file", required=False)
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
    from perceptron_tui.diagnosis.findings import Diagnosis
    from perceptron_tui.diagnosis.report import paragraphs, suspects_as_csv

    check_one_format(as_json, as_csv)
    inform(*settings.unused_by("diagnose", {*_CONVENTIONS.split(), *options_of_the_data(example)}))
    workspace = workspace_of(file, example, settings)
    if not as_json:
        inform(workspace.summary)
    with ProgressLine() as line:
        found = Diagnosis(
            workspace.dataset,
            settings.rule,
            seconds,
            progress=lambda share: line.show(f"diagnosing: {share:.0%} of the time allowed"),
        )
        if as_json:
            fields = found.as_json()
            line.clear()
            print_json(fields)
            return 0
        say = inform if as_csv else lambda paragraph: print_lines([paragraph])
        for paragraph in paragraphs(found):
            line.clear()
            say(paragraph)
    if as_csv:
        sys.stdout.write(suspects_as_csv(found))
    return 0
