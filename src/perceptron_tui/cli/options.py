"""The options that the commands share, as click decorators."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from perceptron_tui.cli.helping import help_all_option
from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.settings import ON, OPTIONS, Settings
from perceptron_tui.readers.examples import EXAMPLES, example_source
from perceptron_tui.readers.source import Source

Command = Callable[..., int]
Example = str | RandomPoints | None
"""What stands in place of FILE: a bundled file's name, or random points."""

PARSING_OPTIONS = ("encoding", "sheet", "format", "decimal", "labels", "separator")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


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
    for option in reversed(OPTIONS.values()):
        decorated = click.option(
            option.flag,
            option.name,
            is_flag=None if option.metavar else True,
            metavar="|".join(option.choices) or option.metavar or None,
            help=option.help + (f" [{option.default}]" if option.default else ""),
        )(decorated)
    help_text = "In place of FILE: N random rows of D features, from --seed."
    decorated = click.option("--random", metavar="NxD", help=help_text)(decorated)
    help_text = f"In place of FILE: {', '.join(EXAMPLES)}."
    return click.option("--example", metavar="NAME", help=help_text)(decorated)


def check_one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise PerceptronError("Give either --json or --csv, not both.")


def options_of_the_data(example: Example) -> set[str]:
    """Those that make this data. For random points, the seed is one."""
    names = {name for name, option in OPTIONS.items() if option.group == "data"}
    return names | {"seed"} if isinstance(example, RandomPoints) else names


def data_of(file: str | None, example: Example) -> Source | RandomPoints:
    if not isinstance(example, RandomPoints):
        return source_of(file, example)
    if file is not None:
        raise PerceptronError(f"Give either {file} or --random {example.shape}, not both.")
    return example


def source_of(file: str | None, example: Example) -> Source:
    if isinstance(example, RandomPoints):
        raise PerceptronError("This command reads a file, and --random makes none. Name a FILE.")
    if file is not None and example is not None:
        raise PerceptronError(f"Give either {file} or --example {example}, not both.")
    if example is not None:
        return example_source(example)
    if file is None:
        raise PerceptronError("Name a FILE, or - for standard input, or give --example and.")
    return Source.at(file)
