"""Formats that we know and do not read, each with its way out."""

import re

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.readers.file import InputFile

_EXPORT = "Export the table as CSV."
_UNPACK = "Unpack it first."
_KNOWN = (
    (
        rb"\x80[\x02-\x05][\x95c}\](]",
        "a Python pickle",
        "Loading one can run any code. If you trust it, load it in Python and save it as CSV.",
    ),
    (rb"MATLAB 7\.3", "a MATLAB 7.3 file", "Save it again with save -v7."),
    (
        # With one variable, the headings are comments above a plain table.
        rb"(#[^\n]*\n)*# name: [^\n]*\n# type: .*\n# name: |Octave-1-[LB]",
        "in Octave's own format",
        "Save it again with save -v7, or one matrix with csvwrite.",
    ),
    (rb"\x89HDF\r\n", "an HDF5 file", "Save the arrays as npz, or the table as CSV."),
    (rb"RD[XA][23]\n|X\n\0\0\0[\x02\x03]", "an R data file", "Save the table with write.csv."),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (rb"\$FL[23]@", "an SPSS file", _EXPORT),
    (rb"<stata_dta>", "a Stata file", _EXPORT),
    (rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}", "a SAS file", _EXPORT),
    (rb"Obj\x01", "an Avro file", _EXPORT),
    (rb"FEA1.{0,64}\0", "a Feather file of version 1", "Save it again as Feather or Parquet."),
    (rb"\0\0\x08[\x01\x03]\0", "an IDX file", "Save the arrays as npz."),
    (rb"7z\xbc\xaf", "a 7z archive", _UNPACK),
    (rb"Rar!\x1a", "a RAR archive", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "packed with Zstandard", _UNPACK),
    (rb".{257}ustar(\0|  \0)", "a tar archive", _UNPACK),
    (rb"%PDF-\d", "a PDF document", _EXPORT),
    (rb"\x89PNG|\xff\xd8\xff", "a picture", "Choose a table of features and labels."),
    (rb"(?i)\s*<(!doctype html|html)", "a web page", "Download the raw file that it shows."),
    (rb"<\?xml ", "an XML file", _EXPORT),
    (rb"version https://git-lfs", "a Git LFS pointer", "Fetch the data with git lfs pull."),
)


def refuse_known(file: InputFile) -> None:
    for signature, what, way_out in _KNOWN:
        if re.match(signature, file.start, re.DOTALL):
            raise PerceptronError(f"{file.name} is {what}, which is not read. {way_out}")
