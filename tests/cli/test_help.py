import re

import click
import pytest

from perceptron_tui.cli.main import cli, main


@pytest.fixture(params=["", *cli.commands])
def command(request, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    return request.param


def flags_of(command):
    parameters = cli.commands[command or "open"].params
    return {p.opts[0] for p in parameters if isinstance(p, click.Option) and not p.hidden}


def test_help_fits_two_screens_and_names_every_option(command, capsys):
    assert main([*command.split(), "--help"]) == 0
    text = capsys.readouterr().out
    assert len(text.splitlines()) <= 48
    assert max(map(len, text.splitlines())) <= 80
    assert flags_of(command) <= set(re.findall(r"--[\w-]+", text))


def test_the_full_help_explains_every_option_once(command, capsys):
    assert main([*command.split(), "--help-all"]) == 0
    explained = re.findall(r"^  (--[\w-]+)", capsys.readouterr().out, re.M)
    assert sorted(explained) == sorted(flags_of(command))
