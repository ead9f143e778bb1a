import pytest

from perceptron_tui import Rule
from perceptron_tui.experiment.settings import OPTIONS, Settings
from tests.support import XOR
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
        (["1", "<down>", "<down>", " "], {"bias": "none"}),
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
        reached = {"steady"}  # It has a key of its own.
        for _ in range(len(OPTIONS) - 1):
            await user.types("<down>")
            option = user.app.focused.option
            await user.sees(f"{option.flag[2:]} ┃", option.help)
            reached.add(option.name)
        assert reached == set(OPTIONS)


TO_RULE = ["<down>"] * 4


async def test_the_defaults_follow_the_rule_and_do_not_count_as_typed():
    async with opened("and") as user:
        await user.types("t", *TO_RULE, "w")
        await user.sees("rate 2", "bias none", "tie positive")
        assert await applied(user) == {"rule": "winnow"}
        await user.types("t", *TO_RULE, "pe")
        await user.sees("rate 1", "bias one", "tie mistake")
        assert await applied(user) == {}


async def test_a_choice_outlasts_a_rule_whose_default_it_is():
    async with opened("and", tie="positive") as user:
        await user.types("t", *TO_RULE, "w")
        await user.sees("bias none")
        await user.types("b")
        await user.sees("bias one")
        assert await applied(user) == {"rule": "batch", "tie": "positive"}


async def test_one_rules_default_can_be_chosen_under_another():
    async with opened("and", rule="winnow", tie="mistake") as user:
        await user.types("t")
        assert await applied(user) == {"rule": "winnow", "tie": "mistake"}


def test_a_datasets_degree_does_not_replace_the_kernels_degree():
    settings = Settings.of(Rule(kernel="poly")).with_transform(XOR.preprocessor)
    assert (settings.rule.degree, settings.data.degree) == (2, 1)


async def test_after_a_limit_the_form_opens_on_it_and_raising_it_keeps_the_place():
    async with opened("and", max_epochs="2") as user:
        await user.types("c")
        await user.sees("Not converged after 2 epochs")
        reached = user.debugger.snapshot.position
        await user.types("t", "50", "<enter>")
        await user.sees("The new run converges")
        assert reached.update > 0
        assert (await user.does()).snapshot.position == reached
        await user.types("c")
        await user.sees("Converged after 18 updates")


async def test_two_classes_can_be_chosen_by_name():
    async with opened("iris") as user:
        await user.types("Kversicolor,virginica", "<enter>")
        await user.sees("of 100 wrong")
        assert user.debugger.dataset.classes == ("versicolor", "virginica")
