"""Draw the README's pictures from the running app: python -m scripts.make_pictures"""

import asyncio
import os
import re
import tempfile

from perceptron_tui.tui.picture import screen_picture
from tests import STATE_VARIABLE
from tests.support import ROOT
from tests.tui.driving import opened

SECONDS_A_FRAME = 1.2


async def picture_after(user, keys, shown):
    await user.types(*keys.split())
    await user.sees(shown, gone="running")
    await user.pilot.pause(0.5)
    return screen_picture(user.app)


def animation(frames):
    """An SVG that shows each picture in turn, or the first where nothing can be animated."""
    size = re.search(r'width="\d+" height="\d+"', frames[0])[0]
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {size}>']
    for index, frame in enumerate(frames):
        shown = ["inline" if other == index else "none" for other in range(len(frames))]
        parts.append(
            f'<g display="{shown[0]}"><animate attributeName="display" values="{";".join(shown)}"'
            f' dur="{SECONDS_A_FRAME * len(frames):g}s" repeatCount="indefinite"/>{frame}</g>'
        )
    return "\n".join([*parts, "</svg>\n"])


async def pictures():
    async with opened("and", (80, 24)) as user:
        steps = [("ss", 2), ("s", 3), ("s", 4), ("s", 5), ("s", 6), ("S", 5), ("S", 4), ("c", 18)]
        frames = [await picture_after(user, keys, f"update {number}") for keys, number in steps]
        yield "stepping", animation(frames)
    async with opened("noisy", (100, 32)) as user:
        yield "training", await picture_after(user, "g156 <enter>", "update 156")
    async with opened(size=(100, 28)) as user:
        await picture_after(user, "docs/my_perceptron.py <enter>", "Run this program?")
        await picture_after(user, "2", "5 Program")
        yield "program", await picture_after(user, "j", "b -= label")
    async with opened("digits", (100, 32), steady="yes", split="0.25") as user:
        await picture_after(user, "c", "finished")
        yield "misclassified", await picture_after(user, "m", "contributions")


async def main():
    async for name, picture in pictures():
        (ROOT / f"docs/pictures/{name}.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ[STATE_VARIABLE]:
        os.environ["COLORTERM"] = "truecolor"
        os.chdir(ROOT)
        asyncio.run(main())
