import pytest

from tests.support import FIRST_EIGHT


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "class"
    (folder / "old").mkdir(parents=True)
    for name, text in {
        "and.csv": "0,0,0\n1,0,0\n0,1,0\n1,1,1\n",
        ".hidden": "1 2 3",
        "a.txt": "-4 2 3",
        "b.txt": "\n".join(FIRST_EIGHT),
        "c.txt": "",
        "d.txt": "-2 1 2",
    }.items():
        (folder / name).write_text(text)
    return folder


def test_a_folder_gets_a_line_for_each_trace_and_a_count(run, folder):
    ran = run("check", folder / "and.csv", folder)
    lines = ran.out.splitlines()
    assert (ran.status, len(lines)) == (2, 5)
    assert lines[0] == f"{folder / 'a.txt'}: match through 18 updates."
    assert lines[1].endswith("b.txt: stopped early after 8 updates, with row 3 wrong.")
    assert "c.txt: error. It has no line with 2 weights." in lines[2]
    assert lines[4] == "4 traces: 1 match, 1 match with other options, 1 stopped early, 1 error."


def test_a_folder_with_one_trace_is_still_a_list(run, folder):
    (folder / "old" / "e.txt").write_text("-4 2 3")
    ran = run("check", "--example", "and", folder / "old", "--json")
    (entry,) = ran.json["traces"]
    assert (ran.status, entry["verdict"]) == (0, "match")
    assert entry["trace"] == str(folder / "old" / "e.txt")


def test_an_empty_folder_does_not_pass(run, folder):
    ran = run("check", "--example", "and", folder / "old")
    assert (ran.status, ran.out) == (2, "")
    assert "has no traces" in ran.err
