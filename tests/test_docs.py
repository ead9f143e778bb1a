"""The manual's commands, examples and keys, run as they are written."""

import doctest
import inspect
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from perceptron_tui.cli.main import main
from perceptron_tui.engine.train import train
from perceptron_tui.experiment.settings import OPTIONS
from perceptron_tui.rules.perceptron import perceptron
from perceptron_tui.tui.commands import COMMANDS
from tests.support import ROOT
from tests.tui.driving import opened

PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
SESSIONS = [
    block
    for _, page in sorted(PAGES.items())
    for block in re.findall(r"```console\n(.*?)```", page, re.S)
]
TOUR = dict(
    re.findall(r"```sh\nperceptron-tui (.*?)\n```(.*?)(?=\n## |\Z)", PAGES["tour.md"], re.S)
)
KEY_NAMES = {"Enter": "<enter>", "Esc": "<escape>", "Up": "<up>", "Down": "<down>"}


def table_rows(text):
    rows = [
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in text.splitlines()
        if line[:1] == "|"
    ]
    assert len(rows) > 2
    return rows[2:]


@pytest.mark.parametrize("session", SESSIONS, ids=lambda session: session.split("\n")[0][:50])
def test_commands_print_what_the_page_says(session, tmp_path):
    commands = "\n".join(re.findall(r"^\$ (.*)", session, re.M))
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    ran = subprocess.run(
        commands, shell=True, cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert ran.stdout == re.sub(r"^\$ .*\n", "", session, flags=re.M)


async def follow(user, text):
    for keys, _, shown in table_rows(text):
        await user.types(*(KEY_NAMES.get(key, key.strip("`")) for key in keys.split()))
        await user.sees(shown.strip("`"), gone="running")
        await user.sees(gone="Working...")


@pytest.mark.parametrize("arguments", [name for name in TOUR if name != "flowers.csv"])
async def test_the_tour(arguments):
    words = shlex.split(arguments)
    options = {flag[2:]: value for flag, value in zip(words[::2], words[1::2], strict=True)}
    async with opened(options.pop("example"), (120, 40), **options) as user:
        await follow(user, TOUR[arguments])


async def test_the_tour_corrects_a_label(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    right = (ROOT / "sample_data/iris.csv").read_text().splitlines()
    slipped = [*right[:10], right[10].replace("setosa", "virginica"), *right[11:]]
    Path("flowers.csv").write_text("\n".join(slipped) + "\n")
    async with opened("flowers.csv", (120, 40)) as user:
        await follow(user, TOUR["flowers.csv"])
    assert Path("flowers-edited.csv").read_text().splitlines() == right
    assert Path("flowers.csv").read_text().splitlines() == slipped


def test_the_python_page(monkeypatch):
    monkeypatch.chdir(ROOT)
    outcome = doctest.testfile("docs/python.md", module_relative=False)
    assert (outcome.failed, outcome.attempted > 5) == (0, True)


def test_the_worked_examples(write, capsys):
    table = PAGES["conventions.md"].split("## Worked examples")[1].split("\n## ")[0]
    for _, rows, options, updates, weights in table_rows(table):
        path = write(rows.strip("`").replace("; ", "\n"))
        main(["train", str(path), "--json", *options.strip("`").split()])
        found = json.loads(capsys.readouterr().out)
        assert found["updates"] == int(updates)
        assert " ".join(map(str, [found["bias"], *found["weights"]])) == weights.strip("`")


def test_every_key_and_option_is_in_the_manual():
    rows = [f"| `{c.key}` | {c.help} |" for c in COMMANDS.values() if c.keys]
    assert [row for row in rows if row not in PAGES["app.md"]] == []
    assert [o.flag for o in OPTIONS.values() if f"`{o.flag}" not in PAGES["commands.md"]] == []


def test_links_lead_somewhere():
    for name, page in PAGES.items():
        folder = ROOT if name == "README.md" else ROOT / "docs"
        for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page):
            headings = re.findall(r"^#+ (.*)", (folder / target).read_text(), re.M)
            assert anchor in ["", *(heading.lower().replace(" ", "-") for heading in headings)]


def test_the_algorithm_page_shows_the_rule_that_runs():
    assert inspect.getsource(train) in PAGES["algorithm.md"]
    assert inspect.getsource(perceptron) in PAGES["algorithm.md"]
