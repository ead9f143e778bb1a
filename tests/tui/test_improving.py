from tests.support import RARE_CLASS
from tests.tui.driving import opened


async def test_one_key_steadies_the_model_and_then_takes_the_offer(write):
    async with opened(write(RARE_CLASS)) as user:
        await user.types("!", "c")
        await user.sees("never predicts", "--balance.")
        await user.types("!")
        rule = user.debugger.workspace.settings.rule
        assert (rule.keep, rule.order, rule.balance) == ("average", "shuffle", True)
