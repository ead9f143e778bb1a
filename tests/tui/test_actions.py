"""Named commands and the state they lead to, whatever the screen looks like."""

import pytest

from tests.tui.driving import opened


def weights(frame):
    line = frame.snapshot.now.line
    return line.bias, *line.weights


@pytest.mark.parametrize(
    ("commands", "position", "expected"),
    [
        (["Step"] * 4, (4, 6), (-2, 0, 1)),
        (["Step"] * 4 + ["Next row"], (4, 7), (-2, 0, 1)),
        (["Step"] * 4 + ["Next row", "Previous row", "Back"], (3, 5), (-1, 1, 1)),
        (["Epoch", "Epoch"], (5, 8), (-1, 1, 2)),
        (["Epoch", "Epoch", "Epoch back"], (2, 4), (0, 1, 1)),
        (["Full speed"], (18, 36), (-4, 2, 3)),
        (["Full speed", "Full speed back"], (0, 0), (0, 0, 0)),
    ],
)
async def test_moves(commands, position, expected):
    async with opened("and") as user:
        frame = await user.does(*commands)
        assert (frame.snapshot.position, weights(frame)) == (position, expected)


async def test_reset_empties_the_table_and_going_back_does_not():
    async with opened("and") as user:
        assert (await user.does("Full speed", "Full speed back")).snapshot.furthest.update == 18
        assert (await user.does("Reset")).snapshot.furthest.update == 0


async def test_the_list_filters_and_sorts():
    async with opened("and") as user:
        frame = await user.does(*["Step"] * 5, "Wrong")
        assert (frame.ranking.window(0, 9), frame.shown.selected) == ([1, 2], 1)
        assert (await user.does("Sort")).ranking.window(0, 9) == [2, 1]
        assert (await user.does("All rows", "Sort")).ranking.window(0, 9) == [0, 3, 1, 2]


async def test_an_edit_restarts_the_run_and_can_be_undone():
    async with opened("xor") as user:
        frame = await user.does("Epoch", "Flip")
        assert (frame.snapshot.position, frame.snapshot.dataset.labels[3]) == ((0, 0), 1)
        assert (await user.does("Full speed")).snapshot.stop.reason == "converged"
        assert (await user.does("Undo", "Full speed")).snapshot.stop.reason == "cycle"
