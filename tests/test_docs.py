"""The manual's commands, examples and keys, run as they are written."""

import doctest
import inspect
import re
import shlex
from pathlib import Path

import pytest

from perceptron_tui.cli.main import main
from perceptron_tui.engine.train import train
from perceptron_tui.rules.perceptron import perceptron
from perceptron_tui.tui.commands import COMMANDS
from tests.shell import run
from tests.support import ROOT
from tests.tui.driving import opened

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
}
MANUAL = "\n".join(PAGES.values())
SESSIONS = re.findall(r"```console\n(.*?)```", MANUAL, re.S)
# A command that opens the app, and the table of keys that follows it.
WALKS = dict(
    re.findall(r"```sh\nperceptron-tui (.*)\n```[^#|]*((?:\| Keys .*\n)(?:\|.*\n)+)", MANUAL)
)
KEY_NAMES = {"Enter": "<enter>", "Esc": "<escape>", "Up": "<up>", "Down": "<down>"}


@pytest.mark.parametrize("session", SESSIONS, ids=lambda session: session.split("\n")[0][:50])
def test_commands_print_what_the_page_says(session, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("mine.txt").write_text(
        re.search("```text(.*?)```", PAGES["docs/your-program.md"], re.S)[1]
    )
    _, printed, _ = run("\n".join(re.findall(r"^\$ (.*)", session, re.M)), capfd)
    assert printed == re.sub(r"^\$ .*\n", "", session, flags=re.M)


async def follow(user, table):
    for line in table.splitlines()[2:]:
        keys, _, shown = (cell.strip() for cell in line.split("|")[1:-1])
        await user.types(*(KEY_NAMES.get(key, key.strip("`")) for key in keys.split()))
        await user.sees(shown.strip("`"), gone="running")
        await user.sees(gone="Working...")


@pytest.mark.parametrize("arguments", [name for name in WALKS if name != "flowers.csv"])
async def test_the_keys_show_what_the_guide_says(arguments):
    words = shlex.split(arguments)
    options = {flag[2:]: value for flag, value in zip(words[::2], words[1::2], strict=True)}
    async with opened(options.pop("example"), (120, 40), **options) as user:
        await follow(user, WALKS[arguments])


async def test_the_guide_corrects_a_label(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    right = (ROOT / "sample_data/iris.csv").read_text().splitlines()
    mistyped = [*right[:10], right[10].replace("setosa", "virginica"), *right[11:]]
    Path("flowers.csv").write_text("\n".join(mistyped) + "\n")
    async with opened("flowers.csv", (120, 40)) as user:
        await follow(user, WALKS["flowers.csv"])
    assert Path("flowers-edited.csv").read_text().splitlines() == right
    assert Path("flowers.csv").read_text().splitlines() == mistyped


def test_the_example_program_has_the_bug_that_the_readme_shows(capfd):
    assert main(["check", "--run", str(ROOT / "docs/my_perceptron.py"), "--json"]) == 1
    assert '"bias_sign"' in capfd.readouterr().out


def test_the_python_examples_give_what_the_guide_says(monkeypatch):
    monkeypatch.chdir(ROOT)
    outcome = doctest.testfile("docs/notebooks.md", module_relative=False, encoding="utf-8")
    assert (outcome.failed, outcome.attempted > 5) == (0, True)


def test_the_reference_lists_exactly_the_apps_keys():
    section = PAGES["docs/reference/app.md"].split("\n## ")[1]
    listed = re.findall(r"^\| `(.+?)` \| (.*) \|$", section, re.M)
    assert listed == [(command.key, command.help) for command in COMMANDS.values() if command.keys]


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


def test_the_reference_lists_exactly_the_commands_options(capsys):
    for command in ["", "train", "repeat", "inspect", "diagnose", "audit", "check", "predict"]:
        assert main([*command.split(), "--help-all"]) == 0
    real = options_in(capsys.readouterr().out) | {"--help-all"}
    reference = PAGES["docs/reference/commands.md"] + PAGES["docs/reference/checking.md"]
    assert options_in(reference) == real
    assert options_in(MANUAL) == real


def test_links_lead_somewhere():
    for name, page in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]+)#?([^)]*)\)", page):
            text = ((ROOT / name).parent / target).read_text(encoding="utf-8")
            headings = re.findall(r"^#+ (.*)", text, re.M)
            assert anchor in ["", *(heading.lower().replace(" ", "-") for heading in headings)]


def test_the_architecture_page_names_every_folder():
    folders = {path.parent.name for path in ROOT.glob("src/perceptron_tui/*/__init__.py")}
    assert set(re.findall(r"`(\w+)/`", PAGES["docs/architecture.md"])) - {"tests"} == folders


def test_the_methods_page_shows_the_code_that_runs():
    assert inspect.getsource(train) in PAGES["docs/reference/methods.md"]
    assert inspect.getsource(perceptron) in PAGES["docs/reference/methods.md"]
