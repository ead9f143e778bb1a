"""The options that all commands share, and help that fits them on two screens."""

import textwrap
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.settings import OPTIONS, Settings
from perceptron_tui.options import ON, Option
from perceptron_tui.readers.examples import EXAMPLES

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
_NAME_WIDTH = 20


def shared_options(command: Command) -> Command:
    """The command gets --example or --random as `example`, and the rest as `settings`."""

    @wraps(command)
    def with_settings(**values: Any) -> int:
        if (shape := values.pop("random")) is not None:
            if values["example"] is not None:
                raise PerceptronError("Give either --example or --random, not both.")
            values["example"] = RandomPoints.parse(shape)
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
    "--help-all",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_all,
    hidden=True,
)


class GroupedHelp(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_options(self.params, ctx, formatter)


def write_options(
    parameters: Sequence[click.Parameter], ctx: click.Context, formatter: click.HelpFormatter
) -> None:
    """A command's own options come first. The top help names those of the app with the rest."""
    options = {str(p.name): p for p in parameters if isinstance(p, click.Option) and not p.hidden}
    own = [option for name, option in options.items() if name not in _SHARED]

    def under(subject: str) -> list[click.Option]:
        return [options[name] for name, option in _SHARED.items() if option.subject == subject]

    explained = {"Common options": under("Common options")}
    named = {subject: under(subject) for subject in _SUBJECTS}
    if isinstance(ctx.command, click.Group):
        named["The app"] = own
    else:
        explained = {f"Options of {ctx.command.name}": own} | explained
    if ctx.meta.get(_IN_FULL):
        explained, named = explained | named, {}

    for title, group in explained.items():
        with formatter.section(title):
            records = (option.get_help_record(ctx) for option in group)
            formatter.write_dl([record for record in records if record], col_max=_NAME_WIDTH)
    if named:
        with formatter.section("More options, which --help-all explains"):
            for title, group in named.items():
                formatter.write(_flags(title, group, formatter.width))


def _flags(title: str, options: Sequence[click.Option], width: int) -> str:
    """click's own wrapping would break a flag at its hyphen."""
    heading = f"  {title:<13}"
    lines = textwrap.wrap(
        " ".join(option.opts[0] for option in options),
        width,
        initial_indent=heading,
        subsequent_indent=" " * len(heading),
        break_on_hyphens=False,
    )
    return "\n".join(lines) + "\n"
