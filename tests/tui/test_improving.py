import re

from tests.support import RARE_CLASS
from tests.tui.driving import opened


async def test_one_key_steadies_the_model_and_then_takes_the_offer(write):
    async with opened(write(RARE_CLASS)) as user:
        await user.types("!")
        await user.sees("never predicts", "Press ! to balance the classes.")
        await user.types("!")
        await user.sees("Pressing ! made every class count equally.")
        rule = user.debugger.workspace.settings.rule
        assert (rule.keep, rule.order, rule.balance) == ("average", "shuffle", True)


async def test_one_key_on_overlapping_classes_lists_an_averaged_models_mistakes(write):
    # The classes change places at 30, except that every seventh row has the other label.
    rows = [(x, (x >= 30) != (x % 7 == 3)) for x in range(60)]
    path = write("x,label\n" + "".join(f"{x},{'yes' if yes else 'no'}\n" for x, yes in rows))
    async with opened(path, size=(100, 40)) as user:
        await user.types("!")
        await user.sees("finished", "wrong (average)")
        frame = user.debugger.frame
        assert (frame.shown.page, frame.snapshot.rule.keep) == ("Samples", "average")
        model, features = frame.snapshot.kept.model, frame.snapshot.dataset.features
        scores = [model.bias + model.weights[0] * features.row(x)[0] for x, _ in rows]
        mistakes = [x + 1 for x, yes in rows if (scores[x] > 0) != yes]
        assert 9 <= len(mistakes) <= 12  # The nine exceptions, and little else.
        await user.sees(f"Misclassified: {len(mistakes)} rows (average)", f"> {mistakes[0]} ")
        listed = re.findall(r"(\d+) (?:yes no|no yes) ", user.text)
        assert list(map(int, listed)) == mistakes[: len(listed)] and len(listed) >= 9


async def test_the_key_says_what_it_changed_until_the_next_move(write):
    rows = (f"{'?' if x % 50 == 0 else x},{int(x > 120 or x % 7 == 3)}\n" for x in range(240))
    async with opened(write("x,label\n" + "".join(rows))) as user:
        await user.sees("5 rows skipped")
        await user.types("!")
        await user.sees(
            "Pressing ! averaged the weights, shuffled the rows, standardized the numbers",
            "filled in missing values. Training now uses 240 rows, not 235.",
            "Press ! to test it",
        )
        await user.types("!")
        await user.sees("a quarter of the rows for testing. Training now uses 180 rows, not 240.")
        await user.types("S")
        await user.sees("paused", gone="Pressing !")
