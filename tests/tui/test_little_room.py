"""The app goes on when the terminal is tiny or the memory runs out."""

import pytest

from tests.tui.driving import opened

MOVES = ["<pagedown>", "<pageup>", "<end>", "<home>", "<down>", "<up>"]
LISTS = {
    "menu": ["w"],
    "picker": ["o"],
    "columns": ["L"],
    "settings": ["t"],
    "palette": ["<ctrl+p>"],
    "help": ["?"],
    "samples": ["a"],
    "weights": ["3", "<tab>"],
    "confusion": ["3"],
}


@pytest.mark.parametrize("name", LISTS)
async def test_every_list_survives_its_keys_in_a_tiny_terminal(name):
    async with opened("and", size=(60, 18)) as user:
        await user.types(*LISTS[name])
        await user.pilot.pause(0.3 if name == "palette" else 0)
        for size in [(20, 4), (1, 1), (60, 18)]:
            await user.resizes(*size)
            await user.types(*MOVES)
        await user.types("<escape>", "<escape>", "s")
        await user.sees("and.txt update 1")


async def test_a_hidden_dialog_takes_no_keys_until_it_has_room_again():
    async with opened("and") as user:
        await user.types("w")
        await user.resizes(80, 12)
        await user.sees(gone="The table of updates")
        assert user.app.screen_stack[0].query_one("#too-small").display
        await user.types("<pagedown>", "<down>", "3", "<enter>", "<enter>", "<escape>")
        await user.resizes(80, 24)
        await user.sees("> 1. The table of updates")
        await user.types("<pagedown>")
        await user.sees("> 6. The data")
        await user.resizes(80, 12)
        await user.types("q")
        assert user.app.return_code == 0


def no_memory(*_, **__):
    raise MemoryError


@pytest.mark.parametrize(
    ("work", "keys"),
    [
        ("diagnosis.findings.Diagnosis", ["d"]),
        ("tui.controller.compare_runs", ["f"]),
        ("tui.pages.samples.score_history", ["<enter>"]),
        ("tui.pages.samples.related_rows", ["<enter>"]),
        ("engine.history.History.extend", ["c"]),
    ],
)
async def test_work_that_runs_out_of_memory_says_so_and_keeps_the_edits(work, keys, monkeypatch):
    async with opened("noisy") as user:
        await user.types("/2", "<enter>", "xs1")
        with monkeypatch.context() as patch:
            patch.setattr(f"perceptron_tui.{work}", no_memory)
            await user.types(*keys)
            await user.sees("too little memory", gone="Working...")
        await user.types("0ss")
        await user.sees("update 2")
        assert user.debugger.workspace.request.edits[0].words == "left out row 2"


async def test_a_diagnosis_that_ran_out_of_memory_can_be_tried_again(monkeypatch):
    async with opened("and") as user:
        with monkeypatch.context() as patch:
            patch.setattr("perceptron_tui.diagnosis.findings.Diagnosis", no_memory)
            await user.types("d")
            await user.sees("too little memory")
        await user.types("1d")
        await user.sees("Separable: a line")
