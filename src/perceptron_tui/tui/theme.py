"""The app's theme and text styles. They use the terminal's own colours, light or dark."""

from rich.style import Style
from textual.theme import Theme

PLAIN = Style()
DIM = Style(dim=True)
BOLD = Style(bold=True)
CURSOR = Style(reverse=True)
POSITIVE = Style(color="green")
WRONG_MARK = Style(color="red")
WRONG = WRONG_MARK + BOLD
ACCENT = Style(color="cyan")
OTHER_RUN = Style(color="magenta")
TONES = {"plain": PLAIN, "dim": DIM, "bold": BOLD, "wrong": WRONG_MARK, "right": POSITIVE}

_DEFAULT = "ansi_default"
TERMINAL = Theme(
    name="terminal",
    ansi=True,
    primary="ansi_cyan",
    secondary="ansi_cyan",
    accent="ansi_cyan",
    warning="ansi_magenta",
    error="ansi_red",
    success="ansi_green",
    foreground=_DEFAULT,
    background=_DEFAULT,
    surface=_DEFAULT,
    panel=_DEFAULT,
    boost=_DEFAULT,
    variables={
        **dict.fromkeys(("ansi-background", "ansi-foreground"), _DEFAULT),
        "border-blurred": "ansi_bright_black",
        **{
            f"{part}-{layer}": _DEFAULT
            for part in ("block-cursor", "block-cursor-blurred", "input-cursor", "input-selection")
            for layer in ("foreground", "background")
        },
        "block-cursor-text-style": "reverse",
        "block-cursor-blurred-text-style": "reverse",
        "block-hover-background": _DEFAULT,
        "input-cursor-text-style": "reverse",
        "screen-selection-background": "ansi_cyan",
        "screen-selection-foreground": _DEFAULT,
        **dict.fromkeys(("scrollbar", "scrollbar-hover", "scrollbar-active"), "ansi_cyan"),
        **{f"scrollbar-background{state}": _DEFAULT for state in ("", "-hover", "-active")},
    },
)
