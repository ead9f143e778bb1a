"""Keys that arrive in a burst, as they do over SSH, each reach the screen they were meant for.

Textual sends every waiting key to the widget that has the focus now. In `g10` and Enter, the 0
would reset the run before the dialog had opened.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump


class Typeahead:
    def __init__(self, app: App[Any], deliver: Callable[[events.Event], Awaitable[None]]) -> None:
        self._app, self._deliver = app, deliver
        self._waiting: deque[tuple[events.Event, MessagePump | None]] = deque()
        """Each with the only screen that it may reach, if there is one."""
        self._arrived = asyncio.Event()
        self.flowing = asyncio.Event()
        self.flowing.set()
        self._cancel: Callable[[], None] | None = None
        self.busy = False

    def hold(self, cancel: Callable[[], None] | None = None) -> None:
        """Keep keys back while something that they depend on is done. Esc then calls `cancel`."""
        self._cancel = cancel
        self.flowing.clear()

    def release(self) -> None:
        self._cancel = None
        self.flowing.set()

    def forget(self) -> None:
        """Drop the keys that wait, since what they were typed for is not coming."""
        self._waiting.clear()

    @property
    def holding(self) -> bool:
        return bool(self._waiting) or not self.flowing.is_set()

    @property
    def can_cancel(self) -> bool:
        """Whether the keys wait for slow work, which Esc would cancel."""
        return self._cancel is not None

    def add(self, event: events.Event) -> None:
        key = getattr(event, "key", None)
        if self._cancel and key in ("escape", "ctrl+c"):
            self._cancel()
            self._cancel = None  # A second Esc is meant for the screen behind.
        elif self._cancel and key == "ctrl+z":
            self._app.action_suspend_process()
        else:
            self.busy = True
            aimed_at = self._app.screen if isinstance(event, events.MouseEvent) else None
            self._waiting.append((event, aimed_at))
            self._arrived.set()

    async def run(self) -> None:
        while True:
            await self._arrived.wait()
            while not self.flowing.is_set():  # One wait may have led straight to another.
                await self.flowing.wait()
            if self._waiting:
                event, aimed_at = self._waiting.popleft()
                if aimed_at in (None, self._app.screen):
                    await self._hand_over(event)
            if not self._waiting:
                self.busy = False
                self._arrived.clear()

    async def _hand_over(self, event: events.Event) -> None:
        app = self._app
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

    async def _drain(self, screen: MessagePump, focused: MessagePump | None) -> None:
        path = [focused, *getattr(focused, "ancestors", ())] if focused else [screen, self._app]
        for pump in path:
            reached = asyncio.Event()
            if (pump is self._app or screen in self._app.screen_stack) and pump.call_later(
                reached.set
            ):
                with suppress(TimeoutError):
                    await asyncio.wait_for(reached.wait(), 0.5)
