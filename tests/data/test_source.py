import io
import sys
import zipfile

import numpy as np
import openpyxl
import pytest

from perceptron_tui import PerceptronError
from perceptron_tui.data.options import DataOptions
from perceptron_tui.readers.formats import read_table
from perceptron_tui.readers.source import Source
from perceptron_tui.writing import is_among

ROWS = "".join(f"{row}.5,{row % 7},{row % 2}\n" for row in range(40))


def table(path):
    return read_table(Source.at(path), DataOptions())


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("cp1252", "Größe,Gewicht,Klasse"),
        ("cp1252", "año,peso,clase"),
        ("cp1252", "durée,âge,classe"),
        ("cp1252", "højde,vægt,klasse"),
        ("cp1252", "età,peso,classe"),
        ("cp1252", "área m²,preço €,classe"),
        ("cp1252", "temp °C,dose µg,label"),
        ("cp1252", "area m²,volume m³,label"),
        ("cp1252", "µg/m³,temp_°F,label"),
        ("cp1250", "młodość,temp °C,płeć"),
        ("utf-8", "temp °C,dose µg,label"),
        ("cp1250", "długość,szerokość,klasa"),
        ("cp1251", "рост,вес,класс"),
        ("iso8859-5", "высота растения,ширина листа,класс"),
        ("iso8859-2", "výška šířka,hmotnost žáků,třída"),
        ("cp932", "身長,体重,ラベル"),
        ("cp949", "키,몸무게,분류"),
        ("utf-8", "µ,b,label"),
        ("utf-8-sig", "a,b,label"),
    ],
)
def test_a_header_over_rows_of_numbers_keeps_its_letters(write, encoding, header):
    assert table(write(f"{header}\n{ROWS}".encode(encoding))).preview()[0] == header.split(",")


@pytest.mark.parametrize("name", ["a", "größe"])
def test_colour_codes_are_dropped(write, name):
    text = f"\x1b[1;31m{name}\x1b[0m,b,label\n\x1b[01;31m\x1b[K2\x1b[m\x1b[K,1,1\n3,4,0\n"
    assert table(write(text)).preview() == [[name, "b", "label"], ["2", "1", "1"], ["3", "4", "0"]]


def test_standard_input_knows_the_file_it_was_redirected_from(write, monkeypatch):
    path, other = write("1,0\n2,1\n"), write("1,0\n2,1\n", "other.csv")
    with path.open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        origin = [Source.at("-").redirected_from]
    assert (is_among(path, origin), is_among(other, origin)) == (True, False)


def test_a_wrong_encoding_is_named_however_late_the_bad_byte_comes(write):
    path = write((ROWS * 1000 + "1,2,café\n").encode("cp1252"))
    with pytest.raises(PerceptronError, match=r"not valid utf-8 text.*--encoding"):
        read_table(Source.at(path), DataOptions(encoding="utf-8"))


def test_plain_text_is_called_utf_8(write):
    assert table(write(ROWS)).format == "comma-separated, utf-8"


def contents_of(name):
    rows, file = [[1, 2, 1], [3, 4, 0]], io.BytesIO()
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(file)
    else:
        {"csv": np.savetxt, "npy": np.save, "npz": np.savez}[name[-3:]](file, rows)
    return file.getvalue()


@pytest.mark.parametrize("name", ["a.csv", "data/a.csv", "a.npy", "a.npz", "a.xlsx"])
def test_a_zip_made_on_a_mac_opens(write, name):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(name, contents_of(name))
        for extra in ("__MACOSX/", f"__MACOSX/._{name}", ".DS_Store", "Icon\r"):
            archive.writestr(extra, b"" if extra.endswith("/") else b"\0\5\x16\7")
    assert table(write(packed.getvalue())).preview()[1:] == [["1", "2", "1"], ["3", "4", "0"]]
