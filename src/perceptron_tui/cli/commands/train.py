"""The `train` command."""

from typing import Any

import click

from perceptron_tui.cli.helping import GroupedHelp
from perceptron_tui.cli.opening import workspace_of
from perceptron_tui.cli.options import (
    Example,
    json_option,
    shared_options,
)
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.settings import Settings


@click.command(cls=GroupedHelp, epilog="Example: perceptron-tui train --example and --rate 0.1")
@click.argument("file", required=False)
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
