import os
import shlex
import threading
import time
from pathlib import Path

import pytest
from rich.cells import cell_len
from textual import events

from perceptron_tui.experiment import workspace
from perceptron_tui.tui.dialogs.basic import Menu
from perceptron_tui.tui.dialogs.picker import path_meant
from tests.tui.driving import opened


async def test_the_picker_opens_examples_and_browses_folders(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "mine.txt").write_text("0 0 -1\n1 1 1\n")
    monkeypatch.chdir(tmp_path)
    async with opened() as user:
        await user.sees("xor The XOR gate", "work/")
        await user.types("<down>", "<enter>")
        await user.sees("or.txt update 0")
        await user.types("owork", "<enter>")
        await user.sees("mine.txt")
        await user.types("<down>", "<enter>")
        await user.sees("mine.txt update 0")


async def test_a_bad_file_leaves_the_picker_open_and_the_run_untouched(write):
    async with opened("and") as user:
        await user.types("ssso", str(write("1 2 1\n3 x -1\n5 6 1\n")), "<enter>")
        await user.sees("line 2, column 2: 'x' is not a number", "Path:")
        await user.types("<escape>", "s")
        await user.sees("and.txt update 4")


async def test_questions_come_with_a_preview_and_enter_goes_on(write):
    rows = [f"{'abc'[n % 3]},{n}.5,{'?' if n > 3 else n},{'xy'[n % 2]}" for n in range(12)]
    path = write("\n".join(["kind,size,gappy,side", *rows]))
    async with opened(path, ready="which column is the label?") as user:
        await user.sees("kind size gappy side", "a 0.5 0 x", "> 1. column 4 (side)")
        await user.types("<down>", "<enter>")
        await user.sees("8 of 12 rows have a missing value")
        await user.types("<enter>")
        await user.sees("update 0", "12 rows, 2 features", "kind: a, b, c")
        await user.types("i")
        await user.sees("left out column 3 (gappy)", "--label 1 --features 2,4")


async def test_skipped_rows_stay_in_view(write):
    async with opened(write("?,1\n" + "".join(f"{n}.5,{n % 2}\n" for n in range(9)))) as user:
        await user.types("ss")
        await user.sees("update 2", "1 row skipped")


async def test_a_slow_load_shows_progress_and_can_be_cancelled(monkeypatch):
    def never_ending(source, options, progress):
        while True:
            progress(0.25)
            time.sleep(0.01)

    async with opened("and") as user:
        monkeypatch.setattr(workspace, "read_table", never_ending)
        await user.types("soxor", "<enter>")
        await user.sees("Reading xor.txt", "25%")
        await user.types("<escape>", "<escape>", "s")
        await user.sees("and.txt update 2")


async def test_keys_typed_while_a_file_is_read_wait_for_it(monkeypatch):
    read, may_end = workspace.read_table, threading.Event()

    def slowly(*arguments):
        may_end.wait(30)
        return read(*arguments)

    monkeypatch.setattr(workspace, "read_table", slowly)
    async with opened("and", ready="Reading and.txt") as user:
        await user.types("sss")
        may_end.set()
        await user.sees("and.txt update 3")


async def test_the_picker_can_be_closed_and_opened_again():
    async with opened() as user:
        await user.types("<escape>")
        await user.sees("No file is open", gone="Examples")
        await user.types("?")
        await user.sees("Make one update")
        await user.types("<escape>", "oxor", "<enter>", "s")
        await user.sees("xor.txt update 1")


async def test_recent_files_return_to_the_same_visit():
    async with opened("and", rate="0.5") as user:
        await user.types("ssssnb4")
        await user.sees("1 breakpoint")
    async with opened() as user:
        await user.sees("Recent", "and.txt (update 4, 1 breakpoint, --rate 0.5)")
        await user.types("<enter>")
        await user.sees("update 4", "row 3", "1 breakpoint")
        await user.types("i")
        await user.sees("--rate 0.5")


async def test_users_text_stays_text_and_keeps_the_layout(write):
    rows = ["[/],len [cm],花の名", "0.5,1,[b]あやめ", "1.5,2,\x1b[2J赤", "2.5,0,[b]あやめ"]
    async with opened(write("\n".join(rows), "[red]日本.csv"), size=(120, 40)) as user:
        await user.types("s")
        await user.sees("[red]日本.csv", "len [cm] against [/]", "[b]あやめ", "\\x1b[2J赤")
        for keys in (["i"], ["="], ["/"], ["w1"], ["t"]):
            await user.types(*keys)
            await user.sees("Esc c")
            assert all(line.isprintable() and cell_len(line) == 120 for line in user.lines)
            await user.types("<escape>")
        for key in ("2", "<enter>", "3", "4"):
            await user.types(key)
            await user.sees("[b]あやめ")
            assert all(line.isprintable() and cell_len(line) == 120 for line in user.lines)


def escaped(path):
    return "".join(f"\\{letter}" if letter in " '()" else letter for letter in str(path))


UNIX_QUOTING = [escaped, lambda path: shlex.quote(str(path))] if os.name == "posix" else []


@pytest.mark.parametrize("dragged", [str, Path.as_uri, '"{}"'.format, *UNIX_QUOTING])
async def test_a_dragged_path_opens(write, dragged):
    path = write("0 0 -1\n1 1 1\n", "it's é (2).txt")
    async with opened() as user:
        user.app.post_message(events.Paste(dragged(path) + " "))
        await user.types("<enter>")
        await user.sees("it's é (2).txt update 0")


@pytest.mark.parametrize("path", [r"C:\data\new.csv", r"C:\my data\a.csv", r"\\server\share\a.csv"])
def test_windows_paths_keep_their_backslashes(tmp_path, path):
    assert path_meant(path, tmp_path) == path_meant(f'"{path}" ', tmp_path) == path


@pytest.mark.parametrize("keys", [["<ctrl+p>"], ["<ctrl+p>", "Theme"]])
async def test_the_palette_survives_a_click_that_a_resize_overtook(keys):
    async with opened("and", size=(120, 40)) as user:
        await user.types(*keys)
        if "Theme" in keys:
            await user.sees("Change the colours", gone="(s)")
            await user.types("<enter>")
            await user.sees("Search for themes")
        palette = user.app.screen
        await user.pilot.resize_terminal(80, 24)
        palette.post_message(events.Click(palette, 110, 38, 0, 0, 1, False, False, False))
        await user.pilot.pause()
        assert user.app.screen is palette
        await user.pilot.click(offset=(0, 0))
        await user.sees("and.txt update 0", gone="Search for")
        assert user.app.screen is user.app.screen_stack[0]


async def test_typing_reaches_a_file_past_the_end_of_a_long_list(tmp_path, monkeypatch):
    (folder := tmp_path / "many").mkdir()
    for n in range(300):
        (folder / f"f{n:03}.txt").write_text("0 0 -1\n1 1 1\n")
    monkeypatch.chdir(folder)
    async with opened() as user:
        await user.types("f")
        await user.sees("f000.txt", "more below")
        await user.types("299", "<enter>")
        await user.sees("f299.txt update 0")


@pytest.mark.parametrize(
    ("keys", "wanted"),
    [(["3"], 3), (["x19999", "<enter>"], 19999), (["/7778", "<backspace>", "7", "<enter>"], 7777)],
)
async def test_every_entry_of_a_long_menu_can_be_picked(keys, wanted):
    picked = []
    async with opened("and") as user:
        choices = [(f"x{n}", n) for n in range(1, 20_001)]
        await user.app.push_screen(Menu("Long", choices), picked.append)
        await user.types(*keys)
        await user.sees("update 0", gone="Long")
    assert picked == [wanted]


async def test_a_click_opens_the_line_under_the_cursor():
    async with opened() as user:
        await user.clicks("The AND gate")
        await user.sees("and.txt update 0")
