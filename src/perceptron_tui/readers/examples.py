"""The bundled example files."""

from pathlib import Path

from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.source import Source

EXAMPLES = {
    "and": ("and.txt", "The AND gate: 18 updates you can check by hand"),
    "or": ("or.txt", "The OR gate: quick to learn"),
    "nand": ("nand.txt", "AND with its labels turned over"),
    "xor": ("xor.txt", "No line can do it, and the weights go round"),
    "separable": ("separable.csv", "Two clouds with a gap between them"),
    "noisy": ("noisy.csv", "The same clouds with three labels flipped"),
    "ring": ("ring.csv", "A ring round a blob: needs --degree 2"),
    "moons": ("moons.csv", "Two moons that hook together: needs --kernel rbf"),
    "clouds": ("clouds.csv", "Three clouds, with a weight vector for each"),
    "iris": ("iris.csv", "Fisher's irises: three classes, four features"),
    "digits": ("digits.csv", "Handwritten digits: ten classes, 64 pixels"),
    "plane": ("plane.csv", "An empty plane: draw your own points"),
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
    return (folder if folder.is_dir() else package.parents[1] / "sample_data") / EXAMPLES[name][0]
