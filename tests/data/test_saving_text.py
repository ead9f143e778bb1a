"""A saved text file differs from the original only in the bytes of what was edited."""

import gzip
import random
from dataclasses import replace

import pytest

from perceptron_tui import PerceptronError
from perceptron_tui.data.options import DataOptions
from perceptron_tui.readers.formats import edited_file, read_table
from perceptron_tui.readers.source import Source

# The name that reads it, its byte order mark, the codec for the rest, and a word that it can spell.
ENCODINGS = [
    (None, b"", "utf-8", "plain"),
    (None, b"", "utf-8", "−größe\xa0花"),
    (None, b"\xef\xbb\xbf", "utf-8", "größe"),
    (None, b"\xff\xfe", "utf-16-le", "花😀"),
    (None, b"\xfe\xff", "utf-16-be", "花"),
    ("cp1252", b"", "cp1252", "café€"),
    ("cp932", b"", "cp932", "身長\u3000表"),
]


def saved(data, changes, **options):
    source, options = Source("data", data=data), DataOptions(**options)
    table = replace(read_table(source, options), changes=changes)
    return b"".join(edited_file(table, source, options)[1])


def made_up(form, pick, word, height):
    """The text above the rows, a template for each row and for a new one, and their columns."""
    if form == "arff":
        top = f"% {word}\n@relation r\n@attribute a real\n@attribute b real\n"
        rows = ["{},{},{}", "{} , {}\t{} % it's so", "{{0 {}, 1 {},2 {}}}"]
        return top + "@attribute k {-1,1}\n@data\n", rows, "{},{},{}", (0, 1, 2)
    if form == "libsvm":
        rows = ["{2} 1:{0} 2:{1}", "{2}\tqid:3 2:{1}  1:{0} # " + word]
        return "", rows, "{2} 1:{0} 2:{1}", (1, 2, 0)
    if form == "counts":
        return f"{height} 2 # {word}\n", ["{} {} {}", "  {}\t{}  {} # odd"], "{} {} {}", (0, 1, 2)
    names = ["@user", "-$5", f'"{word}"', '"a ""b""\nc"', "\x1b[1;31m00037\x1b[0m", '"=1+1"']
    endings = ["{}", "{}", '"{}"', "{} # a remark"]
    rows = [form.join([name, pick(["{}", " {}"]), "{}", pick(endings)]) for name in names]
    top = pick(["", f"# {word}\n", "Results\n\n"]) + form.join(["name", "a", "b", "label\n"])
    return top, rows, form.join(["NA" if form == " " else "", "{}", "{}", "{}"]), (1, 2, 3)


@pytest.mark.parametrize("form", [",", ";", "\t", "|", " ", "arff", "libsvm", "counts"])
def test_only_the_edited_cells_differ(form):
    for seed in range(60):
        pick = random.Random(seed).choice
        name, mark, codec, word = pick(ENCODINGS)
        line_end, height = pick(["\n", "\r\n", "\r"]), pick(range(5, 12))
        state = random.Random(seed)
        top, templates, new_row, columns = made_up(form, state.choice, word, height)
        before, after, changes = [], [], {}
        for index in range(height):
            template = pick(templates)
            cells = [pick(["1.50", "-2", "3e0"]), pick(["+4", "0.25"]), pick(["1", "-1"])]
            remark = pick(["", "", "\n", "% so\n" if form == "arff" else "# so\n"])
            before.append(remark + template.format(*cells) + "\n")
            if (action := pick(["keep", "keep", "edit", "edit", "remove"])) == "edit":
                edits = {pick([0, 1]): pick([7.0, -0.5]), 2: pick([1.0, -1.0])}
                changes[index] = {columns[place]: value for place, value in edits.items()}
                cells = [f"{edits[at]:g}" if at in edits else cells[at] for at in range(3)]
            elif action == "remove":
                changes[index] = None
            after.append(remark + ("" if action == "remove" else template.format(*cells) + "\n"))
        if added := pick([False, True]):
            changes[height] = dict(zip(columns, [8.0, 9.5, 1.0], strict=True))
            after.append(new_row.format(8, 9.5, 1) + "\n")
        left = height + added - list(changes.values()).count(None)
        new_top = top.replace(str(height), str(left), 1) if form == "counts" else top
        original, wanted = (
            mark + "".join(parts).replace("\n", line_end).encode(codec)
            for parts in ([top, *before], [new_top, *after])
        )
        assert saved(original, changes, encoding=name) == wanted, seed


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("=1+1", "'=1+1"),
        ('@a,"b"', '"\'@a,""b"""'),
        ("a;=b", '"a;=b"'),
        ("#1", '"#1"'),
        ("-1", "-1"),
    ],
)
def test_new_text_is_guarded_and_quoted_and_old_text_is_left(text, written):
    data = b"a,k\r\n1,=x\r\n2,no\r\n"
    assert saved(data, {1: {1: text}}) == data.replace(b"no", written.encode())


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        ("a,k\r\n1,x\r\n2,y", {2: {0: 3.0, 1: "x"}}, "a,k\r\n1,x\r\n2,y\r\n3,x\r\n"),
        ("a,k\n1,x\n2,y", {1: None, 2: {0: 3.0}, 3: {1: "y"}}, "a,k\n1,x\n3,\n,y\n"),
        ("a,k\r\n1,1\r\n2,\r\n\x1a", {1: {1: 0.0}}, "a,k\r\n1,1\r\n2,0\r\n\x1a"),
        ("```\n1,2,1\n3,4,0\n```\n", {2: {0: 5.0}}, "```\n1,2,1\n3,4,0\n5,,\n```\n"),
        ("1,2,1\r\r\n3,4,0\r\r\n", {1: {0: 5.0}}, "1,2,1\r\r\n5,4,0\r\r\n"),
        ("1,2,1,\n3,4,0,\n5,6,1\n", {2: {1: 7.0, 3: "x"}}, "1,2,1,\n3,4,0,\n5,7,1,x\n"),
        ("a;k\n1,5;1\n2;0\n", {1: {0: 1.234}}, "a;k\n1,5;1\n1,2340;0\n"),
        ('a,k\n"1,5",1\n2,0\n', {1: {0: 0.5}}, 'a,k\n"1,5",1\n"0,5",0\n'),
        ("1 1:2 3:4\n-1 2:1\n", {0: {2: 5.0}, 1: {1: 6.0}}, "1 1:2 2:5 3:4\n-1 1:6 2:1\n"),
        ("1 0:2\n-1 1:1\n", {0: {1: 5.0, 2: 6.0}}, "1 0:5 1:6\n-1 1:1\n"),
        ("3 2 0 0 -1 1\n0 -1 1 1 1\n", {0: None, 1: {1: 7.0}}, "2 2 1\n7 -1 1 1 1\n"),
        (
            "3 2 0 0 -1 1 0 -1 1 1 1",
            {3: {0: 2.0, 1: 2.0, 2: 1.0}},
            "4 2 0 0 -1 1 0 -1 1 1 1\n2 2 1\n",
        ),
    ],
)
def test_edits_land_rightly_beside_odd_line_ends_decimal_commas_and_counts(before, changes, after):
    assert saved(before.encode(), changes) == after.encode()


def test_a_sparse_arff_row_gains_its_cells_in_order():
    top = "@relation r\n@attribute a real\n@attribute b real\n@attribute k {no,'it\\'s'}\n@data\n"
    changes = {0: {0: 1.0, 2: "it's"}, 1: {0: 2.0, 1: 3.0}, 2: {2: "=1"}}
    found = saved(f"{top}{{1 5}}\n{{}}\n1,2,no\n".encode(), changes).decode()
    assert found == top + "{0 1, 1 5, 2 'it\\'s'}\n{0 2, 1 3}\n1,2,'\\'=1'\n"


def test_a_character_with_two_spellings_keeps_its_own():
    data = b"\xfa\x5c,\xed\x40,k\n1,2,1\n3,4,0\n"  # Shift-JIS has this kanji twice.
    assert saved(data, {1: {0: 9.0}}, encoding="cp932") == data.replace(b"3", b"9")


def test_text_that_the_encoding_cannot_hold_is_refused():
    with pytest.raises(PerceptronError, match="cannot hold '花'"):
        saved("é,k\n1,x\n2,y\n".encode("cp1252"), {0: {1: "花"}}, encoding="cp1252")


def test_a_packed_file_is_saved_unpacked():
    assert saved(gzip.compress(b"1,2,1\n3,4,0\n"), {0: {2: 0.0}}) == b"1,2,0\n3,4,0\n"


def test_a_file_that_has_changed_or_gone_is_not_patched(write):
    path = write("a\tk\n1\t1\n2\t0\n")
    source, options = Source.at(path), DataOptions()
    table = read_table(source, options)
    assert edited_file(table, source, options)[0] == ".tsv"
    path.write_text("a\tk\n1\t1\n3\t0\n")
    assert edited_file(table, source, options) is None
    path.unlink()
    assert edited_file(table, source, options) is None
