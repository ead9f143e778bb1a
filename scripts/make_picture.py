"""Write the README's picture from the running app: python -m scripts.make_picture"""

import asyncio
import os
import re
import tempfile

from tests.support import ROOT
from tests.tui.driving import opened


async def main():
    async with opened("noisy", size=(110, 34)) as user:
        user.app.theme = "textual-dark"
        await user.types("c", "g133", "<enter>", "ym")
        await user.sees("update 133", "wrong by score")
        await user.pilot.pause(0.5)
        picture = user.app.export_screenshot(simplify=True)
    # Without its web font the picture loads nothing from elsewhere.
    picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    picture = picture.replace("Fira Code", "DejaVu Sans Mono, Menlo").replace(": 20px", ": 20.26px")
    (ROOT / "docs" / "picture.svg").write_text(
        picture.replace("<svg ", '<svg xml:space="preserve" ')
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"]:
        asyncio.run(main())
