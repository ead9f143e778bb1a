"""Named commands and the state they lead to, whatever the screen looks like."""

from tests.tui.driving import opened


def weights(frame):
    line = frame.snapshot.now.model
    return line.bias, *line.weights


async def test_each_move_ends_where_the_run_worked_by_hand_does():
    moves = [
        (["Step"] * 4, (4, 6), (-2, 0, 1)),
        (["Step"] * 4 + ["Next row"], (4, 7), (-2, 0, 1)),
        (["Step"] * 4 + ["Next row", "Previous row", "Back"], (3, 5), (-1, 1, 1)),
        (["Epoch", "Epoch"], (5, 8), (-1, 1, 2)),
        (["Epoch", "Epoch", "Epoch back"], (2, 4), (0, 1, 1)),
        (["Run to end"], (18, 36), (-4, 2, 3)),
        (["Run to end", "Run back"], (0, 0), (0, 0, 0)),
    ]
    async with opened("and") as user:
        for commands, position, expected in moves:
            frame = await user.does("Reset", *commands)
            assert (frame.snapshot.position, weights(frame)) == (position, expected), commands
        # Going back keeps the table of updates, and a reset empties it.
        assert frame.snapshot.furthest.update == 18
        assert (await user.does("Reset")).snapshot.furthest.update == 0


async def test_an_edit_restarts_the_run_and_can_be_undone():
    async with opened("xor") as user:
        frame = await user.does("Epoch", "Flip")
        assert (frame.snapshot.position, frame.snapshot.dataset.labels[3]) == ((0, 0), 1)
        assert (await user.does("Run to end")).snapshot.stop.reason == "converged"
        assert (await user.does("Undo", "Run to end")).snapshot.stop.reason == "cycle"
