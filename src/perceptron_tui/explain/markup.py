"""An answer key's sections as Markdown or as LaTeX. Users' text stays text in both."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from perceptron_tui.text import printable


class Formula(NamedTuple):
    """Numbers and signs, with none of the user's text."""

    text: str


class Quoted(NamedTuple):
    """Text that may hold any character."""

    text: str


Line = list[str | Formula | Quoted]


class Table(NamedTuple):
    widths: dict[str, int]
    """Each column's heading, with its share of the page's width."""
    rows: list[list[Line]]


class Section(NamedTuple):
    title: str
    body: list[Line] | Table


def markdown(heading: str, sections: Iterable[Section]) -> Iterator[str]:
    yield f"# {heading}\n"
    for title, body in sections:
        yield f"\n## {title}\n\n"
        if isinstance(body, Table):
            yield f"| {' | '.join(body.widths)} |\n{'| --- ' * len(body.widths)}|\n"
            for row in body.rows:
                # A bar would end the cell, even within a code span.
                cells = (_markdown_line(cell).replace("|", r"\|") for cell in row)
                yield f"| {' | '.join(cells)} |\n"
        else:
            yield from (f"- {_markdown_line(line)}\n" for line in body)


def _markdown_line(line: Line) -> str:
    return "".join(part if isinstance(part, str) else _code(part.text) for part in line)


def _code(text: str) -> str:
    """A code span, in which not even an address becomes a link."""
    text = printable(text) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[landscape,margin=1.5cm]{geometry}
\usepackage{array,longtable}
\renewcommand{\arraystretch}{1.4}
\begin{document}
\raggedright
"""
_SIGNS = {"×": r"\times ", "τ": r"\tau ", "α": r"\alpha "}
_IN_MATH = str.maketrans(_SIGNS | {"~": r"{\sim}", ",": r",\allowbreak"})
_IN_TEXT = str.maketrans(
    {sign: f"${command}$" for sign, command in _SIGNS.items()}
    | {char: "\\" + char for char in "#$%&_{}"}
    # Braces keep a bracket from opening an argument, and the others from joining their neighbours.
    | {char: "{" + char + "}" for char in "[]-<>"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
    }
)


def latex(heading: str, sections: Iterable[Section]) -> Iterator[str]:
    yield f"{_PREAMBLE}\\section*{{{heading}}}\n"
    for title, body in sections:
        yield f"\n\\subsection*{{{title}}}\n"
        if isinstance(body, Table):
            yield from _latex_table(body)
        else:
            yield "\\begin{itemize}\n"
            yield from (f"\\item {_latex_line(line)}\n" for line in body)
            yield "\\end{itemize}\n"
    yield "\\end{document}\n"


def _latex_table(table: Table) -> Iterator[str]:
    """Its cells wrap, and its headings are repeated on each page."""
    total = sum(table.widths.values())
    columns = "".join(
        rf">{{\raggedright\arraybackslash}}p{{\dimexpr\linewidth*{width}/{total}-13pt\relax}}|"
        for width in table.widths.values()
    )
    yield f"\\begin{{longtable}}{{|{columns}}}\n"
    yield f"\\hline {' & '.join(table.widths)} \\\\ \\hline\n\\endhead\n"
    for row in table.rows:
        yield f"{' & '.join(map(_latex_line, row))} \\\\ \\hline\n"
    yield "\\end{longtable}\n"


def _latex_line(line: Line) -> str:
    return "".join(map(_latex_part, line))


def _latex_part(part: str | Formula | Quoted) -> str:
    if isinstance(part, Formula):
        powers = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r"×10^{\1\2}", part.text)
        return f"${powers.translate(_IN_MATH)}$"
    if isinstance(part, Quoted):
        return f"\\texttt{{{printable(part.text).translate(_IN_TEXT)}}}"
    return part.translate(_IN_TEXT)


MARKUPS = {"markdown": markdown, "latex": latex}
