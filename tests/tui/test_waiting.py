"""Keys, clicks and resizes that come while a file is being read."""

import asyncio
import threading
import time

import pytest
from textual import events

from perceptron_tui.experiment import workspace
from perceptron_tui.experiment.workspace import open_workspace
from perceptron_tui.tui.terminal.typeahead import Typeahead
from tests.tui.driving import opened


@pytest.fixture
def reading(monkeypatch):
    """Files are read only while this is set."""
    read, allowed = workspace.read_table, threading.Event()

    def when_allowed(*arguments):
        allowed.wait(30)
        return read(*arguments)

    monkeypatch.setattr(workspace, "read_table", when_allowed)
    yield allowed
    allowed.set()


async def test_a_double_click_in_the_picker_opens_the_file_once(reading):
    async with opened() as user:
        line = next(y for y, text in enumerate(user.lines) if "The XOR gate" in text)
        user.presses_the_mouse(20, line)
        user.presses_the_mouse(20, line)
        await user.sees("Reading xor.txt")
        reading.set()
        await user.sees("xor.txt update 0")
        await user.types("s")
        await user.sees("xor.txt update 1")


async def test_a_click_during_a_wait_opens_no_dialog_to_take_the_keys(reading):
    reading.set()
    async with opened("and") as user:
        reading.clear()
        user.app.post_message(events.Key("ctrl+r", None))
        await user.sees("Press Esc to cancel")
        user.presses_the_mouse(user.lines[-1].index("Open"), 23)
        await asyncio.sleep(0.1)
        await user.types("<escape>", "s")
        await user.sees("and.txt update 1", gone="Examples")


async def test_points_clicked_in_quick_succession_are_all_drawn(monkeypatch):
    def slowly(*arguments):
        time.sleep(0.15)
        return open_workspace(*arguments)

    async with opened("and") as user:
        await user.types("D")
        monkeypatch.setattr(workspace, "open_workspace", slowly)
        for x in (16, 20, 24):
            user.presses_the_mouse(x, 7)
            await asyncio.sleep(0.08)
        await user.types("i")
        await user.sees("in use 7 rows")


async def test_ctrl_c_quits_while_the_first_file_is_read(reading):
    async with opened("and", ready="perceptron-tui") as user:
        user.app.post_message(events.Key("ctrl+c", None))
        async with asyncio.timeout(5):
            while user.app.return_code is None:
                await asyncio.sleep(0.01)
        assert user.app.return_code == 0


async def test_escape_leaves_the_first_file_for_the_picker_and_drops_the_keys(reading):
    async with opened("and", ready="Reading and.txt") as user:
        await user.types("sss", "<escape>")
        await user.sees("Examples")
        reading.set()
        await user.types("xor", "<enter>")
        await user.sees("xor.txt update 0")


async def test_a_resize_while_the_first_file_is_read_is_not_lost(reading):
    async with opened("and", ready="Reading") as user:
        await user.resizes(120, 40)
        await user.types("s")
        reading.set()
        await user.sees("and.txt update 1")
        assert (len(user.lines), len(user.lines[0])) == (40, 120)


async def test_keys_stay_held_when_one_wait_leads_straight_to_another():
    async with opened() as user:
        delivered = []

        async def deliver(event):
            delivered.append(event.key)

        keys = Typeahead(user.app, deliver)
        user.app.run_worker(keys.run())
        keys.hold()
        keys.add(events.Key("s", "s"))
        await asyncio.sleep(0.02)
        keys.release()
        keys.hold()
        await asyncio.sleep(0.02)
        assert delivered == []
        keys.release()
        await asyncio.sleep(0.02)
        assert delivered == ["s"]


async def test_a_burst_of_keys_through_new_pages_and_dialogs_is_not_lost():
    async with opened("and") as user:
        await user.types(
            "ss2", "<down>", "/3", "<enter>", "<up>", "x3", "<tab>", "4g2", "<enter>", "1s"
        )
        await user.sees("and.txt update 3", "1 edit", "Update 3")
        assert [edit.words for edit in user.debugger.workspace.request.edits] == ["left out row 2"]
