"""The command line: what each command takes and prints.

Each imports the layers below only when it runs, so that no command waits for another's libraries.
"""

import errno
import os
import shutil
import stat
import sys
from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from typing import Any

import click

from perceptron_tui.cli.checking import RunsPrograms, check, program_of, program_options
from perceptron_tui.cli.console import inform, print_json, print_lines, task
from perceptron_tui.cli.options import (
    Command,
    Example,
    GroupedHelp,
    data_of,
    help_all_option,
    open_data,
    open_request,
    shared_options,
    source_of,
)
from perceptron_tui.data.options import DATA_OPTIONS
from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.request import Data, Request
from perceptron_tui.experiment.settings import OPTIONS, Settings
from perceptron_tui.options import flag
from perceptron_tui.readers.source import Source

# What a shell reports after SIGPIPE, for systems that have no such signal.
_PIPE_CLOSED = 141
_READING = [name for name, option in OPTIONS.items() if option.subject == "Reading"]
_CHOOSING = "label features positive negative classes missing steady categories words"
_CONVENTIONS = "bias tie threshold margin start rule kernel offset decay balance"
_FORMATS = {
    "json": "--json prints only the result.",
    "worked": "--worked prints only the answer key.",
    "groups": "--groups prints the groups in place of the updates.",
    "visits": "A line is for either a visit or an epoch.",
}
_FORMATS_THAT_COMBINE = (["json", "groups"], ["visits", "csv"], ["by_epoch", "csv"])

_switch = partial(click.option, is_flag=True)


class _OpenByDefault(GroupedHelp, click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*self.commands, "--help", "-h", "--help-all", "--version"):
            near = get_close_matches(args[0], self.commands, 1, 0.75) if len(args) > 1 else []
            if near and not os.path.exists(args[0]):
                raise click.UsageError(f"There is no command '{args[0]}'. Did you mean {near[0]}?")
            args = ["open", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click would exit with 1, which here means "did not converge".
            return _PIPE_CLOSED

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_OpenByDefault,
    epilog="\b\nCOMMAND --help lists a command's own options. --version gives the version.\n"
    "Exit status: 0 done, 1 did not converge or match, 2 bad input.",
    options_metavar="",
    subcommand_metavar="[COMMAND] [FILE] [OPTIONS]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="perceptron-tui", message="%(package)s %(version)s")
@help_all_option
def cli() -> None:
    """A debugger for perceptron training. With no command, opens the app.

    \b
    Examples:
      perceptron-tui --example and         step through the AND gate
      perceptron-tui data.csv --rate 0.1   open your own file
      perceptron-tui train data.csv        print every update
    """


def main(arguments: list[str]) -> int:
    """Run a command and return its exit status."""
    try:
        status: Any = cli.main(arguments, "perceptron-tui", standalone_mode=False)
        sys.stdout.flush()
        return int(status or 0)
    except click.Abort:
        return 130
    except click.ClickException as error:
        message = f"{error.format_message()} (See perceptron-tui --help.)"
    except PerceptronError as error:
        message = str(error)
    except MemoryError:
        message = "this machine has too little memory for that. Use less data."
    except OSError as error:
        on_windows = error.errno == errno.EINVAL and stat.S_ISFIFO(os.fstat(1).st_mode)
        if on_windows or isinstance(error, BrokenPipeError):
            return _PIPE_CLOSED
        message = f"the output could not be written: {error.strerror}."
    inform(f"perceptron-tui: {message}")
    return 2


def _command(example: str, *first: str, **details: Any) -> Callable[[Command], click.Command]:
    """Add a command that takes the arguments `first`, then FILE, the shared options and --json."""

    def add(function: Command) -> click.Command:
        epilog = f"Example: perceptron-tui {function.__name__} {example}"
        function = _switch("--json", help="Print one JSON object.")(function)
        function = click.argument("file", required=False)(shared_options(function))
        params = [click.Argument([name]) for name in first]
        return cli.command(cls=GroupedHelp, epilog=epilog, params=params, **details)(function)

    return add


def _check_formats(**asked: Any) -> None:
    given = [name for name in (*_FORMATS, "by_epoch", "csv") if asked.get(name)]
    if len(given) > 1 and given not in _FORMATS_THAT_COMBINE:
        raise PerceptronError(f"{_FORMATS[given[0]]} Leave out {flag(given[-1])}.")


def _data_options(example: Example) -> set[str]:
    """The options that shape the data. For random points, the seed is one of them."""
    names = {*DATA_OPTIONS, "steady", "split", "integers"}
    return names | {"seed"} if isinstance(example, RandomPoints) else names


def _input_is_piped() -> bool:
    try:
        mode = os.fstat(sys.stdin.fileno()).st_mode
    except (OSError, ValueError, AttributeError):
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


@cli.command("open", cls=RunsPrograms, short_help="Open the app. This is the default.")
@click.argument("file", required=False)
@shared_options
@program_options
@click.option("--trace", metavar="FILE", help="Step through the weights that a program printed.")
@_switch("--resume", help="Return to where you left off on this file.")
@_switch("--ascii", "ascii_only", help="Draw with ASCII characters only.")
@_switch("--no-mouse", help="Do not use the mouse in the app.")
@click.option("--theme", metavar="NAME", help="A Textual theme, such as nord.")
@_switch("--json", hidden=True)
def open_app(file: str | None, example: Example, settings: Settings, json: bool, **app: Any) -> int:
    """Step through training on FILE. Acts as train when the output is not a terminal."""
    weights, trace = app.pop("weights"), app.pop("trace")
    program = program_of(app.pop("run"), weights, app.pop("python"), app.pop("seconds"))
    if sum(map(bool, [program, trace, app["resume"]])) > 1:
        raise PerceptronError("Give only one of --run, --trace and --resume.")
    if weights and not (program or trace):
        raise PerceptronError("--weights says where a program's weights are. Add --run or --trace.")
    if file is None and example is None and not program and _input_is_piped():
        file = "-"
    if json or not sys.stdout.isatty():
        from perceptron_tui.cli.training import print_training

        if program or trace:
            raise PerceptronError("The app needs a terminal. For a report, use the check command.")
        if app["resume"]:
            inform("--resume has no effect without the app, so the saved edits are not applied.")
        return print_training(open_data(file, example, settings), {"json": True} if json else {})
    from perceptron_tui.tui.launch import launch

    if file is None and example is None and not trace:
        data: Data | None = Source.file(str(program.path)) if program else None
    else:
        data = data_of(file, example)
    followed = Source.at(trace) if trace else program
    return launch(data, settings, program=followed, weights=weights or "", **app)


@_command("--example and --rate 0.1")
@_switch("--csv", help="Add a header, the epoch and the row.")
@_switch("--visits", help="Print a line for every row visited.")
@_switch("--by-epoch", help="Print a line for every epoch, with its loss.")
@click.option("--worked", type=click.Choice(["markdown", "latex"]), help="Print an answer key.")
@_switch("--blank", help="With --worked: leave the table empty.")
@click.option("--plot", metavar="OUT", help="Draw the run as png, svg, pdf or gif.")
@click.option("--save", metavar="MODEL", help="Write the model as JSON.")
@click.option("--mistakes", metavar="OUT", help="Write the misclassified rows as CSV.")
@click.option("--predictions", metavar="OUT", help="The same, with every row.")
@_switch("--groups", help="Print the groups of rows that are most often wrong.")
def train(file: str | None, example: Example, settings: Settings, **output: Any) -> int:
    """Print each update: its number, the bias and the weights."""
    from perceptron_tui.cli.training import print_training

    _check_formats(**output)
    if output["blank"] and not output["worked"]:
        raise PerceptronError("--blank empties the table of --worked. Add --worked markdown.")
    asked = {name: value for name, value in output.items() if value not in (None, False)}
    return print_training(open_data(file, example, settings), asked)


@_command("--random 10x2 --order random-wrong")
@_switch("--csv", help="Print a CSV line for each run.")
@click.option("--runs", default=1000, metavar="N", help="How many seeds to train from. [1000]")
@click.option("--plot", metavar="OUT", help="Draw the histogram as png, svg or pdf.")
def repeat(file: str | None, example: Example, settings: Settings, runs: int, **asked: Any) -> int:
    """Train from many seeds, and summarize the runs."""
    from perceptron_tui.cli.training import checked_output
    from perceptron_tui.experiment import repeating

    _check_formats(**asked)
    if (plot := asked["plot"]) and plot.lower().endswith(".gif"):
        raise PerceptronError("A histogram does not move. End --plot in .png, .svg or .pdf.")
    request = Request(data_of(file, example), settings)
    workspace = open_request(request)
    figure = None if plot is None else checked_output(workspace, "plot", plot)
    seeds = repeating.seeds_of(workspace.request, runs)
    with task(f"making {runs:,} runs (Ctrl+C cancels)") as show:
        outcomes = repeating.repeat(request, seeds, show)
    if figure:
        from perceptron_tui.figures.files import histogram_figure

        updates = [outcome.updates for outcome in outcomes]
        figure.write([histogram_figure(updates, figure.path.suffix.lower())])
        inform(f"Saved the figure as {plot}.")
    if asked["json"]:
        print_json(repeating.summary(outcomes))
        return 0
    inform(workspace.summary)
    if asked["csv"]:
        sys.stdout.write(repeating.outcomes_as_csv(outcomes))
    else:
        print_lines([*repeating.summary_lines(outcomes), "", *repeating.histogram(outcomes)])
    return 0


@_command("--example iris")
def inspect(file: str | None, example: Example, settings: Settings, json: bool) -> int:
    """Show how the file is read."""
    from perceptron_tui.data.inspection import inspection, inspection_report
    from perceptron_tui.data.roles import assign_roles
    from perceptron_tui.readers.formats import read_table

    inform(*settings.unused_by("inspect", {*_READING, *_CHOOSING.split()}))
    with task("reading") as show:
        table = read_table(source_of(file, example), settings.data, show)
    roles = assign_roles(table, settings.data)
    if json:
        print_json(inspection(table, roles, settings.data))
    else:
        print_lines(inspection_report(table, roles, settings.data))
    return 0


@_command("--example noisy", short_help="Say whether the classes can be separated.")
@_switch("--csv", help="List rows whose removal makes it separable.")
@click.option(
    "--seconds",
    type=click.FloatRange(0, 1e6, min_open=True),
    default=30,
    metavar="S",
    help="The time limit for each part of the diagnosis. [30]",
)
def diagnose(
    file: str | None, example: Example, settings: Settings, json: bool, csv: bool, seconds: float
) -> int:
    """Say whether the classes can be separated, and which rows are in the way."""
    from perceptron_tui.diagnosis.findings import Diagnosis
    from perceptron_tui.diagnosis.report import paragraphs, suspects_as_csv

    _check_formats(json=json, csv=csv)
    inform(*settings.unused_by("diagnose", {*_CONVENTIONS.split(), *_data_options(example)}))
    workspace = open_data(file, example, settings)
    if not json:
        inform(workspace.summary)
    with task("diagnosing, time used") as show:
        found = Diagnosis(workspace.dataset, settings.rule, seconds, show)
        if json:
            print_json(found.as_json())
        elif csv:
            inform(*paragraphs(found))
        else:
            print_lines(paragraphs(found))
    if csv:
        sys.stdout.write(suspects_as_csv(found))
    return 0


@_command("--example noisy")
@_switch("--csv", help="List every row as CSV.")
def audit(file: str | None, example: Example, settings: Settings, json: bool, csv: bool) -> int:
    """Rank the rows by how doubtful their labels are."""
    from perceptron_tui.auditing import findings

    _check_formats(json=json, csv=csv)
    used = _data_options(example) - {"degree", "standardize", "unscaled"}
    inform(*settings.unused_by("audit", used))
    workspace = open_data(file, example, settings)
    with task("auditing") as show:
        found = findings.audit(workspace.whole, progress=show)
    if json:
        print_json(found.as_json())
    elif csv:
        inform(workspace.summary, findings.verdict(found))
        sys.stdout.write(findings.audit_as_csv(found))
    else:
        inform(workspace.summary)
        width = shutil.get_terminal_size().columns
        print_lines(findings.report(found, workspace.cells_of, width))
    return 0


cli.add_command(check)


@_command("model.json new.csv", "model")
@click.option("--columns", metavar="COL,COL|all", help="Add these columns of FILE to the CSV.")
def predict(
    model: str, file: str | None, example: Example, settings: Settings, json: bool, columns: Any
) -> int:
    """Classify the rows of a file with a saved model.

    The model fixes the columns, classes and scaling; only the options on how to read FILE apply.
    """
    from perceptron_tui.explain.prediction import Prediction, columns_named
    from perceptron_tui.model.file import Model
    from perceptron_tui.readers.loading import read_new_rows

    if json and columns is not None:
        raise PerceptronError("--columns adds columns to the CSV output. Leave out --json.")
    inform(*settings.unused_by("predict", {*_READING, "missing"}))
    trained = Model.read(Source.at(model))
    with task("reading") as show:
        rows = read_new_rows(source_of(file, example), trained.preprocessor, settings.data, show)
    inform(*rows.notices)
    prediction = Prediction.of(trained, rows)
    if json:
        print_json(prediction.as_json())
    else:
        sys.stdout.writelines(prediction.as_csv(columns_named(rows.match.table, columns)))
        sys.stdout.flush()
    inform(*prediction.report())
    return 0
