"""The `inspect` command."""

import click

from perceptron_tui.cli.console import ProgressLine, inform, print_json, print_lines
from perceptron_tui.cli.helping import GroupedHelp
from perceptron_tui.cli.options import (
    PARSING_OPTIONS,
    Example,
    json_option,
    shared_options,
    source_of,
)
from perceptron_tui.experiment.settings import Settings

_CHOOSING = "label features positive negative classes missing steady categories words"


@click.command(cls=GroupedHelp, epilog="Example: perceptron-tui inspect --example iris")
@click.argument("file", required=False)
@shared_options
@json_option
def inspect(file: str | None, example: Example, settings: Settings, as_json: bool) -> int:
    """Show how the file is read."""
    from perceptron_tui.data.inspection import inspection, inspection_report
    from perceptron_tui.data.roles import assign_roles
    from perceptron_tui.readers.formats import read_table

    inform(*settings.unused_by("inspect", {*PARSING_OPTIONS, *_CHOOSING.split()}))
    with ProgressLine() as progress:
        table = read_table(source_of(file, example), settings.data, progress.reading)
    roles = assign_roles(table, settings.data)
    if as_json:
        print_json(inspection(table, roles, settings.data))
    else:
        print_lines(inspection_report(table, roles, settings.data))
    return 0
