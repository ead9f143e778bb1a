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
        await user.types("w8", str(path), "<enter>")
        await user.sees("Saved")
        snapshot = user.debugger.snapshot
        saved = Model.read(Source.at(path)).classifier.scores(snapshot.dataset.features)
        assert saved.values == pytest.approx(snapshot.kept.scores.values)
        assert (saved.predicted == snapshot.kept.scores.predicted).all()
