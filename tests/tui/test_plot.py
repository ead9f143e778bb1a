"""The plot under many classes, kernels and the vote."""

from perceptron_tui import Dataset
from tests.tui.driving import opened


def underlined(user):
    lines = user.app.screen.query_one("Plot").lines
    return sorted("".join(text for line in lines for text, style in line if style.underline))


async def test_regions_are_named_and_a_point_of_a_third_class_leaves_a_ghost():
    async with opened("clouds", size=(120, 40)) as user:
        await user.types("c")
        await user.sees("converged", "<a>", "<b>", "<c>")
        await user.types("D", "3")
        await user.sees("1 edit", "earlier run")
        assert user.debugger.dataset.codes[-1] == 2


async def test_many_features_follow_the_class_of_the_row():
    async with opened("iris", size=(120, 40)) as user:
        await user.types("ss")  # The second update is on a versicolor, which setosa had won.
        await user.sees("versicolor against setosa")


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
