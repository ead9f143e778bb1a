"""Stepping through a user's own program. The expected weights are AND's, worked by hand."""

from pathlib import Path

import pytest

from perceptron_tui.experiment.saved import recent
from tests.support import FIRST_EIGHT
from tests.tui.driving import opened

PROGRAM = """\
open("ran", "w").close()
rows = [(0, 0, -1), (1, 0, -1), (0, 1, -1), (1, 1, 1)]
w1 = w2 = b = 0
for epoch in range(20):
    for x1, x2, y in rows:
        if y * (w1 * x1 + w2 * x2 + b) <= 0:
            w1 += y * x1
            w2 += y * x2
            b {} y
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def weights(user):
    model = user.debugger.snapshot.now.model
    return model.bias, *model.weights


async def test_a_program_runs_only_when_the_user_agrees_and_steps_both_ways():
    Path("mine.py").write_text(PROGRAM.format("+="))
    async with opened() as user:
        await user.types("mine.py", "<enter>")
        await user.sees("Run this program?")
        await user.types("<enter>")
        await user.sees(gone="Run this program?")
        assert not Path("ran").exists()
        await user.types("<enter>", "2")
        await user.sees("5 Program", "Your starting weights")
        await user.types("c")
        await user.sees("update 18", "0 of 4 wrong")
        assert weights(user) == (-4, 2, 3)
        await user.types("g4", "<enter>")
        await user.sees("Your update 4, on row 2, is correct", "> 7")
        assert weights(user) == (-2, 0, 1)
        await user.types("S1234", "2", "<enter>", "5j")
        await user.sees("update 3", "No update was found to be wrong")
    assert recent() == []


async def test_one_key_goes_to_the_first_wrong_update():
    Path("mine.py").write_text(PROGRAM.format("-="))
    async with opened("and", bias="one", size=(120, 40)) as user:
        await user.types("kmine.py", "<enter>", "2")
        await user.sees("5 Program")
        await user.types("j")
        await user.sees("is the first wrong one", "yours 1 0 0", "correct -1 0 0", "> 9 b -= y")


async def test_a_trace_is_followed_line_by_line():
    Path("out.txt").write_text("\n".join([*FIRST_EIGHT[:5], "6 9 9 9"]))
    async with opened("and", trace="out.txt", max_epochs="10") as user:
        await user.types("j")
        await user.sees("Its output", ">6 6 9 9 9", "yours 9 9 9", "correct -2 0 2")
        await user.types("S")
        await user.sees("Your update 5, on row 4, is correct")
        assert weights(user) == (-1, 1, 2)
