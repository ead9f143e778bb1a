from fractions import Fraction

import pytest

from perceptron_tui import Rule
from perceptron_tui.model.linear import Linear
from perceptron_tui.session.shown import Fork
from perceptron_tui.tui.actions.checking import go_to_finding
from tests.support import FIRST_EIGHT
from tests.tui.driving import opened


def line(*numbers):
    return Linear.of(list(map(Fraction, numbers)), Rule().criterion)


@pytest.mark.parametrize("options", [{}, {"rate": "2"}])
async def test_both_lines_show_only_at_the_update_where_they_part(options):
    async with opened("and") as user:
        await user.types("v")
        go_to_finding(user.app.controller, 5, options, Fork(5, line(-1, 2, 1), line(-1, 1, 2)))
        await user.sees("update 5 epoch", "⠒⠒ yours ⠒⠒ right", gone="not in view")
        await user.types("s")
        await user.sees("update 6 epoch", gone="yours")


async def test_typed_numbers_are_a_trace_unless_a_file_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with opened("and") as user:
        await user.types("k", "-2 1 2", "<enter>")
        await user.sees("It matches under --tie negative", "update 8")
        (tmp_path / "-2 1 2").write_text("-4 2 3")
        await user.types("<escape>", "k", "<enter>")
        await user.sees("It matches, through 18 updates")


async def test_a_mistyped_name_is_not_taken_for_numbers():
    async with opened("and") as user:
        await user.types("k", "run 1, try 2.txt", "<enter>")
        await user.sees("no such file")


async def test_a_folder_gets_a_line_for_each_trace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t").mkdir()
    (tmp_path / "t" / "[b]a.txt").write_text("-4 2 3")
    (tmp_path / "t" / "b.txt").write_text("\n".join(FIRST_EIGHT))
    async with opened("and") as user:
        await user.types("k", "t", "<enter>")
        await user.sees("[b]a.txt: match", "b.txt: stopped_early", "2 traces: 1 match, 1 stopped")
        screen = "\n".join(user.lines)
        assert screen.index("2 traces") < screen.index("b.txt: stop") < screen.index("a.txt: match")


async def test_the_sum_of_the_next_update_does_not_wrap():
    async with opened("and") as user:
        await user.types("k", "w = [1, 3] b = -3", "<enter>")
        await user.sees("The next update would be", "before")
        top = next(at for at, line in enumerate(user.lines) if "│   before" in line)
        assert "row" in user.lines[top + 1]
        assert "after" in user.lines[top + 2]
