import pytest

from perceptron_tui.debugger.settings import OPTIONS
from tests.tui.driving import opened


async def applied(user):
    await user.types("<enter>")
    await user.sees("update 0", gone="Esc cancel")
    return user.debugger.workspace.settings.texts


@pytest.mark.parametrize(
    ("keys", "wanted"),
    [
        (["0.1"], {"rate": "0.1"}),
        (["<delete>", "<down>", "<tab>", "none"], {"bias": "none"}),
        (["1", "<down>", "<down>", "<left>"], {"bias": "radius"}),
        (["1", "<down>", "<down>", " ", "<down>", "<enter>"], {"bias": "none"}),
        (["1", *["<up>"] * 3, "2", "<up>", " "], {"degree": "2", "standardize": "yes"}),
        (["1", "<up>", "<enter>", "<down>", "3"], {"threshold": "3"}),
    ],
)
async def test_keys_sent_in_one_burst_set_options(keys, wanted):
    async with opened("and", rate="0.5") as user:
        await user.types("t", *keys)
        assert await applied(user) == wanted


async def test_a_folded_option_is_named_and_kept():
    async with opened("and", seed="7", order="shuffle") as user:
        await user.types("t2")
        await user.sees("More seed 7", "--rate 2 --order shuffle --seed 7")
        assert await applied(user) == {"rate": "2", "order": "shuffle", "seed": "7"}


async def test_an_error_stays_in_the_dialog_and_escape_changes_nothing():
    async with opened("and") as user:
        await user.types("t", *["<up>"] * 3, "[/]", "<enter>")
        await user.sees("--degree needs a whole number, not '[/]'", "Esc cancel")
        await user.types("<escape>")
        await user.sees("update 0", gone="Esc cancel")
        assert user.debugger.workspace.settings.texts == {}


async def test_every_option_comes_into_view_on_the_smallest_screen():
    async with opened("and", size=(60, 18)) as user:
        await user.types("t", "<up>", " ")
        reached = set()
        for _ in OPTIONS:
            await user.types("<down>")
            option = user.app.focused.option
            await user.sees(f"┃ {option.flag[2:]}", option.help)
            reached.add(option.name)
        assert reached == set(OPTIONS)
