"""The check command, and the options for running a user's program."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

import click

from perceptron_tui.cli.console import ProgressLine, inform, print_json, print_lines
from perceptron_tui.cli.options import (
    Command,
    Example,
    GroupedHelp,
    open_data,
    open_request,
    shared_options,
)
from perceptron_tui.errors import Cancelled, PerceptronError
from perceptron_tui.experiment.request import Request, is_program
from perceptron_tui.experiment.settings import OPTIONS, Settings
from perceptron_tui.readers.source import Source

if TYPE_CHECKING:
    from perceptron_tui.check.outcome import Check
    from perceptron_tui.check.program import Program
    from perceptron_tui.check.recording import Recording
    from perceptron_tui.experiment.workspace import Workspace

_ARGUMENTS = "program_arguments"


class RunsPrograms(GroupedHelp):
    """With --run, what follows -- belongs to the user's program."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        if any(word.partition("=")[0] == "--run" for word in args[:end]):
            args, ctx.meta[_ARGUMENTS] = args[:end], tuple(args[end + 1 :])
        return super().parse_args(ctx, args)


def program_options(command: Command) -> Command:
    """The command, of the class RunsPrograms, gets `run`, `weights`, `python` and `seconds`."""
    seconds = click.FloatRange(0, 1e6, min_open=True)
    for option in (
        click.option("--seconds", type=seconds, metavar="S", help="The limit for --run. [10]"),
        click.option("--python", metavar="PATH", help="The interpreter for --run."),
        click.option("--weights", metavar="A,B", help="Where the weights are, bias first."),
        click.option("--run", metavar="PROGRAM", help="Run a Python script or notebook."),
    ):
        command = option(command)
    return command


def program_of(
    run: str | None, weights: str | None, python: str | None, seconds: float | None
) -> "Program | None":
    if run is None:
        if python or seconds:
            inform("--python and --seconds have no effect without --run.")
        return None
    from perceptron_tui.check.program import Program

    arguments = click.get_current_context().meta.get(_ARGUMENTS, ())
    return Program(Path(run), python, seconds or Program.seconds, weights or "", arguments)


@click.command(
    cls=RunsPrograms,
    short_help="Check your own program, or the weights that it printed.",
    epilog="Example: perceptron-tui check --run mine.py",
)
@click.argument("files", nargs=-1, metavar="FILE TRACE...")
@shared_options
@program_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def check(
    files: tuple[str, ...], example: Example, settings: Settings, as_json: bool, **running: Any
) -> int:
    """Compare the weights of your own program with the right ones.

    An option that you give is never inferred. Several traces, or a folder, get a line each.
    """
    from perceptron_tui.check.grading import is_folder, traces_in
    from perceptron_tui.check.verdict import check_followable, check_trace

    program, traces = program_of(**running), files if example else files[1:]
    file = files[0] if files and not example else None
    if program and traces:
        raise PerceptronError("Give either a TRACE or --run. Put a program's arguments after --.")
    if not (program or traces):
        raise PerceptronError(
            "check needs the data (FILE or --example NAME), then the TRACE. "
            "For a Python program, give --run PROGRAM."
        )
    if files.count("-") > 1:
        raise PerceptronError("Only one of FILE and TRACE can be standard input.")
    inform(*settings.unused_by("check", set(OPTIONS) - {"test", "cutoff", "recall"}))
    if program:
        given = open_data(file, example, settings) if file or example else None
        return _check_programs(program, given, settings, as_json)
    workspace = open_data(file, example, settings)
    problem, weights = workspace.problem, running["weights"] or ""
    check_followable(problem)

    def checked(name: str) -> "Check":
        if is_program(name):
            raise PerceptronError(
                f"{name} is a program, not what one printed. To run it, give --run {name}."
            )
        with ProgressLine() as line:
            trace, watch = Source.at(name), lambda _: line.show("checking the trace")
            return check_trace(problem, settings.limits, trace, watch, settings.given, weights)

    if len(traces) == 1 and not is_folder(traces[0]):
        return _print_one(checked(traces[0]), as_json)
    names = []
    for name in traces:
        names += traces_in(name, workspace.inputs) if is_folder(name) else [name]
    return _print_many(names, checked, as_json)


def _check_programs(
    program: "Program", given: "Workspace | None", settings: Settings, as_json: bool
) -> int:
    from perceptron_tui.check.grading import is_folder, traces_in
    from perceptron_tui.check.program import record
    from perceptron_tui.check.verdict import check_runs

    def judged(recording: "Recording") -> "Check":
        workspace = given or open_request(Request(recording.dataset(), settings))
        runs = recording.runs(workspace.dataset)
        return check_runs(workspace.problem, settings.limits, runs, settings.given)

    if not is_folder(str(program.path)):
        with ProgressLine() as line:
            recording = record(program, lambda _: line.show(f"running {program.path.name}"))
        return _print_one(judged(recording), as_json)

    if not (names := list(filter(is_program, traces_in(str(program.path), [])))):
        raise PerceptronError(f"{program.path} has no .py or .ipynb file directly in it.")
    pool, abandoned = ThreadPoolExecutor(max(2, os.cpu_count() or 1)), Event()

    def recorded(name: str) -> "Recording":
        return record(replace(program, path=Path(name)), watch, in_a_copy=True)

    def watch(_share: float) -> None:
        if abandoned.is_set():
            raise Cancelled

    try:
        jobs = {name: pool.submit(recorded, name) for name in names}
        return _print_many(names, lambda name: judged(jobs.pop(name).result()), as_json)
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def _print_one(found: "Check", as_json: bool) -> int:
    if as_json:
        print_json(found.as_json())
    else:
        print_lines(found.report)
    return 0 if found.matches else 1


def _print_many(names: Iterable[str], checked: Callable[[str], "Check"], as_json: bool) -> int:
    from perceptron_tui.check.grading import grade, tally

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
