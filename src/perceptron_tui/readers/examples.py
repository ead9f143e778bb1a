"""The bundled example files."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.source import Source


class Example(NamedTuple):
    file: str
    description: str
    options: Mapping[str, str] = {}
    """What the app opens it with. The other commands use only the options that are typed."""


EXAMPLES = {
    "and": Example("and.txt", "The AND gate: 18 updates you can check by hand"),
    "or": Example("or.txt", "The OR gate: quick to learn"),
    "nand": Example("nand.txt", "The NAND gate: AND with the opposite labels"),
    "xor": Example("xor.txt", "The XOR gate: no line separates its classes"),
    "separable": Example("separable.csv", "Two clouds of points that a line separates"),
    "noisy": Example("noisy.csv", "The same clouds with three wrong labels"),
    "ring": Example("ring.csv", "A ring around a cloud, separated by a curve", {"degree": "2"}),
    "moons": Example("moons.csv", "Two half moons, separated by a kernel", {"kernel": "rbf"}),
    "clouds": Example("clouds.csv", "Three clouds, with a weight vector for each"),
    "iris": Example("iris.csv", "Iris flowers: three classes, four features"),
    "digits": Example("digits.csv", "Handwritten digits: ten classes, 64 pixels"),
    "plane": Example("plane.csv", "An empty plane: draw your own points"),
}
# A wheel carries the folder inside the package, and a checkout has it at the top.
_PACKAGE = Path(__file__).resolve().parents[1]
_FOLDER = (_PACKAGE if (_PACKAGE / "sample_data").is_dir() else _PACKAGE.parents[1]) / "sample_data"


def example_at(path: Path | None) -> str | None:
    """The name of the example that this file is, if it is one."""
    return next((name for name, each in EXAMPLES.items() if path == _FOLDER / each.file), None)


def example_source(name: str) -> Source:
    if name not in EXAMPLES:
        raise PerceptronError(f"There is no example '{name}'. Choose from {', '.join(EXAMPLES)}.")
    return Source(EXAMPLES[name].file, _FOLDER / EXAMPLES[name].file)
