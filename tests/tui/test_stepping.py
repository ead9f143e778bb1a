import numpy as np
import pytest

from perceptron_tui import Dataset
from perceptron_tui.tui.commands import COMMANDS
from tests.support import clouds
from tests.tui.driving import opened


async def test_keys_move_by_update_row_and_epoch():
    async with opened("and") as user:
        await user.sees("paused and.txt update 0", "no line")
        await user.types("ssss")
        await user.sees("update 4 epoch 2 1 of 4 wrong", "> 4 2 2 -2 0 1")
        await user.sees("before -1 1 1 score -1 + 1×1 + 1×0 = 0 on the line")
        await user.sees("- row 2 1 1 0", "after -2 0 1 score -2 right")
        await user.types("n")
        await user.sees("update 4", "No update: row 3")
        await user.types("NS")
        await user.sees("update 3 epoch 2")
        await user.types("e")
        await user.sees("update 5 epoch 2", "Epoch 2 made 3 updates, and 2 rows are wrong")
        await user.types("E")
        await user.sees("update 2 epoch 1")
        await user.types("c")
        await user.sees("converged and.txt update 18 epoch 9", "Converged after 18 updates")
        await user.types("C")
        await user.sees("update 0", "1 1 1 -1 0 0")
        await user.types("g10", "<enter>", "s")
        await user.sees("update 11 ")
        await user.types("0")
        await user.sees("update 0", gone="1 1 1 -1 0 0")


async def test_buttons_and_the_table_move_the_whole_screen():
    async with opened("and") as user:
        for name in ("s Step", "s Step", "s Step", "S Back"):
            await user.clicks(name)
        await user.sees("update 2 ")
        await user.types("<up>")
        await user.sees("update 1 ", "row 1 is class -1")
        await user.types("<end>")
        await user.sees("update 3 ")
        await user.clicks("2      1    4")
        await user.sees("update 2 ")
        await user.clicks("0 Reset")
        await user.sees("update 0")
        await user.types("--")
        await user.clicks("r Run")
        await user.sees("running", "Pause")
        await user.clicks("r Pause")
        await user.sees("paused")
        await user.types("+++++++r")
        await user.sees("converged")
        await user.clicks("3 Results")
        await user.clicks("G Groups")
        await user.clicks("2 Samples")
        await user.clicks("a All rows")
        await user.sees("4 rows", "Flip label")
        await user.clicks("o Open")
        await user.sees("Examples")


async def test_a_cycle_and_a_limit_pause_and_point_to_the_diagnosis():
    async with opened("xor", max_epochs="5") as user:
        await user.types("c")
        await user.sees("cycle xor.txt update 4", "repeat every epoch", "Press d to see why")
        await user.types("c")
        await user.sees("limit xor.txt update 20")
        await user.types("c")
        await user.sees("limit xor.txt update 40")


async def test_a_run_to_the_end_can_be_paused():
    async with opened("noisy", order="shuffle", epochs="1000000000") as user:
        for key in ("r", "<ctrl+c>"):
            await user.types("c")
            await user.sees("running")
            await user.types(key)
            await user.sees("paused")
            shown = user.debugger.snapshot.position.update
            assert (await user.does("Step")).snapshot.position.update == shown + 1


async def test_many_features_scroll_sideways_and_show_the_largest_terms():
    X, y, _ = clouds(50, 60)
    async with opened(Dataset.from_arrays(X, y)) as user:
        await user.types("ss")
        await user.sees("Score of each row", "...", "w1")
        await user.types(*["<shift+right>"] * 4)
        await user.sees("w60", gone="w1 ")
        await user.types("v1")
        await user.sees("x2 against x1 at row 3")
        await user.types("v37,x9", "<enter>")
        await user.sees("x9 against x7")


@pytest.mark.parametrize(
    "values",
    [
        [[1], [2]],
        [[5, 5], [5, 5]],
        [[1e99, -1e-99], [-1e99, 1e-99]],
        [[0, 0, 0], [0, 0, 0]],
        [[1e18, 0], [1e18 + 256, 1]],
    ],
)
async def test_odd_data_survives_every_view_and_size(values):
    async with opened(Dataset.from_arrays(np.array(values), [0, 1]), max_epochs="3") as user:
        await user.types("sv1sc341")
        for size in ((120, 40), (60, 18), (5, 2), (250, 70), (30, 8)):
            await user.pilot.resize_terminal(*size)
        await user.sees("Too small")
        await user.pilot.resize_terminal(80, 40)
        await user.types("a", "<enter>")
        await user.sees("Row 1 at update", "Most influential rows")
        assert "nan" not in user.text


async def test_help_and_the_palette_offer_every_command():
    async with opened("and", size=(100, 90)) as user:
        await user.types("?")
        await user.sees(*(f"{each.key} {each.help}" for each in COMMANDS.values() if each.keys))
        assert {each.help for each in COMMANDS.values()} == {
            each.help for each in user.app.screen_stack[0].commands()
        }
        await user.types("<escape>", "<ctrl+p>", "Epoch (e")
        await user.sees("Finish the epoch", gone="All rows")
        await user.types("<enter>")
        await user.sees("update 2 ")
