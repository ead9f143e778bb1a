"""A run's updates, one to a frame, as a GIF or as a player for a notebook or a browser."""

import base64
import io
import json
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.figures.drawing import Subject
from perceptron_tui.figures.scene import as_text
from perceptron_tui.figures.signature import FIGURE_FILE, MAKER
from perceptron_tui.model.base import Classifier
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.linear import Linear
from perceptron_tui.text import counted, listed, short_text
from perceptron_tui.writing import Output

MOST_FRAMES = 200
_PAGE = """<!DOCTYPE html><!-- MAKER -->
<meta charset="utf-8"><title>Perceptron updates</title>
<body style="margin: 0; background: white">
<img id="picture" alt="One update of the perceptron" style="display: block; max-width: 100%">
<button id="back">Back</button> <button id="play">Play</button> <button id="next">Next</button>
<input id="slider" type="range" min="0" value="0" aria-label="Frame" style="width: 50%">
<script>
const pictures = PICTURES, last = pictures.length - 1;
const [picture, back, play, next, slider] =
  ["picture", "back", "play", "next", "slider"].map(id => document.getElementById(id));
let at = 0, timer = null;
function show(frame) {
  slider.value = at = Math.max(0, Math.min(last, frame));
  picture.src = "data:image/png;base64," + pictures[at];
}
function pause() { clearInterval(timer); timer = null; play.textContent = "Play"; }
back.onclick = () => { pause(); show(at - 1); };
next.onclick = () => { pause(); show(at + 1); };
slider.oninput = () => { pause(); show(Number(slider.value)); };
play.onclick = () => {
  if (timer) return pause();
  if (at === last) show(0);
  play.textContent = "Pause";
  timer = setInterval(() => at < last ? show(at + 1) : pause(), DELAY);
};
slider.max = last;
show(0);
</script>
"""


class Animation:
    """Shows the running weights: at the start, and then after each update."""

    def __init__(self, subject: Subject) -> None:
        self._subject, last = subject, subject.position.update
        spread = np.linspace(0, last, min(last + 1, MOST_FRAMES))
        self.updates: list[int] = spread.round().astype(int).tolist()
        """The update that each frame shows. A long run keeps evenly spaced ones."""
        self._delay = min(1000, max(150, 25_000 // len(self.updates)))

    def caption(self, update: int) -> str:
        """Say which row caused the update, and what became of the weights."""
        subject, history, data = self._subject, self._subject.history, self._subject.dataset
        after = _weights_text(subject.running(update))
        if not update:
            return f"Start\n{after}"
        text = f"Update {update:,} of {subject.position.update:,}"
        if not history.problem.is_recorded:
            text += f", in epoch {history.problem.order.epoch_of(history.visit_after(update)):,}"
        if (index := history.index_of(update)) >= 0:
            text += f": row {data.rows[index]}, of class {as_text(data.classes[data.codes[index]])}"
            if data.is_multiclass:
                other = data.classes[history.log(update - 1, update).best_others[0]]
                return f"{text}\nThe weights move towards it, and those of {as_text(other)} away."
        return f"{text}\nBefore: {_weights_text(subject.running(update - 1))}\nAfter:   {after}"

    def _frames(self, progress: Progress) -> Iterator[Image.Image]:
        subject, figure = self._subject, Figure((7.6, 5), dpi=90)
        canvas, scene = FigureCanvasAgg(figure), subject.scene(with_lines=True)
        left = 0.11 if subject.dataset.columns.count == 2 else 0.2
        ax = figure.add_axes((left, 0.11, 0.75 - left, 0.72))
        caption = figure.text(0.03, 0.97, "", va="top", linespacing=1.4)
        for done, update in enumerate(self.updates, 1):
            for artist in [*ax.lines, *ax.collections, *ax.images, *ax.patches]:
                artist.remove()  # This is much quicker than making the axes and ticks again.
            before = subject.running(update - 1) if update else None
            cause = subject.history.index_of(update) if update else -1
            scene.draw(ax, subject.running(update), before, cause)
            caption.set_text(self.caption(update))
            pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
            picture = Image.frombytes("RGBA", size, pixels).convert("RGB")
            yield picture.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
            progress(done / len(self.updates))

    def gif(self, progress: Progress = unwatched) -> bytes:
        """Return a GIF that rests on its last frame before it repeats."""
        (first, *rest), file = self._frames(progress), io.BytesIO()
        delays = [*[self._delay] * len(rest), 3000] if rest else 3000
        first.save(
            file, "gif", save_all=True, append_images=rest, duration=delays, loop=0, comment=MAKER
        )
        return file.getvalue()

    @cached_property
    def _page(self) -> str:
        pictures = []
        for frame in self._frames(unwatched):
            frame.save(file := io.BytesIO(), "png")
            pictures.append(base64.b64encode(file.getvalue()).decode())
        page = _PAGE.replace("MAKER", MAKER).replace("DELAY", str(self._delay))
        return page.replace("PICTURES", json.dumps(pictures))

    def _repr_html_(self) -> str:
        # A frame of its own keeps each player apart from the notebook and from other players.
        page = self._page.replace("&", "&amp;").replace('"', "&quot;")
        return (
            f'<iframe title="Perceptron updates" srcdoc="{page}" '
            'width="700" height="490" style="border: 0; max-width: 100%"></iframe>'
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .gif file, or an .html file that holds the player."""
        output = Output(Path(path), (), FIGURE_FILE)
        ending = output.path.suffix.lower()
        if ending not in (".gif", ".html"):
            raise PerceptronError(f"{output.path}: an animation's name must end in .gif or .html.")
        output.check()
        output.write([self.gif() if ending == ".gif" else self._page])


def _weights_text(model: Classifier) -> str:
    name, line = ("α", model.alphas) if isinstance(model, Dual) else ("w", model)
    if not isinstance(line, Linear):
        return "Each class has its own weights."
    count, bias = len(line.counts) - 1, f"b = {short_text(line.bias, 7)}"
    if isinstance(model, Dual) and count > 6:
        return f"{bias}, and α is above 0 for {counted(len(model.support), 'row')}"
    numbers = (short_text(line.parameter(index), 7) for index in range(1, count + 1))
    return f"{bias}, {name} = ({listed(numbers, count, 6)})"
