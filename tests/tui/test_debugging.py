import json
import re

from perceptron_tui.readers.source import Source
from tests.support import needs_real_files, real, sample
from tests.tui.driving import opened


async def test_the_list_filters_sorts_and_jumps():
    async with opened("and") as user:
        await user.types("sssssm")
        await user.sees(
            "2 -1 -1 (tie) 1 0 0 on the line 1", "3 -1 1 0 1 1 misclassified 0", gone="right 2"
        )
        await user.types("y")
        await user.sees("> 3 -1 1 0 1 1 misclassified", "2 rows, by score")
        await user.types("ay")
        await user.sees("> 1 -1 -1 0 0 -1 right 2", "4 rows, by updates")
        await user.types("/9", "<enter>")
        await user.sees("No row matches")
        await user.types("/", "<ctrl+u>", "4", "<enter>")
        await user.sees("> 4 1 1 1 1 2 right 2", "(+)")


async def test_a_key_straight_after_a_move_acts_where_that_move_ends():
    async with opened("xor", epochs="1000") as user:
        await user.types("g3999", "<enter>", "f")
        await user.sees("relabelled row 3")


async def test_list_and_plot_select_together():
    async with opened("and", size=(120, 40)) as user:
        await user.types("ssa")
        await user.sees("4 rows", "Nearest training rows")
        await user.clicks("[+]")
        await user.sees("(+)", "> 4 1 1 1 1 2 right")
        await user.types("<left>")
        await user.sees("(o)", "> 3 -1 1 0 1 1 misclassified")
        await user.types("a", "<down>")
        await user.sees("> 2 -1 1 1 0 1 misclassified")


async def test_a_rows_details_lead_to_the_update_that_broke_the_row():
    async with opened("and") as user:
        await user.types("g6", "<enter>", "/3", "<enter>", "<enter>")
        await user.sees(
            "Row 3 at update 6", "line 4 of the file", "2 times, last at update 5, by row 4"
        )
        await user.types("g")
        await user.sees("the end. Update", "5 last made this row wrong")  # It wraps there.
        await user.types("<enter>")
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
        await user.types("/4", "<enter>", "f")
        await user.sees("1 edit", "The new run converges")
        await user.types("i")
        await user.sees("previous run cycles after 4 updates")
        await user.types("<escape>", "z=2", "9", "<enter>")
        await user.sees("set b of row 4 to 9")
        await user.types("/1", "<enter>", "xw1", str(path), "<enter>")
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


async def test_the_diagnosis_marks_and_leaves_out_the_rows_in_the_way():
    async with opened("noisy", size=(120, 40)) as user:
        await user.types("d")
        await user.sees(
            "Not separable", "rows 12, 37, 64", "does not prove", "x Leave out rows in the way"
        )
        await user.types("/12", "<enter>")
        await user.sees("S 12", "(S)")
        await user.types("d")
        await user.sees("Without rows 12, 37, 64")
        await user.types("x")
        await user.sees("left out rows 12, 37, 64", "Separable:")
        await user.types("c")
        await user.sees("converged")


async def test_the_diagnosis_counts_the_updates_of_a_run_that_goes_on_behind_it():
    async with opened("and", size=(120, 60)) as user:
        await user.types("+++rd")
        await user.sees("at most 51 updates", "This run has made 18")


async def test_settings_restart_the_run_and_say_how_it_differs():
    async with opened("and") as user:
        await user.types("sst0", "<enter>")
        await user.sees("--rate must be above 0")
        await user.types(".1")
        await user.sees("$ perceptron-tui --example and --rate 0.1")
        await user.types("<enter>")
        await user.sees("update 0", "the same, with every weight multiplied by 0.1")
        await user.types("t", "<down>", "1,2", "<enter>")
        await user.sees("--start needs 3 numbers")
        await user.types("<ctrl+u>", "<down>", "<down>", "<right>", "<enter>")
        await user.sees(
            "the same until the new one ends, at update 11", "converges after 11 updates"
        )


async def test_the_pocket_and_the_test_error_are_shown(write):
    test = write("x1,x2,label\n9,9,1\n8,9,-1\n")
    async with opened("noisy", size=(120, 40), keep="best", test=str(test)) as user:
        await user.types("c")
        await user.sees(
            "test error 50.0%",
            "3 of 80 wrong (pocket)",
            "The pocket model misclassifies 3 rows",
            "Wrong rows by update (pocket)",
            "training",
        )


async def test_the_pockets_numbers_are_called_the_pockets():
    async with opened("noisy", keep="best", test=str(sample("separable.csv"))) as user:
        await user.types("/12", "<enter>", "f")
        await user.sees("The new run cycles")
        await user.types("i")
        await user.sees("previous run cycles after 437 updates", "pocket model misclassifies 3")
        await user.types("<escape>", "g100", "<enter>")
        await user.sees("update 100", "Pocket, from update", "test error", "1 edit")
        await user.types("w")
        await user.sees("The pocket model at update 100")


async def test_the_selected_row_stays_in_view_after_an_edit():
    async with opened("noisy") as user:
        await user.types("/42", "<enter>", "f")
        await user.sees("1 edit", "The new run")
        await user.sees("> 42")


async def test_a_bracket_never_hides_a_mark_of_the_diagnosis(write):
    rows = "0,0,0 0,4,0 1,2,0 29,0,1 29,4,1 31,0,1 31,4,1 30,2,0 31,2,1"
    async with opened(write(rows.replace(" ", "\n")), (80, 50), epochs="1") as user:
        await user.types("ed")
        await user.sees("Without row 8")
        await user.types("1")
        await user.sees("Updates", "S+]")


async def test_the_curve_draws_no_small_count_as_zero():
    async with opened("iris", (120, 40), positive="virginica", negative="versicolor") as user:
        await user.types("c")
        await user.sees("limit", "by epoch", "updates", "wrong")
        bottom = next(line for line in user.lines if re.search("││ +0 ", line)).split("││")[1]
        # Zero is on a cell's two lowest dots, which are bits 6 and 7 of a braille character.
        assert not any(ord(char) & 0xC0 for char in bottom if "\u2800" <= char <= "\u28ff")


async def test_the_table_and_the_model_can_be_taken_away(write, tmp_path):
    old = write("old", "table.md")
    async with opened("and") as user:
        await user.types("ssw51")
        assert user.app.clipboard == "1 -1 0 0\n2 0 1 1\n"
        await user.types("w1", str(old), "<enter>")
        await user.sees("already exists")
        assert old.read_text() == "old"
        await user.types("2w3", str(tmp_path / "model.json"), "<enter>")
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
        await user.sees("a note", gone="the view")
        await user.types("i")
        await user.sees("one class")
        await user.types("<escape>", "s")
        await user.sees("= 5 wrong", "score -68 overshot, now right")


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
