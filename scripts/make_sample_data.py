"""Write sample_data/. The shapes are seeded; Iris and the digits come from scikit-learn."""

from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits, load_iris

FOLDER = Path(__file__).parents[1] / "sample_data"
GATES = {"and": (-1, -1, -1, 1), "or": (-1, 1, 1, 1), "nand": (1, 1, 1, -1), "xor": (-1, 1, 1, -1)}
FLIPPED_ROWS = (12, 37, 64)


def write(name, lines):
    (FOLDER / name).write_text("".join(f"{line}\n" for line in lines))


def write_points(name, points, labels):
    rows = (f"{x1:.1f},{x2:.1f},{label}" for (x1, x2), label in zip(points, labels, strict=True))
    write(name, ["x1,x2,label", *(row.replace("-0.0", "0.0") for row in rows)])


def main():
    for gate, labels in GATES.items():
        inputs = ("0 0", "1 0", "0 1", "1 1")
        write(f"{gate}.txt", ["4 2", *(f"{x} {y}" for x, y in zip(inputs, labels, strict=True))])

    random = np.random.RandomState(7)
    labels = random.choice([-1, 1], 80)
    points = random.normal([4, 3], 0.75, (80, 2)) + np.outer(labels, [1.7, 1.3])
    write_points("separable.csv", points, labels)
    labels[np.array(FLIPPED_ROWS) - 1] *= -1
    write_points("noisy.csv", points, labels)

    labels = random.choice([-1, 1], 100)
    angles = random.uniform(0, 2 * np.pi, 100)
    radii = np.where(labels > 0, random.uniform(0, 1.3, 100), random.uniform(2.2, 3, 100))
    write_points("ring.csv", np.c_[radii * np.cos(angles), radii * np.sin(angles)], labels)

    kinds = random.choice(3, 90)
    points = random.normal(np.array([[2, 2], [7, 3], [4, 7]])[kinds], 0.8)
    write_points("clouds.csv", points, np.array(["a", "b", "c"])[kinds])

    labels = random.choice([-1, 1], 100)
    angles = random.uniform(0, np.pi, 100)
    arcs = 3 * np.c_[np.cos(angles), np.sin(angles)] - [1.5, 0.75]
    write_points("moons.csv", random.normal(arcs * labels[:, None], 0.2), labels)

    write("plane.csv", ["x1,x2,label"])

    iris = load_iris()
    flowers = zip(iris.data.tolist(), iris.target_names[iris.target], strict=True)
    header = "sepal_length,sepal_width,petal_length,petal_width,species"
    write("iris.csv", [header, *(",".join([*map(str, sizes), name]) for sizes, name in flowers)])

    digits = load_digits()
    images = np.c_[digits.data, digits.target].astype(int).tolist()
    header = ",".join([*digits.feature_names, "label"])
    write("digits.csv", [header, *(",".join(map(str, image)) for image in images)])


if __name__ == "__main__":
    main()
