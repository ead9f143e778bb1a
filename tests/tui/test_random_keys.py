"""Random keys, clicks and resizes under every rule. KEY_SEEDS=20 tries more and longer trials."""

import os
import random

import pytest

from perceptron_tui.tui.commands import COMMANDS
from tests.tui.driving import opened

RUNS = [
    ("and", {}),
    ("xor", {"kernel": "rbf"}),
    ("iris", {"classes": "all", "keep": "vote", "split": "0.25"}),
    ("noisy", {"rule": "batch", "keep": "best"}),
    ("moons", {"rule": "passive-aggressive", "degree": "2"}),
    ("separable", {"rule": "adaline", "keep": "average"}),
    ("or", {"rule": "winnow"}),
]
VIEWS = ["v", "1", "2", "3", "m", "<enter>", "F", "a", "4", "A", "D", "i"]
# These go on through their dialogs, and reach files.
ERRANDS = [
    ("o", "<down>", "<enter>"),
    ("w", "<enter>", "<enter>"),
    ("w", "<up>", "<up>", "<enter>", "<enter>"),
    ("w", "4", "<enter>"),
    ("k", "0 1 1", "<enter>", "<enter>"),
    ("!",),
    ("<ctrl+r>", "<escape>", "<escape>", "<escape>", "/1", "<enter>"),
]
# One would end the app. The other, typed as a file's name, would lead out of the test's folder.
LEFT_OUT = {"q", "/"}
KEYS = [c.key for c in COMMANDS.values() if c.key not in LEFT_OUT and len(c.key) == 1]
KEYS += ["<enter>", "<tab>", "<up>", "<down>", "<left>", "<right>", "<shift+right>"]
SIZES = [(80, 24), (60, 18), (120, 40), (100, 32), (61, 45), (20, 5)]
SEEDS = int(os.environ.get("KEY_SEEDS", "1"))


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("run", range(len(RUNS)))
async def test_the_app_answers_after_random_keys_clicks_and_resizes(
    run, seed, tmp_path, monkeypatch
):
    folder = tmp_path / "above" / "work"
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    example, options = RUNS[run]
    chance = random.Random(f"{run} {seed}")
    # Each rule takes its share of the views, and a longer trial takes them all.
    views = VIEWS[run % 4 :: 4] if SEEDS == 1 else VIEWS * 2
    errands = [ERRANDS[run]] if SEEDS == 1 else ERRANDS
    turns = [*((view,) for view in views), *errands]
    async with opened(example, **options, **{"max-epochs": "5"}) as user:
        await user.types("s")
        for keys in chance.sample(turns, len(turns)):
            await user.types(*keys, *chance.choices(KEYS, k=2))
            width, height = chance.choice(SIZES)
            await user.resizes(width, height)
            # The bottom line is left out, since it has the Quit button.
            for y in (1, chance.randrange(height - 1)):
                user.presses_the_mouse(chance.randrange(width), y)
            await user.types(chance.choice("1234"), "<escape>")
        await user.resizes(80, 24)
        await user.types("<escape>", "<escape>", "<escape>", "?")
        await user.sees("Make one update")
