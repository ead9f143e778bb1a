from perceptron_tui import Dataset
from tests.tui.driving import opened


async def test_one_key_takes_each_offer():
    data = Dataset.from_arrays([n % 7 for n in range(175)], [n % 25 == 3 for n in range(175)])
    async with opened(data, epochs="5") as user:
        await user.types("c")
        await user.sees("always guessing", "--steady.")
        await user.types("!", "c")
        await user.sees("never predicts", "--balance.")
        await user.types("!")
        rule = user.debugger.workspace.settings.rule
        assert (rule.keep, rule.order, rule.balance) == ("average", "shuffle", True)
