"""The marks by which we know our own figures, so that no other picture is ever replaced."""

from perceptron_tui.writing import OutputKind

MAKER = "Drawn by perceptron-tui"
PDF_COMMENT = b"%\xf0\xe5\xf2\xe3\xf0"
"""A PDF names its maker only at its end, so its second line, a comment, carries this instead."""

FIGURE_FILE = OutputKind(
    "a figure from perceptron-tui",
    rb"(?s)(?:\x89PNG|GIF89a|<\?xml|<!DOCTYPE html).*%s|%%PDF-1\.\d\n%s"
    % (MAKER.encode(), PDF_COMMENT),
)
