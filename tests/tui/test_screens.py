"""The main screens, character for character. UPDATE_SCREENS=1 stores them anew."""

import os
from pathlib import Path

import pytest

from tests.tui.driving import opened

FOLDER = Path(__file__).parent / "screens"
SCREENS = {
    "and": ("and", {}, ["ssss"], "Update 4"),
    "iris": ("iris", {}, ["sss"], "Update 3"),
    "digits": ("digits", {}, ["sss"], "Update 3"),
    "samples": ("noisy", {}, ["g156", "<enter>", "m"], "It has caused"),
    "results": ("iris", {"positive": "setosa"}, ["c3"], "converged"),
    "diagnosis": ("xor", {}, ["cd"], "Not separable"),
    "drawing": ("plane", {}, ["1", "<right>", "<right>", "<up>", "2"], "converged"),
}


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
@pytest.mark.parametrize("name", SCREENS)
async def test_screen(name, size, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")  # So that the sides are dots, which text can hold.
    example, options, keys, shown = SCREENS[name]
    path = FOLDER / f"{name}-{size[0]}x{size[1]}.txt"
    async with opened(example, size, **options) as user:
        await user.types(*keys)
        await user.sees(shown, gone="Working")
        for _ in range(200):
            await user.pilot.pause(1.5 if "UPDATE_SCREENS" in os.environ else 0.02)
            screen = "".join(line.rstrip() + "\n" for line in user.lines)
            if "UPDATE_SCREENS" in os.environ:
                path.write_text(screen, encoding="utf-8")
            if screen == path.read_text(encoding="utf-8"):
                break
        assert screen == path.read_text(encoding="utf-8")
