"""The `check` command."""

import click

from perceptron_tui.cli.console import ProgressLine, inform, print_json, print_lines
from perceptron_tui.cli.helping import GroupedHelp
from perceptron_tui.cli.opening import workspace_of
from perceptron_tui.cli.options import Example, json_option, shared_options
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.settings import OPTIONS, Settings
from perceptron_tui.readers.source import Source


@click.command(
    cls=GroupedHelp,
    short_help="Check the weights that your own program printed.",
    epilog="Example: python mine.py | perceptron-tui check --example and -",
)
@click.argument("files", nargs=-1, metavar="FILE TRACE...")
@shared_options
@json_option
def check(files: tuple[str, ...], example: Example, settings: Settings, as_json: bool) -> int:
    """Compare the weights that your own program printed with the right ones.

    Options that you give bind; the others are inferred. Several traces, or a folder of them, get
    a line each.
    """
    from perceptron_tui.check.grading import grade, is_folder, tally, traces_in
    from perceptron_tui.check.outcome import Check
    from perceptron_tui.check.verdict import check_followable, check_trace

    traces = files if example else files[1:]
    if not traces:
        raise PerceptronError("check needs the data (FILE or --example NAME), then the TRACE.")
    if files.count("-") > 1:
        raise PerceptronError("Only one of FILE and TRACE can be standard input.")
    inform(*settings.unused_by("check", set(OPTIONS) - {"test"}))
    workspace = workspace_of(None if example else files[0], example, settings)
    check_followable(workspace.problem)

    def checked(name: str) -> Check:
        with ProgressLine() as line:
            return check_trace(
                workspace.problem,
                settings.limits,
                Source.at(name),
                lambda _: line.show("checking the trace"),
                settings.given,
            )

    if len(traces) == 1 and not is_folder(traces[0]):
        found = checked(traces[0])
        if as_json:
            print_json(found.as_json())
        else:
            print_lines(found.report)
        return 0 if found.matches else 1

    names = []
    for name in traces:
        names += traces_in(name, workspace.inputs) if is_folder(name) else [name]
    graded = []
    for each in grade(names, checked):
        graded.append(each)
        if not as_json:
            print_lines([f"{each.name}: {each.summary}"])
    if as_json:
        print_json({"traces": [each.as_json() for each in graded]})
    else:
        print_lines([tally(graded)])
    return max(int(not each.check.matches) if each.check else 2 for each in graded)
