"""The bottom line: the main keys, as many as fit."""

from collections.abc import Sequence

from perceptron_tui.tui.theme import ACCENT, BOLD, PLAIN
from perceptron_tui.tui.widgets.lines import Lines, StyledLine


class KeyLine(Lines):
    def __init__(self, keys: Sequence[tuple[str, str]]) -> None:
        """The last two are always shown."""
        super().__init__()
        self._keys = keys

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        keys = list(self._keys)
        while len(keys) > 2 and sum(len(key) + len(name) + 3 for key, name in keys) > width + 1:
            del keys[-3]
        return [
            [
                part
                for key, name in keys
                for part in ((f" {key}", ACCENT + BOLD), (f" {name} ", PLAIN))
            ]
        ]
