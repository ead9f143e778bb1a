"""A command chosen in the palette does what its name says, whichever pane has the keyboard."""

import asyncio

import pytest

from tests.tui.driving import opened


@pytest.mark.parametrize(
    ("key", "pane"), [("d", "Diagnosis"), ("M", "Confusion"), ("<enter>", "Story")]
)
async def test_quit_in_the_palette_quits_while_q_closes_the_pane(key, pane):
    async with opened("and") as user:
        await user.types("s", key, "q")
        assert (user.debugger.shown.aside, user.app.return_code) == (None, None)
        await user.types(key)
        assert user.debugger.shown.pane == pane
        await user.types("<ctrl+p>", "Quit")
        await user.sees("Quit (q)", gone="Check (k)")
        await user.types("<enter>")
        async with asyncio.timeout(5):
            while user.app.return_code is None:
                await asyncio.sleep(0.01)
        assert user.app.return_code == 0
