"""The `repeat` command."""

import sys

import click

from perceptron_tui.cli.console import ProgressLine, inform, print_json, print_lines
from perceptron_tui.cli.helping import GroupedHelp
from perceptron_tui.cli.opening import opened
from perceptron_tui.cli.options import (
    Example,
    check_one_format,
    data_of,
    json_option,
    shared_options,
)
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.settings import Settings


@click.command(
    cls=GroupedHelp, epilog="Example: perceptron-tui repeat --random 10x2 --order random-wrong"
)
@click.argument("file", required=False)
@shared_options
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="A line for each run.")
@click.option("--runs", type=int, metavar="N", help="How many seeds, from --seed on. [1000]")
def repeat(
    file: str | None,
    example: Example,
    settings: Settings,
    as_json: bool,
    as_csv: bool,
    runs: int | None,
) -> int:
    """Train from many seeds, and sum up the runs."""
    from perceptron_tui.experiment import repeating
    from perceptron_tui.experiment.outcomes import (
        histogram,
        outcomes_as_csv,
        summary,
        summary_lines,
    )

    check_one_format(as_json, as_csv)
    request = Request(data_of(file, example), settings)
    workspace = opened(request)
    seeds = repeating.seeds_of(workspace.request, repeating.DEFAULT_RUNS if runs is None else runs)
    with ProgressLine() as line:
        outcomes = repeating.repeat(
            request,
            seeds,
            lambda share: line.show(f"{share:.0%} of {len(seeds):,} runs; Ctrl+C cancels"),
            may_fork=True,
        )
    if as_json:
        print_json(summary(outcomes))
        return 0
    inform(workspace.summary)
    if as_csv:
        sys.stdout.write(outcomes_as_csv(outcomes))
    else:
        print_lines([*summary_lines(outcomes), "", *histogram(outcomes)])
    return 0
