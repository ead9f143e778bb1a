"""The app goes on when the terminal is tiny or the memory runs out."""

import pytest

from tests.tui.driving import opened

MOVES = ["<pagedown>", "<pageup>", "<end>", "<home>", "<down>", "<up>"]
LISTS = {
    "menu": ["w"],
    "picker": ["o"],
    "columns": ["L"],
    "drop-down": ["t", "<down>", "<down>", "<space>"],
    "palette": ["<ctrl+p>"],
    "help": ["?"],
    "samples": ["a"],
    "weights": ["W"],
    "confusion": ["M"],
}


@pytest.mark.parametrize("name", LISTS)
async def test_every_list_takes_its_keys_in_a_tiny_terminal(name):
    async with opened("and") as user:
        for size in [(80, 17), (20, 4), (1, 1)]:
            await user.resizes(*size)
            await user.types(*LISTS[name])
            await user.pilot.pause(0.3 if name == "palette" else 0)
            await user.types(*MOVES, "<escape>", "<escape>")
        await user.resizes(80, 24)
        await user.types("s")
        await user.sees("and.txt update 1")


async def test_a_menu_pages_once_it_has_room_again():
    async with opened("and", size=(80, 12), ready="Too small") as user:
        await user.types("w", "<pagedown>")
        await user.resizes(80, 24)
        await user.sees("> 1. Save")
        await user.types("<pagedown>")
        await user.sees("> 4. ")


def no_memory(*_, **__):
    raise MemoryError


@pytest.mark.parametrize(
    ("work", "keys"),
    [
        ("diagnosis.findings.Diagnosis", ["d"]),
        ("tui.background.compare_runs", ["f"]),
        ("tui.controller.score_history", ["<enter>"]),
        ("tui.controller.related_rows", ["<enter>"]),
        ("engine.history.History.extend", ["c"]),
    ],
)
async def test_work_that_runs_out_of_memory_says_so_and_keeps_the_edits(work, keys, monkeypatch):
    async with opened("noisy") as user:
        await user.types("j2", "<enter>", "x", "j3", "<enter>", "<escape>", "sj3", "<enter>")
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
        await user.types("d")
        await user.sees("Separable: a line")
