"""Keys that arrive in a burst, as they do over SSH, each reach the screen they were meant for.

Textual sends every waiting key to the widget that has the focus now. In `g10` and Enter, the 0
would reset the run before the dialog had opened.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump


class Typeahead:
    def __init__(self, app: App[Any], deliver: Callable[[events.Event], Awaitable[None]]) -> None:
        self._app, self._deliver = app, deliver
        self._waiting: asyncio.Queue[events.Event] = asyncio.Queue()
        self.flowing = asyncio.Event()
        """Cleared to hold keys back, while something that they depend on is being opened."""
        self.flowing.set()
        self.busy = False

    def add(self, event: events.Event) -> None:
        self.busy = True
        self._waiting.put_nowait(event)

    async def run(self) -> None:
        app = self._app
        while True:
            event = await self._waiting.get()
            await self.flowing.wait()
            before = app.screen, app.focused
            await self._deliver(event)
            # A key bubbles up once, and the message that it causes bubbles up again.
            for _ in range(2):
                await self._drain(*before)
            for _ in range(4):
                await self.flowing.wait()
                if before == (app.screen, app.focused):
                    break
                before = app.screen, app.focused
                await self._drain(*before)
            self.busy = not self._waiting.empty()

    async def _drain(self, screen: MessagePump, focused: MessagePump | None) -> None:
        path = [focused, *getattr(focused, "ancestors", ())] if focused else [screen, self._app]
        for pump in path:
            reached = asyncio.Event()
            if (pump is self._app or screen in self._app.screen_stack) and pump.call_later(
                reached.set
            ):
                with suppress(TimeoutError):
                    await asyncio.wait_for(reached.wait(), 0.5)
