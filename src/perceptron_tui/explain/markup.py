"""How the parts of an answer key are written in Markdown and in LaTeX.

A formula holds only numbers and signs. Quoted text may hold any character, and stays text.
"""

import re
from collections.abc import Iterable

from perceptron_tui.text import printable


class Markdown:
    def plain(self, text: str) -> str:
        return text

    def formula(self, text: str) -> str:
        return f"`{text}`"

    def quoted(self, text: str) -> str:
        """A code span, in which not even an address becomes a link."""
        text = printable(text) or " "
        fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
        return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"

    def bullets(self, lines: Iterable[str]) -> str:
        return "".join(f"- {line}\n" for line in lines)

    def table(self, widths: dict[str, int], rows: list[list[str]]) -> str:
        """`widths` has each column's heading, with its share of a printed page."""
        # A bar would end the cell, even within a code span.
        escaped = ([cell.replace("|", r"\|") for cell in row] for row in rows)
        return "".join(
            f"| {' | '.join(row)} |\n" for row in (widths, ["---"] * len(widths), *escaped)
        )

    def document(self, title: str, sections: dict[str, str]) -> str:
        return f"# {title}\n" + "".join(f"\n## {name}\n\n{body}" for name, body in sections.items())


_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[landscape,margin=1.5cm]{geometry}
\usepackage{array,longtable}
\renewcommand{\arraystretch}{1.4}
\begin{document}
\raggedright
"""
_SIGNS = {"×": r"\times ", "τ": r"\tau ", "α": r"\alpha ", "≈": r"\approx "}
_IN_MATH = str.maketrans(_SIGNS | {"~": r"{\sim}", ",": r",\allowbreak"})
_IN_TEXT = str.maketrans(
    {sign: f"${command}$" for sign, command in _SIGNS.items()}
    | {char: "\\" + char for char in "#$%&_{}"}
    # Braces keep a bracket from opening an argument, and the others from joining their neighbours.
    | {char: "{" + char + "}" for char in "[]-<>"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"`": r"\textasciigrave{}", "'": r"\textquotesingle{}"}
)


class Latex:
    def plain(self, text: str) -> str:
        return text.translate(_IN_TEXT)

    def formula(self, text: str) -> str:
        with_powers = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r"×10^{\1\2}", text)
        return f"${with_powers.translate(_IN_MATH)}$"

    def quoted(self, text: str) -> str:
        return f"\\texttt{{{self.plain(printable(text))}}}"

    def bullets(self, lines: Iterable[str]) -> str:
        items = "".join(f"\\item {line}\n" for line in lines)
        return f"\\begin{{itemize}}\n{items}\\end{{itemize}}\n"

    def table(self, widths: dict[str, int], rows: list[list[str]]) -> str:
        """Its cells wrap, and its headings are repeated on each page."""
        total = sum(widths.values())
        columns = "".join(
            rf">{{\raggedright\arraybackslash}}p{{\dimexpr\linewidth*{width}/{total}-13pt\relax}}|"
            for width in widths.values()
        )
        head, *lines = (f"{' & '.join(row)} \\\\ \\hline\n" for row in (widths, *rows))
        body = f"\\hline {head}\\endhead\n{''.join(lines)}"
        return f"\\begin{{longtable}}{{|{columns}}}\n{body}\\end{{longtable}}\n"

    def document(self, title: str, sections: dict[str, str]) -> str:
        parts = "".join(f"\n\\subsection*{{{name}}}\n{body}" for name, body in sections.items())
        return f"{_PREAMBLE}\\section*{{{title}}}\n{parts}\\end{{document}}\n"
