import json
import re

from perceptron_tui.readers.source import Source
from tests.support import FIRST_EIGHT, needs_real_files, real, sample
from tests.tui.driving import opened


async def test_the_list_filters_sorts_and_jumps():
    async with opened("and") as user:
        await user.types("sssssm")
        await user.sees("2 -1 0 on line 1", "3 -1 1 wrong 0", gone="right 2")
        await user.types("y")
        await user.sees("> 3 -1 1 wrong", "2 wrong by score")
        await user.types("ay")
        await user.sees("> 1 -1 -1 right 2", "4 rows by updates")
        await user.types("j9", "<enter>")
        await user.sees("Row 9 is not in use")
        await user.types("4", "<enter>")
        await user.sees("> 4 1 2 right 2", "(+)")


async def test_a_key_straight_after_a_move_acts_where_that_move_ends():
    async with opened("xor", epochs="1000") as user:
        await user.types("g3999", "<enter>", "f")
        await user.sees("relabelled row 3")


async def test_list_and_plot_select_together():
    async with opened("and", size=(120, 40)) as user:
        await user.types("ssa")
        await user.clicks("[+]")
        await user.sees("(+)", "> 4 1 2 right")
        await user.types("<left>")
        await user.sees("(o)", "> 3 -1 1 wrong")
        await user.types("a", "<down>")
        await user.sees("> 2 -1 1 wrong")


async def test_a_story_leads_to_the_update_that_broke_the_row():
    async with opened("and") as user:
        await user.types("g6", "<enter>", "j3", "<enter>", "<enter>")
        await user.sees(
            "Row 3 at update 6", "line 4 of the file", "2 times, last at update 5, by row 4"
        )
        await user.types("g")
        await user.sees("update 5 epoch 2")


async def test_breakpoints_stop_a_run_both_ways_and_can_be_removed():
    async with opened("and") as user:
        await user.types("b13", "<enter>", "c")
        await user.sees("Breakpoint at update 7: row 3 causes an update")
        await user.types("++++r")
        await user.sees("Breakpoint at update 9:")
        await user.types("C")
        await user.sees("Breakpoint at update 7:")
        await user.types("b")
        await user.sees("6. Remove: row 3 causes an update")
        await user.types("6c")
        await user.sees("converged")


async def test_edits_are_compared_undone_and_exported(write, tmp_path):
    path = write("a,b,y\n0,0,0\n1,0,1\n0,1,1\n1,1,0\n")
    async with opened(path) as user:
        await user.types("j4", "<enter>", "f")
        await user.sees("1 edit", "Old run: cycles after 4 updates", "New run: converges")
        await user.types("z=2", "9", "<enter>")
        await user.sees("set b of row 4 to 9")
        await user.types("j1", "<enter>", "xw7", str(path), "<enter>")
        await user.sees("is an input")
        await user.types(str(tmp_path / "new.csv"), "<enter>")
        await user.sees("Saved")
    assert (tmp_path / "new.csv").read_text() == "a,b,y\n1,0,1\n0,1,1\n1,9,0\n"
    assert path.read_text() == "a,b,y\n0,0,0\n1,0,1\n0,1,1\n1,1,0\n"


async def test_reload_reads_an_outside_edit(write):
    path = write("0 0 -1\n1 1 1\n")
    async with opened(path) as user:
        path.write_text("0 0 -1\n1 1 1\n2 2 1\n")
        await user.types("<ctrl+r>")
        await user.sees("3 wrong", "has changed")
        path.write_text("0 0 -1\n1 1\n2 2 1\n")
        await user.types("<ctrl+r>")
        await user.sees("line 2: 2 cells", "3 wrong")


async def test_the_diagnosis_marks_and_leaves_out_the_suspects():
    async with opened("noisy", size=(120, 40)) as user:
        await user.types("d")
        await user.sees(
            "Not separable", "rows 12, 37, 64", "not proof", "x leaves the suspects out"
        )
        await user.types("<escape>", "j12", "<enter>")
        await user.sees("S 12", "(S)")
        await user.types("d")
        await user.sees("x leaves the suspects out")
        await user.types("x")
        await user.sees("The rest are separable")
        await user.types("c")
        await user.sees("converged")


async def test_the_diagnosis_counts_the_updates_of_a_run_that_goes_on_behind_it():
    async with opened("and", size=(120, 60)) as user:
        await user.types("+rd")
        await user.sees("at most 51 updates, and 18 made so far")


async def test_settings_restart_the_run_and_say_how_it_differs():
    async with opened("and") as user:
        await user.types("sst0", "<enter>")
        await user.sees("--rate must be above 0")
        await user.types(".1")
        await user.sees("$ perceptron-tui --example and --rate 0.1")
        await user.types("<enter>")
        await user.sees("update 0", "the same rows and the same lines, weights scaled by 0.1")
        await user.types("t", "<down>", "1,2", "<enter>")
        await user.sees("--start needs 3 numbers")
        await user.types("<ctrl+u>", "<down>", "<down>", "<right>", "<enter>")
        await user.sees("The new run differs from update", "converges after 11 updates")


async def test_the_pocket_and_held_out_error_are_shown(write):
    test = write("x1,x2,label\n9,9,1\n8,9,-1\n")
    async with opened("noisy", size=(120, 40), keep="best", test=str(test)) as user:
        await user.types("c")
        await user.sees(
            "test error 50.0%",
            "3 wrong of 80 (pocket)",
            "3 rows wrong in the pocket",
            "Pocket, from update",
            "t test",
        )
        await user.sees("by update", "w wrong")


async def test_the_pockets_numbers_are_called_the_pockets():
    async with opened("noisy", keep="best", test=str(sample("separable.csv"))) as user:
        await user.types("j12", "<enter>", "f")
        await user.sees("Old run: cycles after 437 updates", "its pocket has 3 wrong")
        await user.types("g100", "<enter>")
        await user.sees("update 100", "Pocket, from update", "test error")
        assert "1 edit" in user.lines[0]
        await user.types("w")
        await user.sees("Save the pocket's model")


async def test_the_selected_row_stays_in_view_after_an_edit():
    async with opened("noisy") as user:
        await user.types("j42", "<enter>", "f")
        await user.sees("1 edit", "New run:")
        await user.sees("> 42")


async def test_a_bracket_never_hides_a_suspect(write):
    rows = "0,0,0 0,4,0 1,2,0 29,0,1 29,4,1 31,0,1 31,4,1 30,2,0 31,2,1"
    async with opened(write(rows.replace(" ", "\n")), (80, 50), epochs="1") as user:
        await user.types("ed")
        await user.sees("without row 8")
        await user.types("<escape>")
        await user.sees(gone="Diagnosis")
        assert "S+]" in user.text


async def test_the_curve_draws_no_small_count_as_zero():
    async with opened("iris", (120, 40), positive="virginica", negative="versicolor") as user:
        await user.types("c")
        await user.sees("limit", "by epoch", "u updates", "w wrong")
        bottom = next(line for line in user.lines if re.search("││ +0 ", line)).split("││")[1]
        # Zero is on a cell's two lowest dots, which are bits 6 and 7 of a braille character.
        assert not any(ord(char) & 0xC0 for char in bottom if "\u2800" <= char <= "\u28ff")


async def test_check_goes_to_the_update_where_the_trace_parts(write):
    trace = write("\n".join([*FIRST_EIGHT[:5], "6 9 9 9"]), "mine.txt")
    async with opened("and") as user:
        await user.types("k", str(trace), "<enter>")
        await user.sees("parts from the right run at update 6")
        await user.types("<enter>")
        await user.sees("update 6 epoch 3")


async def test_the_table_and_the_model_can_be_taken_away(write, tmp_path):
    old = write("old", "table.md")
    async with opened("and") as user:
        await user.types("ssw4")
        assert user.app.clipboard == "1 -1 0 0\n2 0 1 1\n"
        await user.types("w3", str(old), "<enter>")
        await user.sees("already exists")
        assert old.read_text() == "old"
        await user.types("2w8", str(tmp_path / "model.json"), "<enter>")
        await user.sees("Saved")
    assert old.read_text().splitlines()[2:] == [
        "| 1 | 1 | 1 | -1 | 0 | 0 |",
        "| 2 | 1 | 4 | 0 | 1 | 1 |",
    ]
    assert json.loads((tmp_path / "model.json").read_text())["weights"] == [1, 1]


async def test_quitting_with_edits_to_piped_data_asks_first(tmp_path):
    piped = Source("standard input", data=b"x1,x2,label\n0,0,-1\n1,0,-1\n0,1,-1\n1,1,1\n")
    async with opened(piped) as user:
        await user.types("sfq")
        await user.sees("Unsaved edits")
        await user.types("<enter>", str(tmp_path / "kept.csv"), "<enter>")
        await user.sees("Saved")
        await user.types("q")
        assert user.app.return_code == 0
    assert (tmp_path / "kept.csv").read_text().startswith("x1,x2,label\n0,0,1\n")


async def test_an_update_shows_the_score_before_and_after(write):
    async with opened(write("6 6 -1\n"), start="-10,1,1.5") as user:
        await user.sees("one class", gone="the view")
        await user.types("s")
        await user.sees("= 5 wrong", "score -68 right")


@needs_real_files
async def test_updates_made_and_rows_wrong_are_told_apart():
    classes = {"positive": "Iris-versicolor", "negative": "Iris-setosa"}
    async with opened(real("iris.data"), features="1,3", tie="positive", **classes) as user:
        await user.types("e")
        await user.sees("Epoch 1 made 2 updates, and 50 rows are wrong")


async def test_a_choice_can_be_typed_straight_after_it_was_cleared():
    async with opened("and") as user:
        await user.types("t", "<down>", "<down>", "<delete>", "n")
        await user.sees("$ perceptron-tui --example and --bias none")
