"""The options that all commands share: their help, and opening the data that they name."""

from collections.abc import Callable
from functools import wraps
from textwrap import TextWrapper
from typing import TYPE_CHECKING, Any

import click

from perceptron_tui.cli.console import inform, task
from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.settings import OPTIONS, Settings
from perceptron_tui.options import ON, Option
from perceptron_tui.readers.examples import EXAMPLES, example_source
from perceptron_tui.readers.source import Source

Command = Callable[..., int]
Example = str | RandomPoints | None
"""What stands in place of FILE: a bundled file's name, or random points."""

_EXAMPLE_HELP = f"In place of FILE: {', '.join(EXAMPLES)}."
_RANDOM_HELP = "In place of FILE: N random rows of D features, from --seed."
# In the order of --help, which has the data's options before the rule's.
_SHARED = {
    "example": Option("Common options", "NAME", _EXAMPLE_HELP, name="example"),
    **{name: option for name, option in OPTIONS.items() if option.group == "data"},
    **OPTIONS,
    "random": Option("Rows", "NxD", _RANDOM_HELP, name="random"),
}
_SUBJECTS = ("Conventions", "Other rules", "Stopping", "Rows", "Features", "Reading")
_IN_FULL = "help_all"


def shared_options(command: Command) -> Command:
    """The command gets --example or --random as `example`, and the rest as `settings`."""

    @wraps(command)
    def with_settings(**values: Any) -> int:
        if (shape := values.pop("random")) is not None:
            if values["example"] is not None:
                raise PerceptronError("Give either --example or --random, not both.")
            values["example"] = RandomPoints.parse(shape)
        elif values["example"] == "random":
            raise PerceptronError("For random points, give their number, as in --random 100x2.")
        given = {name: values.pop(name) for name in OPTIONS}
        texts = {name: ON if value is True else value for name, value in given.items() if value}
        return command(settings=Settings.parse(texts), **values)

    decorated: Command = help_all_option(with_settings)
    for option in _SHARED.values():
        decorated = click.option(
            option.flag,
            option.name,
            is_flag=None if option.metavar else True,
            metavar="|".join(option.choices) or option.metavar or None,
            help=option.help + (f" [{option.default}]" if option.default else ""),
        )(decorated)
    return decorated


def _show_all(ctx: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked:
        ctx.meta[_IN_FULL] = True
        click.echo(ctx.get_help())
        ctx.exit()


help_all_option = click.option(
    "--help-all", is_flag=True, is_eager=True, expose_value=False, callback=_show_all, hidden=True
)


class GroupedHelp(click.Command):
    """Help that explains a command's own options and the common ones, and names the rest."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        command: click.Command = self
        if isinstance(self, click.Group):  # With no command, the options are those of the app.
            self.format_commands(ctx, formatter)
            command = self.commands["open"]
        options = {
            p.name: p for p in command.params if isinstance(p, click.Option) and not p.hidden
        }
        own = [each for name, each in options.items() if name not in _SHARED]
        groups = {
            subject: [options[name] for name, each in _SHARED.items() if each.subject == subject]
            for subject in ("Common options", *_SUBJECTS)
        }
        if command is self:
            groups = {f"Options of {self.name}": own} | groups
        else:
            groups["The app"] = own
        less_common = [title for title in groups if title in (*_SUBJECTS, "The app")]
        only_named = [] if ctx.meta.get(_IN_FULL) else less_common
        for title, group in groups.items():
            if title not in only_named:
                with formatter.section(title):
                    records = filter(None, (each.get_help_record(ctx) for each in group))
                    formatter.write_dl(list(records), col_max=20)
        if only_named:
            formatter.write("\nMore options, which --help-all explains:\n")
        # click's own wrapping would break a flag at its hyphen.
        wrapper = TextWrapper(formatter.width, subsequent_indent=" " * 15, break_on_hyphens=False)
        for title in only_named:
            flags = " ".join(each.opts[0] for each in groups[title])
            formatter.write(wrapper.fill(f"  {title:<13}{flags}") + "\n")


if TYPE_CHECKING:
    from perceptron_tui.experiment.workspace import Workspace


def open_data(file: str | None, example: Example, settings: Settings) -> "Workspace":
    return open_request(Request(data_of(file, example), settings))


def open_request(request: Request) -> "Workspace":
    from perceptron_tui.experiment.workspace import open_workspace

    with task("reading") as show:
        workspace = open_workspace(request, show)
    if not len(workspace.dataset):
        raise PerceptronError("The plane is empty. Draw on it in the app, and save it with w.")
    inform(*workspace.all_notices)
    return workspace


def data_of(file: str | None, example: Example) -> Source | RandomPoints:
    if file is not None and example is not None:
        option = "--random" if isinstance(example, RandomPoints) else "--example"
        raise PerceptronError(f"Give either {file} or {option}, not both.")
    if file is not None:
        return Source.at(file)
    if example is None:
        raise PerceptronError("Name a FILE, or - for standard input, or give --example and.")
    return example if isinstance(example, RandomPoints) else example_source(example)


def source_of(file: str | None, example: Example) -> Source:
    if not isinstance(data := data_of(file, example), Source):
        raise PerceptronError("This command reads a file, and --random makes none. Name a FILE.")
    return data
