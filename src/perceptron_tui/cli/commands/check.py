"""The `check` command."""

from typing import Any

import click

from perceptron_tui.cli.console import ProgressLine, inform, print_json, print_lines
from perceptron_tui.cli.helping import GroupedHelp
from perceptron_tui.cli.opening import workspace_of
from perceptron_tui.cli.options import Example, json_option, shared_options
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.source import Source
from perceptron_tui.debugger.settings import OPTIONS, Settings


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

    Options that you give bind; the others are inferred. Several traces get a line each.
    """
    from perceptron_tui.analysis.checking.verdict import Check, check_followable, check_trace

    traces = files if example else files[1:]
    if not traces:
        raise PerceptronError("check needs the data (FILE or --example NAME), then the TRACE.")
    if files.count("-") > 1:
        raise PerceptronError("Only one of FILE and TRACE can be standard input.")
    inform(*settings.unused_by("check", set(OPTIONS) - {"test"}))
    problem = workspace_of(None if example else files[0], example, settings).problem
    check_followable(problem)

    def checked(name: str) -> Check:
        with ProgressLine() as line:
            return check_trace(
                problem,
                settings.limits,
                Source.at(name),
                lambda _: line.show("checking the trace"),
                settings.given,
            )

    if len(traces) == 1:
        found = checked(traces[0])
        if as_json:
            print_json(found.as_json())
        else:
            print_lines(found.report)
        return 0 if found.matches else 1

    status, entries = 0, []
    for name in traces:
        entry: dict[str, Any]
        try:
            found = checked(name)
        except PerceptronError as error:
            status, entry, words = 2, {"verdict": None, "error": str(error)}, f"error. {error}"
        else:
            status, entry = max(status, 0 if found.matches else 1), found.as_json()
            words = found.summary
        entries.append({"trace": name, **entry})
        if not as_json:
            print_lines([f"{name}: {words}"])
    if as_json:
        print_json({"traces": entries})
    return status
