"""The commands: what each takes and prints.

Each imports the layers below only when it runs, so that no command waits for another's libraries.
"""

import os
import shutil
import stat
import sys
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from perceptron_tui.cli.checking import RunsPrograms, check, program_of, program_options
from perceptron_tui.cli.console import ProgressLine, inform, print_json, print_lines
from perceptron_tui.cli.opening import data_of, open_data, open_request, source_of
from perceptron_tui.cli.options import Example, GroupedHelp, shared_options
from perceptron_tui.data.options import DATA_OPTIONS
from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.settings import OPTIONS, Settings
from perceptron_tui.readers.source import Source

if TYPE_CHECKING:
    pass

_READING = [name for name, option in OPTIONS.items() if option.subject == "Reading"]
_SCALING = {"degree", "standardize", "unscaled"}
_CHOOSING = "label features positive negative classes missing steady categories words"
_CONVENTIONS = "bias tie threshold margin start rule kernel offset decay balance"

_command = partial(click.command, cls=GroupedHelp)
_file_argument = click.argument("file", required=False)
_json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


@click.command("open", cls=RunsPrograms, short_help="Open the app. This is the default.")
@_file_argument
@shared_options
@program_options
@click.option("--trace", metavar="FILE", help="Step through the weights that a program printed.")
@click.option("--resume", is_flag=True, help="Return to where you left off on this file.")
@click.option("--ascii", "ascii_only", is_flag=True, help="Draw with ASCII characters only.")
@click.option("--no-mouse", is_flag=True, help="Do not use the mouse in the app.")
@click.option("--theme", metavar="NAME", help="A Textual theme, such as nord.")
@click.option("--json", "as_json", is_flag=True, hidden=True)
def open_app(
    file: str | None, example: Example, settings: Settings, as_json: bool, **display: Any
) -> int:
    """Step through training on FILE. Acts as train when the output is not a terminal."""
    weights, trace = display.pop("weights"), display.pop("trace")
    program = program_of(display.pop("run"), weights, display.pop("python"), display.pop("seconds"))
    if file is None and example is None and not program and _is_piped(sys.stdin):
        file = "-"
    if program or trace:
        from perceptron_tui.tui.launch import launch

        if (program and trace) or display["resume"]:
            raise PerceptronError("Give only one of --run, --trace and --resume.")
        if as_json or not sys.stdout.isatty():
            raise PerceptronError("The app needs a terminal. For a report, use the check command.")
        own_data = program and file is None and example is None
        data = Source.file(str(program.path)) if program and own_data else data_of(file, example)
        followed = program or Source.at(trace)
        return launch(data, settings, program=followed, weights=weights or "", **display)
    if weights:
        raise PerceptronError("--weights says where a program's weights are. Add --run or --trace.")
    if as_json or not sys.stdout.isatty():
        from perceptron_tui.cli.training import print_training

        if display["resume"]:
            inform("--resume has no effect without the app, so the saved edits are not applied.")
        return print_training(open_data(file, example, settings), as_json=as_json)
    from perceptron_tui.tui.launch import launch

    source = None if file is None and example is None else data_of(file, example)
    return launch(source, settings, **display)


def _is_piped(stream: Any) -> bool:
    try:
        mode = os.fstat(stream.fileno()).st_mode
    except (OSError, ValueError, AttributeError):
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


@_command(epilog="Example: perceptron-tui train --example and --rate 0.1")
@_file_argument
@shared_options
@_json_option
@click.option("--csv", "as_csv", is_flag=True, help="Add a header, the epoch and the row.")
@click.option("--visits", is_flag=True, help="Print a line for every row visited.")
@click.option("--by-epoch", is_flag=True, help="Print a line for every epoch, with its loss.")
@click.option(
    "--worked",
    type=click.Choice(["markdown", "latex"]),
    help="Print every step, as worked by hand.",
)
@click.option("--blank", is_flag=True, help="With --worked: leave the table empty.")
@click.option("--plot", metavar="OUT", help="Draw the run as png, svg, pdf or gif.")
@click.option("--save", metavar="MODEL", help="Write the model as JSON.")
@click.option("--mistakes", metavar="OUT", help="Write the misclassified rows as CSV.")
@click.option("--predictions", metavar="OUT", help="The same, with every row.")
@click.option("--groups", is_flag=True, help="Print the groups of rows that are most often wrong.")
def train(file: str | None, example: Example, settings: Settings, **output: Any) -> int:
    """Print each update: its number, the bias and the weights."""
    from perceptron_tui.cli.training import print_training

    lines = output["as_csv"] or output["visits"] or output["by_epoch"]
    if output["as_json"] and lines:
        raise PerceptronError(
            "--json prints only the result. Leave out --csv, --visits and --by-epoch."
        )
    if output["worked"] and (output["as_json"] or lines):
        raise PerceptronError(
            "--worked prints only the answer key. Leave out --json, --csv, --visits and --by-epoch."
        )
    if output["groups"] and (output["worked"] or lines):
        raise PerceptronError(
            "--groups prints the groups in place of the updates. Leave out --csv, --visits, "
            "--by-epoch and --worked."
        )
    if output["visits"] and output["by_epoch"]:
        raise PerceptronError(
            "A line is for either a visit or an epoch. Give --visits or --by-epoch."
        )
    if output["blank"] and not output["worked"]:
        raise PerceptronError("--blank empties the table of --worked. Add --worked markdown.")
    return print_training(open_data(file, example, settings), **output)


@_command(epilog="Example: perceptron-tui repeat --random 10x2 --order random-wrong")
@_file_argument
@shared_options
@_json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print a CSV line for each run.")
@click.option(
    "--runs", type=int, metavar="N", help="How many runs, each with the next seed. [1000]"
)
@click.option("--plot", metavar="OUT", help="Draw the histogram as png, svg or pdf.")
def repeat(
    file: str | None,
    example: Example,
    settings: Settings,
    as_json: bool,
    as_csv: bool,
    runs: int | None,
    plot: str | None,
) -> int:
    """Train from many seeds, and summarize the runs."""
    from perceptron_tui.cli.training import figure_output
    from perceptron_tui.experiment import repeating

    _check_one_format(as_json, as_csv)
    if plot and plot.lower().endswith(".gif"):
        raise PerceptronError("A histogram does not move. End --plot in .png, .svg or .pdf.")
    request = Request(data_of(file, example), settings)
    workspace = open_request(request)
    figure = figure_output(workspace, plot)
    seeds = repeating.seeds_of(workspace.request, repeating.DEFAULT_RUNS if runs is None else runs)
    with ProgressLine() as line:
        outcomes = repeating.repeat(
            request,
            seeds,
            lambda share: line.show(f"{share:.0%} of {len(seeds):,} runs; Ctrl+C cancels"),
        )
    if figure:
        from perceptron_tui.figures.files import histogram_figure

        updates = [outcome.updates for outcome in outcomes]
        figure.write([histogram_figure(updates, figure.path.suffix.lower())])
        inform(f"Saved the figure as {plot}.")
    if as_json:
        print_json(repeating.summary(outcomes))
        return 0
    inform(workspace.summary)
    if as_csv:
        sys.stdout.write(repeating.outcomes_as_csv(outcomes))
    else:
        print_lines([*repeating.summary_lines(outcomes), "", *repeating.histogram(outcomes)])
    return 0


@_command(epilog="Example: perceptron-tui inspect --example iris")
@_file_argument
@shared_options
@_json_option
def inspect(file: str | None, example: Example, settings: Settings, as_json: bool) -> int:
    """Show how the file is read."""
    from perceptron_tui.data.inspection import inspection, inspection_report
    from perceptron_tui.data.roles import assign_roles
    from perceptron_tui.readers.formats import read_table

    inform(*settings.unused_by("inspect", {*_READING, *_CHOOSING.split()}))
    with ProgressLine() as progress:
        table = read_table(source_of(file, example), settings.data, progress.reading)
    roles = assign_roles(table, settings.data)
    if as_json:
        print_json(inspection(table, roles, settings.data))
    else:
        print_lines(inspection_report(table, roles, settings.data))
    return 0


@_command(
    short_help="Say whether the classes can be separated.",
    epilog="Example: perceptron-tui diagnose --example noisy",
)
@_file_argument
@shared_options
@_json_option
@click.option("--csv", "as_csv", is_flag=True, help="List rows whose removal makes it separable.")
@click.option(
    "--seconds",
    type=click.FloatRange(0, 1e6, min_open=True),
    default=30,
    metavar="S",
    help="The time limit for each part of the diagnosis. [30]",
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

    _check_one_format(as_json, as_csv)
    inform(*settings.unused_by("diagnose", {*_CONVENTIONS.split(), *_data_options(example)}))
    workspace = open_data(file, example, settings)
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


@_command(epilog="Example: perceptron-tui audit --example noisy")
@_file_argument
@shared_options
@_json_option
@click.option("--csv", "as_csv", is_flag=True, help="List every row as CSV.")
def audit(
    file: str | None, example: Example, settings: Settings, as_json: bool, as_csv: bool
) -> int:
    """Rank the rows by how doubtful their labels are."""
    from perceptron_tui.auditing.findings import audit as audit_labels
    from perceptron_tui.auditing.findings import audit_as_csv, report, verdict
    from perceptron_tui.session.walk import cells_of

    _check_one_format(as_json, as_csv)
    inform(*settings.unused_by("audit", _data_options(example) - _SCALING))
    workspace = open_data(file, example, settings)
    with ProgressLine() as line:
        found = audit_labels(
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


@_command(epilog="Example: perceptron-tui predict model.json new.csv")
@click.argument("model")
@_file_argument
@shared_options
@_json_option
@click.option("--columns", metavar="COL,COL|all", help="Add these columns of FILE to the CSV.")
def predict(
    model: str,
    file: str | None,
    example: Example,
    settings: Settings,
    as_json: bool,
    columns: str | None,
) -> int:
    """Classify the rows of a file with a saved model.

    The model fixes the columns, classes and scaling; only the options on how to read FILE apply.
    """
    from perceptron_tui.explain.prediction import Prediction, columns_named
    from perceptron_tui.model.file import Model
    from perceptron_tui.readers.loading import read_new_rows

    if as_json and columns is not None:
        raise PerceptronError("--columns adds columns to the CSV output. Leave out --json.")
    inform(*settings.unused_by("predict", {*_READING, "missing"}))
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
        sys.stdout.writelines(prediction.as_csv(columns_named(rows.match.table, columns)))
        sys.stdout.flush()
    inform(*prediction.report())
    return 0


COMMANDS = [open_app, train, repeat, inspect, diagnose, audit, check, predict]


def _check_one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise PerceptronError("Give either --json or --csv, not both.")


def _data_options(example: Example) -> set[str]:
    """The options that shape the data. For random points, the seed is one of them."""
    names = {*DATA_OPTIONS, "steady", "split", "integers"}
    return names | {"seed"} if isinstance(example, RandomPoints) else names
