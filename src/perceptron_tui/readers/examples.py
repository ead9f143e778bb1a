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


def example_at(path: Path | None) -> str | None:
    """The name of the example that this file is, if it is one."""
    return next((name for name in EXAMPLES if path == example_path(name)), None)


def example_source(name: str) -> Source:
    path = example_path(name)
    return Source(path.name, path)


def example_path(name: str) -> Path:
    if name not in EXAMPLES:
        raise PerceptronError(f"There is no example '{name}'. Choose from {', '.join(EXAMPLES)}.")
    package = Path(__file__).resolve().parents[1]
    # A wheel carries the folder inside the package; a checkout has it at the top.
    folder = package / "sample_data"
    if not folder.is_dir():
        folder = package.parents[1] / "sample_data"
    return folder / EXAMPLES[name].file
