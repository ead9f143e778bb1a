"""Random keys and resizes under every rule. KEY_SEEDS=20 tries more seeds, each for longer."""

import asyncio
import os
import random

import pytest
from textual import events
from textual.geometry import Size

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
VIEWS = ["v", "l", "W", "M", "m", "<enter>", "F", "u", "d", "A", "D", "i"]
# These would end the app, or reach files outside the test.
LEFT_OUT = {"Quit", "Open", "Save", "Picture", "Check"}
KEYS = [c.key for name, c in COMMANDS.items() if name not in LEFT_OUT and len(c.key) == 1]
KEYS += ["1", "2", "<enter>", "<tab>", "<up>", "<down>", "<left>", "<right>", "<shift+right>"]
SIZES = [(80, 24), (60, 18), (120, 40), (100, 32), (61, 45), (20, 5)]
SEEDS = int(os.environ.get("KEY_SEEDS", "1"))


async def resize(user, width, height):
    size = Size(width, height)
    user.app._driver._size = size
    user.app.post_message(events.Resize(size, size))
    async with asyncio.timeout(10):
        while user.app.screen.outer_size != size:
            await asyncio.sleep(0.005)


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("run", range(len(RUNS)))
async def test_the_app_still_answers_after_random_keys_and_resizes(run, seed):
    example, options = RUNS[run]
    chance = random.Random(f"{run} {seed}")
    # Each rule takes its share of the views, and a longer trial takes them all.
    views = VIEWS[run % 4 :: 4] if SEEDS == 1 else VIEWS * 2
    async with opened(example, **options, **{"max-epochs": "5"}) as user:
        await user.types("s")
        for view in chance.sample(views, len(views)):
            await user.types(view, *chance.choices(KEYS, k=2))
            await resize(user, *chance.choice(SIZES))
            await user.types("<escape>")
        await resize(user, 80, 24)
        await user.types("<escape>", "<escape>", "<escape>", "?")
        await user.sees("Start with these ten")
