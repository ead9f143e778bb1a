"""The command line."""

import os
import sys
from difflib import get_close_matches
from typing import Any

import click

from perceptron_tui.cli.commands import COMMANDS
from perceptron_tui.cli.console import inform, reader_has_left
from perceptron_tui.cli.options import help_all_option, write_options
from perceptron_tui.errors import PerceptronError

# What a shell reports after SIGPIPE, for systems that have no such signal.
_PIPE_CLOSED = 141
_OWN_FLAGS = ("--help", "-h", "--help-all", "--version")
_EPILOG = """\b
COMMAND --help lists a command's own options. --version gives the version.
Exit status: 0 done, 1 did not converge or match, 2 bad input."""


class _OpenByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*self.commands, *_OWN_FLAGS):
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

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        write_options(self.commands["open"].params, ctx, formatter)


@click.group(
    cls=_OpenByDefault,
    commands=COMMANDS,
    epilog=_EPILOG,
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
    except click.ClickException as error:
        inform(f"perceptron-tui: {error.format_message()} (See perceptron-tui --help.)")
        return 2
    except PerceptronError as error:
        inform(f"perceptron-tui: {error}")
        return 2
    except MemoryError:
        inform("perceptron-tui: this machine has too little memory for that. Use less data.")
        return 2
    except OSError as error:
        if reader_has_left(error):
            return _PIPE_CLOSED
        inform(f"perceptron-tui: the output could not be written: {error.strerror}.")
        return 2
    except click.Abort:
        return 130
    return int(status or 0)
