def test_the_audit_as_text_csv_and_json(run, write):
    rows = (f"=r{n},{n + 50 * (n > 19)}.5,{int(n > 19 or n == 3)}\n" for n in range(40))
    path = write("id,x,y\n" + "".join(rows))
    header, first, *rest = run("audit", path, "--csv").rows
    assert header == ["row", "id", "line", "class", "suggested", "doubt", "flagged"]
    assert first[:5] == ["4", "'=r3", "5", "1", "0"] and len(rest) == 39
    assert run("audit", path, "--json").json["flagged_rows"] == [4]
    assert "Flagged 1 of 40 rows" in run("audit", path).out


def test_a_split_hides_no_row_and_the_text_has_their_cells(run, write):
    path = write(
        "size,y\n" + "".join(f"{n + 50 * (n > 19)}.5,{int(n > 19 or n == 3)}\n" for n in range(40))
    )
    assert run("audit", path, "--split", "0.9", "--json").json == run("audit", path, "--json").json
    out = run("audit", path, "--split", "0.9").out
    assert "Flagged 1 of 40 rows" in out and out.rstrip().endswith("size 3.5")


def test_the_report_counts_the_flags_by_class(run, write):
    rows = (
        f"{n + 500 * (n > 89)}.5,{'rare' if n > 89 or n == 3 else 'common'}\n" for n in range(109)
    )
    lines = [line.split() for line in run("audit", write("x,y\n" + "".join(rows))).out.splitlines()]
    start = lines.index(["class", "rows", "flagged", "percent"])
    assert lines[start + 1 : start + 3] == [
        ["rare", "20", "1", "5.0%"],
        ["common", "89", "0", "0.0%"],
    ]
