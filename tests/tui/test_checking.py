from fractions import Fraction

import pytest

from perceptron_tui import Rule
from perceptron_tui.debugger.shown import Fork
from perceptron_tui.engine.classifiers.linear import Linear
from perceptron_tui.tui.actions.checking import go_to_finding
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
