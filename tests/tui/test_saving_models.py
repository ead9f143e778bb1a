import csv

import pytest

from perceptron_tui.model.file import Model
from perceptron_tui.readers.source import Source
from tests.tui.driving import opened


@pytest.mark.parametrize(
    ("example", "options"),
    [("clouds", {}), ("clouds", {"keep": "vote"}), ("moons", {"kernel": "rbf", "keep": "vote"})],
)
async def test_the_model_saved_after_going_back_is_the_one_shown(tmp_path, example, options):
    path = tmp_path / "model.json"
    async with opened(example, **options) as user:
        await user.types("sssssSS")
        await user.sees("update 3")
        await user.types("w3", str(path), "<enter>")
        await user.sees("Saved")
        snapshot = user.debugger.snapshot
        saved = Model.read(Source.at(path)).classifier.scores(snapshot.dataset.features)
        assert saved.values == pytest.approx(snapshot.kept.scores.values)
        assert (saved.predicted == snapshot.kept.scores.predicted).all()


async def test_the_listed_rows_are_saved(write, tmp_path):
    path = tmp_path / "rows.csv"
    async with opened(write("age,kind\n10,a\n70,b\n20,a\n65,b\n61,a\n")) as user:
        await user.types("s/age>60", "<enter>", "w")
        await user.sees("2. The 3 rows listed in Samples")
        await user.types("2", str(path), "<enter>")
        await user.sees("Saved")
    rows = csv.DictReader(path.read_text().splitlines())
    saved = sorted((row["row"], row["age"], row["kind"]) for row in rows)
    assert saved == [("2", "70", "b"), ("4", "65", "b"), ("5", "61", "a")]


async def test_copying_mentions_set_clipboard_only_inside_tmux(monkeypatch):
    monkeypatch.setenv("TMUX", "1")
    async with opened("and") as user:
        await user.types("ssw52")
        await user.sees("Copied 2 updates", "set-clipboard on")
        assert [row[0] for row in csv.reader(user.app.clipboard.splitlines())][-2:] == ["1", "2"]
        monkeypatch.delenv("TMUX")
        await user.types("w52")
        await user.sees("Copied 2 updates", gone="set-clipboard")
