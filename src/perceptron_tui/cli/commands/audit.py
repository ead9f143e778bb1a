"""The `audit` command."""

import shutil
import sys
from functools import partial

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


@click.command(cls=GroupedHelp, epilog="Example: perceptron-tui audit --example noisy")
@click.argument("file", required=False)
@shared_options
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="List every row, with ids and lines.")
def audit(
    file: str | None, example: Example, settings: Settings, as_json: bool, as_csv: bool
) -> int:
    """Rank the rows by how doubtful their labels are."""
    from perceptron_tui.auditing import doubts
    from perceptron_tui.auditing.report import audit_as_csv, report, verdict
    from perceptron_tui.session.walk import cells_of

    check_one_format(as_json, as_csv)
    inform(*settings.unused_by("audit", options_of_the_data(example) - {"degree", "standardize"}))
    workspace = workspace_of(file, example, settings)
    with ProgressLine() as line:
        found = doubts.audit(
            workspace.whole, progress=lambda share: line.show(f"auditing: {share:.0%}")
        )
    if as_json:
        print_json(found.as_json())
    elif as_csv:
        inform(workspace.summary, verdict(found))
        sys.stdout.write(audit_as_csv(found))
    else:
        inform(workspace.summary)
        width = shutil.get_terminal_size().columns
        print_lines(report(found, partial(cells_of, workspace), width))
    return 0
