"""Write the README's picture from the running app: python -m scripts.make_picture"""

import asyncio
import os
import tempfile

from perceptron_tui.tui.picture import screen_picture
from tests.support import ROOT
from tests.tui.driving import opened


async def main():
    async with opened("noisy", size=(120, 40)) as user:
        await user.types("g156", "<enter>")
        await user.sees("update 156", "by update")
        await user.pilot.pause(0.5)
        picture = screen_picture(user.app)
    (ROOT / "docs" / "picture.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"]:
        os.environ["COLORTERM"] = "truecolor"
        asyncio.run(main())
