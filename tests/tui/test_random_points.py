"""Random points leave the program as an ordinary table."""

import csv
import subprocess
import sys

from perceptron_tui.data.random_points import RandomPoints
from tests.support import saved_text
from tests.tui.driving import opened


async def test_saved_random_points_are_the_training_rows():
    async with opened(RandomPoints(20, 2), standardize="yes") as user:
        await user.types("sx")
        await user.sees("1 edit")
        header, *rows = saved_text(user.debugger.workspace).splitlines()
    assert (header, len(rows)) == ("x1,x2,label", 19)
    assert all(abs(float(cell)) <= 1 for row in rows for cell in row.split(","))


def test_mistakes_on_random_points_have_a_column_for_each_feature(tmp_path):
    out = tmp_path / "mistakes.csv"
    command = ["train", "--random", "10x2", "--mistakes", str(out)]
    subprocess.run([sys.executable, "-m", "perceptron_tui", *command], check=True)
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert list(rows[0])[5:] == ["x1", "x2", "label"]
    assert all(abs(float(row["x1"])) <= 1 and row["label"] != row["predicted"] for row in rows)
