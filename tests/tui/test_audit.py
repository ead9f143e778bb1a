from tests.tui.driving import opened


async def test_an_audit_relabels_leaves_out_and_saves(write, tmp_path):
    true = [f"{n + 100 * (n // 20)},{'abc'[n // 20]}" for n in range(60)]
    lines = [*true]
    lines[5], lines[50] = "5,c", "250,a"
    path = write("\n".join(["x,label", *lines, ""]))
    async with opened(path, size=(120, 40), classes="all") as user:
        await user.types("A")
        await user.sees("2 flagged", "? 6 c a", "? 51 a c")
        await user.types("f")
        await user.sees("relabelled row")
        await user.types("x")
        await user.sees("left out row")
        await user.types("z")
        await user.sees("Undone")
        await user.types("<up>", "f")
        await user.sees("* 6 a a", "* 51 c c")
        await user.types("w", "<enter>", "<ctrl+u>", str(tmp_path / "fixed.csv"), "<enter>")
        await user.sees("Saved")
    assert (tmp_path / "fixed.csv").read_text().split() == ["x,label", *true]


def named_rows(write):
    """Three far-apart classes. Row 6 should be a, and row 51 c."""
    rows = [[f"r{n}", str(n + 100 * (n // 20)), "abc"[n // 20]] for n in range(60)]
    rows[5][2], rows[50][2] = "c", "a"
    return write("".join(",".join(row) + "\n" for row in [["id", "size", "label"], *rows]))


async def test_the_test_rows_are_audited_selected_and_edited(write):
    async with opened(named_rows(write), size=(120, 40), split="0.9") as user:
        assert {6, 51} <= set(user.debugger.workspace.test.rows)
        await user.types("A")
        await user.sees("2 of 60 rows", "? t6 c a", "? t51 a c", gone="left out")
        first = user.debugger.shown.audit_cursor.row
        await user.types("<enter>")
        await user.sees(f"Test row t{first} ")
        await user.types("<escape>", "=")
        await user.sees(f"Relabel row {first},")
        await user.types("<escape>", "f", "f")
        await user.sees("* t6 a a", "* t51 c c")
        await user.types("<up>", "x")
        await user.sees(f"* {57 - first} left out")


async def test_a_row_left_out_is_not_taken_for_the_test_files(write, tmp_path):
    path, test = named_rows(write), tmp_path / "test.csv"
    test.write_text("id,size,label\n" + "other,7,a\n" * 60)
    async with opened(path, size=(120, 40), test=str(test)) as user:
        await user.types("A", "x", "<up>")
        await user.sees("left out row")
        assert user.debugger.shown.selected is None and "id=other" not in user.text


async def test_a_small_screen_has_the_cursors_row_in_full(write):
    async with opened(named_rows(write)) as user:
        await user.types("A")
        await user.sees("2 flagged", "Nearest training rows")
        await user.types("<down>")
        await user.sees("size 5" if user.debugger.shown.audit_cursor.row == 6 else "size 250")
        await user.types("<end>")
        walk = user.debugger.shown.audit_cursor
        await user.sees(f" {walk.row} {walk.audit.suggested[-1]} {walk.audit.suggested[-1]} ")


async def test_the_pane_counts_the_flags_by_class_and_holds_still(write):
    rows = (f"{n + 500 * (n > 89)},{'[/]' if n > 89 or n == 3 else 'b'}\n" for n in range(109))
    async with opened(write("x,label\n" + "".join(rows)), size=(120, 40)) as user:
        await user.types("A")
        await user.sees("1 flagged (?): 1 of 20 in [/], 0 of 89 in b")
        await user.types("f")
        await user.sees("relabelled row", "1 flagged (?): 1 of 20 in [/], 0 of 89 in b")
