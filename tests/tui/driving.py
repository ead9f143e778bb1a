"""Running the app under Textual's Pilot, and reading its screen as a user would."""

import asyncio
import time
from contextlib import asynccontextmanager
from dataclasses import replace

from textual import events
from textual.geometry import Size
from textual.keys import _character_to_key

from perceptron_tui import Dataset
from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.experiment.saved import first_request
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.readers.examples import EXAMPLES, example_source
from perceptron_tui.readers.source import Source
from perceptron_tui.tui.app import PerceptronApp
from perceptron_tui.tui.commands import perform


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        """The screen, then each pane of prose by itself. Borders and spaces are single spaces."""
        panes = (pane for pane in self.app.screen.query("ReadingPane") if pane.display)
        wrapped = ["".join(text for text, _ in line) for pane in panes for line in pane.lines]
        return " ".join(" ".join(self.lines + wrapped).replace("│", " ").replace("─", " ").split())

    async def sees(self, *wanted, gone=None):
        for _ in range(1500):
            text = self.text
            if all(part in text for part in wanted) and not (gone and gone in text):
                return
            await asyncio.sleep(0.01)
        raise AssertionError(
            f"{wanted} not on the screen, or {gone!r} still:\n" + "\n".join(self.lines)
        )

    async def types(self, *keys):
        """Each argument is a key's name in angle brackets, or text to type."""
        for part in keys:
            named = part[0] == "<" and len(part) > 2
            for key in [part[1:-1]] if named else part:
                key = events.Key(key, None) if named else events.Key(_character_to_key(key), key)
                self.app.post_message(key)
        await asyncio.sleep(0.01)
        give_up = time.monotonic() + 1
        while self.app.is_running and (self.app.typeahead.busy or not self._still):
            if self.app.typeahead.can_cancel and time.monotonic() > give_up:
                return
            await asyncio.sleep(0.01)

    @property
    def _still(self):
        return not (self.debugger and self.debugger.runner.ends_soon)

    @property
    def debugger(self):
        return self.app.controller

    async def does(self, *commands):
        """Perform commands by their names, and return the frame once the run stands still."""
        for name in commands:
            perform(self.app.controller, name)
            await self.app.typeahead.flowing.wait()
            while not self._still or self.debugger.runner.running:
                await asyncio.sleep(0.002)
        return self.debugger.frame

    async def clicks(self, text):
        await self.sees(" ".join(text.split()))
        y, line = next((y, line) for y, line in enumerate(self.lines) if text in line)
        await self.pilot.click(offset=(line.index(text) + len(text) // 2, y))

    def presses_the_mouse(self, x, y):
        """As a terminal does. Pilot's clicks go straight to the screen, past the app."""
        for kind in (events.MouseDown, events.MouseUp):
            self.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False))

    async def resizes(self, width, height):
        size = Size(width, height)
        self.app._driver._size = size
        self.app.post_message(events.Resize(size, size))
        async with asyncio.timeout(10):
            while self.app.screen.outer_size != size:
                await asyncio.sleep(0.005)


@asynccontextmanager
async def opened(data=None, size=(80, 24), resume=False, ready="update 0", trace=None, **options):
    settings, request = Settings.parse(options), None
    if data is not None:
        if not isinstance(data, Dataset | RandomPoints | Source):
            data = example_source(data) if data in EXAMPLES else Source.at(data)
        request = first_request(data, settings, resume)
    if trace:
        request = replace(request, program=Source.file(trace))
    app = PerceptronApp(request, settings)
    async with app.run_test(size=size) as pilot:
        user = User(pilot)
        await user.sees(ready if request else "Examples")
        yield user
    app.autosave.flush()
