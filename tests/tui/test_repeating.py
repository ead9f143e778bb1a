import re

from perceptron_tui.data.random_points import RandomPoints
from tests.tui.driving import opened


async def test_choosing_a_run_opens_it():
    async with opened(RandomPoints(10, 2), order="random-wrong") as user:
        await user.types("R", "<ctrl+u>", "20", "<enter>")
        await user.sees("20 runs, seeds 0 to 19", "test error")
        await user.types("<enter>")
        await user.sees("Longest")
        seed, updates = map(int, re.search(r"Longest seed (\d+): (\d+)", user.text).groups())
        await user.types("3")
        await user.sees("This is the run with")
        frame = await user.does("Run to end")
        assert frame.workspace.settings.rule.seed == seed
        assert frame.snapshot.position.update == updates
        await user.types("R", "<ctrl+u>", "20", "<enter>", "<enter>", "<escape>", "<enter>")
        await user.types(f"seed {seed + 17}:", "<enter>")
        await user.sees(f"This is the run with seed {seed + 17}:")


async def test_random_points_resume_with_their_edits_unless_the_seed_changes():
    points = RandomPoints(10, 2)
    async with opened(points, seed="3") as user:
        await user.does("Step", "Flip")
        codes = user.debugger.dataset.codes.tolist()
    assert codes != points.drawn(3).codes[:10].tolist()
    async with opened(points, resume=True) as user:
        assert user.debugger.dataset.codes.tolist() == codes
    async with opened(points, resume=True, seed="4") as user:
        assert user.debugger.dataset.codes.tolist() == points.drawn(4).codes[:10].tolist()
