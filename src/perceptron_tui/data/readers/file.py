"""What a reader is given."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from perceptron_tui.data.errors import PerceptronError, Progress
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.parsing.cells import NumberStyle
from perceptron_tui.data.parsing.decoding import Block, DecodedText
from perceptron_tui.data.source import ByteSummary, Source


@dataclass
class InputFile:
    """It is decoded only if a reader asks for text."""

    source: Source
    summary: ByteSummary
    options: DataOptions
    decimal: NumberStyle | None
    progress: Progress

    @property
    def name(self) -> str:
        return self.source.name

    @cached_property
    def start(self) -> bytes:
        """Enough of the first bytes to tell the format by."""
        with self.source.open() as stream:
            return stream.read(1 << 16)

    @cached_property
    def text(self) -> DecodedText:
        return DecodedText(self.source, self.summary, self.options.encoding, self.progress)

    @cached_property
    def first_block(self) -> Block:
        self._later_blocks = self.text.blocks()
        first = next(self._later_blocks, None)
        if first is None or not first.text.strip():
            raise PerceptronError(f"{self.name} is empty. Choose a file with rows of numbers.")
        return first

    def blocks(self) -> Iterator[Block]:
        """All the text, once."""
        return chain([self.first_block], self._later_blocks)
