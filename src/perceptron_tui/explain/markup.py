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


class Section(NamedTuple):
    title: str
    items: list[list[Line]]
    """An item's first line leads, and its others are listed under that."""


def markdown(sections: Iterable[Section]) -> Iterator[str]:
    yield "# Answer key\n"
    for title, items in sections:
        yield f"\n## {title}\n\n"
        for item in items:
            for place, line in enumerate(item):
                parts = (part if isinstance(part, str) else _code(part.text) for part in line)
                yield f"{'  ' if place else ''}- {''.join(parts)}\n"


def _code(text: str) -> str:
    """A code span, in which not even an address becomes a link."""
    text = printable(text) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2.5cm]{geometry}
\begin{document}
\raggedright
\section*{Answer key}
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


def latex(sections: Iterable[Section]) -> Iterator[str]:
    yield _PREAMBLE
    for title, items in sections:
        yield f"\n\\subsection*{{{title}}}\n\\begin{{itemize}}\n"
        for item in items:
            lines = ("".join(map(_latex_part, line)) for line in item)
            yield "\\item " + " \\\\\n  ".join(lines) + "\n"
        yield "\\end{itemize}\n"
    yield "\\end{document}\n"


def _latex_part(part: str | Formula | Quoted) -> str:
    if isinstance(part, Formula):
        powers = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r"×10^{\1\2}", part.text)
        return f"${powers.translate(_IN_MATH)}$"
    if isinstance(part, Quoted):
        return f"\\texttt{{{printable(part.text).translate(_IN_TEXT)}}}"
    return part.translate(_IN_TEXT)


MARKUPS = {"markdown": markdown, "latex": latex}
