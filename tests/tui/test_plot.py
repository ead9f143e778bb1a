"""The plot and the learning curve, on the screen."""

import re

import pytest

from perceptron_tui import Dataset
from tests.tui.driving import opened


def underlined(user):
    lines = user.app.screen.query_one("Plot").lines
    return sorted("".join(text for line in lines for text, style in line if style.underline))


async def test_regions_are_named_and_a_point_of_a_third_class_leaves_the_previous_run():
    async with opened("clouds", size=(120, 40)) as user:
        await user.types("c")
        await user.sees("converged", "<a>", "<b>", "<c>")
        await user.types("D", "3")
        await user.sees("1 edit", "previous run")
        assert user.debugger.dataset.codes[-1] == 2


def marked_wrong(user):
    lines = user.app.screen.query_one("Plot").lines
    return {
        (text[0], style.color) for line in lines for text, style in line if text and style.reverse
    }


def text_of(pane):
    return "\n".join("".join(text for text, _ in line) for line in pane.lines)


async def test_every_class_has_a_lane_and_is_marked_wrong_only_once_there_is_a_line():
    async with opened("iris", size=(120, 40)) as user:
        assert marked_wrong(user) == set()
        await user.types("s")  # Now setosa wins every row.
        await user.sees("Margin of each row", "wrong ┊ right")
        marks, colours = zip(*marked_wrong(user), strict=True)
        assert (sorted(marks), len(set(colours))) == (["+", "x"], 2)
        text = text_of(user.app.screen.query_one("Plot"))
        assert text.index("setosa") < text.index("versicolor") < text.index("virginica")


async def test_an_update_names_its_three_arrows():
    async with opened("and", size=(120, 40)) as user:
        await user.types(*"sssss")
        await user.sees("update 5")
        text = text_of(user.app.screen.query_one("Plot"))
        assert all(name in text for name in ("old w", "y·x", "new w"))


async def test_a_short_run_can_go_by_epoch():
    async with opened("and", size=(120, 40)) as user:
        await user.types("c")
        await user.sees("converged", "Wrong rows by update", "best yet")
        user.app.screen.query_one("CurvePane").action_switch_axis()
        await user.sees("Wrong rows by epoch")


async def test_the_curve_shows_the_loss_of_adaline():
    data = Dataset.from_arrays([[1], [-2]], [1, -1])
    async with opened(data, size=(120, 40), rule="adaline", rate="0.1") as user:
        await user.types("s")
        await user.sees("update 1", "mean squared error")
        # The bias and the weight are both 0.1, so the errors are 0.8 and -0.9.
        losses = [point.loss for point in user.debugger.snapshot.curve.updates]
        assert losses == pytest.approx([1, 0.725])


async def test_one_feature_has_a_region_for_each_class():
    data = Dataset.from_arrays([[-1], [0], [1]], ["low", "mid", "top"])
    async with opened(data, size=(120, 40)) as user:
        await user.types("c")
        await user.sees("converged", "<low>", "<mid>", "<top>")


async def test_only_rows_with_any_alpha_are_underlined():
    # Li Hang's example 2.2 ends with α = (2, 0, 5).
    data = Dataset.from_arrays([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    async with opened(data, kernel="linear") as user:
        assert underlined(user) == []
        await user.types("c")
        await user.sees("converged")
        assert underlined(user) == ["+", "o"]


async def test_points_can_be_drawn_under_a_kernel_and_a_vote():
    async with opened("plane", size=(120, 40), kernel="rbf", keep="vote") as user:
        await user.types("v", "v", "1", *["<right>"] * 6, "2")
        await user.sees("converged", "2 edits")
        assert underlined(user) == ["+", "o"]


async def test_a_long_previous_run_is_cut_off_where_this_one_ends():
    async with opened("xor", size=(120, 40), order="shuffle", epochs="300") as user:
        await user.does("Run to end", "Leave out", "Run to end")
        await user.sees("converged", "the previous run is dotted")
        ticks = re.findall(r"\d+", text_of(user.app.screen.query_one("CurvePane")).splitlines()[-1])
        assert 0 < int(ticks[-1]) < 1.2 * user.debugger.snapshot.position.update


async def test_the_narrow_lanes_explain_both_marks_of_a_diagnosis():
    async with opened("iris", positive="virginica", negative="versicolor") as user:
        await user.types("d")
        await user.sees("S remove", "C conflict")
        await user.types("s1")
        await user.sees("Updates", "S remove", "C conflict")
