"""A command chosen in the palette does what its name says, whichever page is shown."""

import asyncio

from textual.app import SystemCommand

from tests.tui.driving import opened


async def test_a_command_keeps_its_meaning_on_a_page_that_gives_its_key_another():
    async with opened("and") as user:
        await user.types("s3", "<ctrl+p>", "Details")
        await user.sees("Details (Enter)", gone="Check (k)")
        await user.types("<enter>")
        await user.sees("Row 1 at update 1")
        await user.types("<ctrl+p>", "Quit")
        await user.sees("Quit (q)", gone="Check (k)")
        await user.types("<enter>")
        async with asyncio.timeout(5):
            while user.app.return_code is None:
                await asyncio.sleep(0.01)
        assert user.app.return_code == 0


async def test_square_brackets_in_a_command_are_shown_as_they_are(monkeypatch):
    async with opened("and") as user:
        await user.types("<ctrl+p>", "Zoom")
        await user.sees("Zoom in (])", "Zoom out ([)")
        await user.types("<escape>")
        odd = SystemCommand("Sort by [b]len[/] [cm]", "It is in [cm] [/]", print)
        monkeypatch.setattr(user.app.screen, "commands", lambda: [odd])
        await user.types("<ctrl+p>")
        await user.sees(odd.title, odd.help, "Theme")
        await user.types("[cm]")
        await user.sees(odd.title, odd.help, gone="Theme")
