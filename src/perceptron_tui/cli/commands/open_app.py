"""The `open` command."""

import os
import stat
import sys
from typing import Any

import click

from perceptron_tui.cli.console import inform
from perceptron_tui.cli.helping import GroupedHelp
from perceptron_tui.cli.opening import workspace_of
from perceptron_tui.cli.options import (
    Example,
    data_of,
    shared_options,
)
from perceptron_tui.experiment.settings import Settings


@click.command("open", cls=GroupedHelp, short_help="Open the app. This is the default.")
@click.argument("file", required=False)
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
