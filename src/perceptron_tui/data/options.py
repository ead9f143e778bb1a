"""How to read a file, and which of it to use."""

from dataclasses import dataclass

from perceptron_tui.data.errors import PerceptronError

CHOICES = {"format": ("table", "counts"), "decimal": ("point", "comma"), "missing": ("ask", "skip")}


@dataclass(frozen=True)
class DataOptions:
    """Each field is the command-line option of the same name. None means: work it out."""

    label: str | None = None
    features: tuple[str, ...] | None = None
    positive: str | None = None
    negative: str | None = None
    missing: str = "ask"
    encoding: str | None = None
    sheet: str | None = None
    format: str | None = None
    decimal: str | None = None
    standardize: bool = False
    degree: int = 1

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise PerceptronError(
                    f"--{name} must be {' or '.join(choices)}, not '{getattr(self, name)}'."
                )

    @property
    def parsing(self) -> tuple[str | None, ...]:
        """The options that decide how bytes become a table."""
        return self.encoding, self.sheet, self.format, self.decimal
