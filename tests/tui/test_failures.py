"""Finding where a model fails, and moving its cutoff."""

import threading

import numpy as np

from perceptron_tui.explain.leaks import leak_facts
from tests.tui.driving import opened


async def test_a_failing_group_is_found_and_its_rows_are_listed(write):
    random = np.random.RandomState(0)
    x, shops = random.normal(size=900).round(2), np.tile(["web", "mall", "town"], 300)
    labels = np.where(shops == "web", random.rand(900) > 0.5, x > 0).astype(int)
    rows = (f"{a},{shop},{label}\n" for a, shop, label in zip(x, shops, labels, strict=True))
    async with opened(write("x,shop,label\n" + "".join(rows)), steady="yes") as user:
        await user.types("G")
        await user.sees("Nothing is trained yet")
        await user.types("c")
        await user.sees("finished")
        await user.types("3G")
        await user.sees("300 shop=web")
        await user.types("<enter>")
        await user.sees('300 rows found by "shop=web"', "of 300 wrong")
        await user.types("3")
        await user.sees('Confusion matrix of "shop=web"')
        assert user.debugger.frame.confusions[0].rows == 300


async def test_the_cutoff_moves_the_predictions_but_not_the_weights(write):
    # The start scores each row as its x, and nothing is trained.
    async with opened(write("1,0\n2,1\n3,0\n4,1\n5,1\n"), start="0,1") as user:
        await user.types("P")
        await user.sees("finds 3 of 3; 2 false alarms")
        await user.types("<left>")
        await user.sees("finds 2 of 3; 0 false alarms", "1 of 5 wrong")
        await user.types("<enter>", "100", "<enter>")
        await user.sees("finds 3 of 3; 1 false alarm")
        await user.types("m")
        await user.sees("Misclassified: 1 row", "Row 3 at update 0")
        assert user.debugger.snapshot.now.model.weights == (1,)


async def test_leaks_are_looked_for_once_and_only_when_they_would_be_shown(write, monkeypatch):
    threads = []

    def noting_the_thread(*sets):
        threads.append(threading.current_thread())
        return leak_facts(*sets)

    monkeypatch.setattr("perceptron_tui.tui.controller.leak_facts", noting_the_thread)
    async with opened("and", test=str(write("0,0,-1\n5,5,1\n"))) as user:
        await user.types("sfz")
        await user.sees("Undone")
        assert threads == []
        await user.types("c")
        await user.sees("1 in 2 has the same features as a training row", "Converged")
        await user.types("3")
        await user.sees("Confusion matrix", "1 in 2 has the same features")
    assert len(threads) == 1 and threads[0] is not threading.main_thread()


async def test_the_cutoff_passes_over_rows_with_equal_scores_together(write):
    async with opened(write("1,0\n2,1\n2,1\n2,1\n3,0\n4,1\n"), start="0,1") as user:
        await user.types("P", "<left>")
        await user.sees("finds 1 of 4; 0 false alarms")
        await user.types("<right>")
        await user.sees("finds 4 of 4; 1 false alarm")
        assert (await user.does("No cutoff")).snapshot.cutoff is None
